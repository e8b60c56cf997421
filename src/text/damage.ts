import { inline, listNames, plural } from "../account/phrases.ts";

const MOST_NAMED = 10;

/** Says which bulletins a result leaves out. */
export function describeDamaged(ids: string[]): string {
  const named = listNames(ids.map(inline), MOST_NAMED);
  return (
    `${plural(ids.length, "damaged bulletin")} could not be read: ${named}. ` +
    `An operator can run "bulletin doctor" for the remedy.`
  );
}

/** Adds `damaged` and a sentence to a result that had to leave bulletins out. Any other stays as it is. */
export function nameDamaged<Result extends { message: string; content?: string }>(
  result: Result,
  damaged: { id: string }[],
): Result & { damaged?: string[] } {
  if (damaged.length === 0) return result;
  const ids = [...new Set(damaged.map(({ id }) => id))];
  const note = describeDamaged(ids);
  const content = result.content === undefined ? {} : { content: `${result.content}\n\n${note}` };
  return { ...result, message: `${result.message} ${note}`, ...content, damaged: ids };
}
