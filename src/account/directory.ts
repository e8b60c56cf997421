import { inline, listNames, paragraphs, plural } from "./phrases.ts";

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

/** Whom a caller can ask. */
export interface Directory {
  agents: { id: string; about: string | null; reachable: boolean }[];
  groups: Record<string, string[]>;
}

export const UNREACHABLE = "nothing can wake it";

export const countAgents = ({ agents, groups }: Directory): string =>
  agents.length === 0
    ? 'No agent is known yet. Start the gateway, or list agents under "agents" in the settings.'
    : `${plural(agents.length, "agent")} and ${plural(Object.keys(groups).length, "group")}.`;

/** `shorten` cuts each description, for a result that would be too long. */
export const writeDirectory = ({ agents, groups }: Directory, shorten: (about: string) => string): string =>
  paragraphs(
    agents
      .map(({ id, about, reachable }) => {
        const said = about && shorten(about);
        return `- ${id}${reachable ? "" : ` (${UNREACHABLE})`}${said ? `: ${inline(said)}` : ""}`;
      })
      .join("\n"),
    Object.entries(groups)
      .map(([name, ids]) => `- group ${inline(name)}: ${ids.join(", ")}`)
      .join("\n"),
  );
