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

/** "openrouter/openai/gpt-5" and "openai/gpt-5" are one model. */
const stripProvider = (model: string | null): string | undefined => model?.split("/").at(-1)?.toLowerCase();

/** Null unless two or more voted, and all are known to have run on one model. */
export function describeSharedModel(detail: Detail): string | null {
  const voters = listCounted(detail).filter(({ position }) => position !== null && position !== "abstain");
  const model = voters[0]?.model;
  const models = new Set(voters.map((voter) => stripProvider(voter.model)));
  if (detail.sealedCount > 0 || voters.length < 2 || !model || models.size > 1) return null;
  return `All ${voters.length} voters ran on one model, ${model.replace(/\s+/g, " ")}, so they may share its blind spots.`;
}
