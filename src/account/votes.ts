import type { AnswerView, Detail } from "../views/schemas.ts";
import { inline } from "./phrases.ts";

/** The answers that count in the latest round, as far as the reader may see them. */
export function listCounted({ round, critiques, responses, revision, subscribers }: Detail): AnswerView[] {
  const roster = new Set(subscribers);
  return (round === "critique" ? critiques : responses).filter(
    (answer) => !answer.late && answer.revision === revision && roster.has(answer.agentId),
  );
}

export const listBackers = (detail: Detail, option: string): string[] =>
  listCounted(detail)
    .filter(({ choice }) => choice === option)
    .map(({ agentId }) => agentId);

/** Null without options, and while a part of the count is sealed from the reader. */
export function describeSplit(detail: Detail): string | null {
  const { options, tally } = detail;
  if (options.length === 0 || !tally) return null;
  const votes = options.map((option) => `${inline(option)} ${listBackers(detail, option).length}`);
  return `Votes by option: ${votes.join(", ")}, none of these ${tally.oppose}.`;
}
