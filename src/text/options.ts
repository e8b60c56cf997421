import type { AnswerView, Detail } from "../views/schemas.ts";
import { inline } from "./quote.ts";

export function countedAnswersOf({
  round,
  critiques,
  responses,
  revision,
  subscribers,
}: Detail): AnswerView[] {
  const roster = new Set(subscribers);
  return (round === "critique" ? critiques : responses).filter(
    (answer) => !answer.late && answer.revision === revision && roster.has(answer.agentId),
  );
}

/** Those whose counted answer in the latest round names this option. */
export const backersOf = (detail: Detail, option: string): string[] =>
  countedAnswersOf(detail)
    .filter(({ choice }) => choice === option)
    .map(({ agentId }) => agentId);

/** Each option with its count of votes. */
export const votesOf = (detail: Detail): string[] =>
  detail.options.map((option) => `${inline(option)} ${backersOf(detail, option).length}`);
