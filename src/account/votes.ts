import { inline, listNames, plural } from "./phrases.ts";
import type { AnswerView, Detail } from "./views/schemas.ts";

/** The answers that count in the latest round, as far as the reader may see them. */
export function listCounted({ round, critiques, responses, revision, subscribers }: Detail): AnswerView[] {
  const roster = new Set(subscribers);
  return (round === "critique" ? critiques : responses).filter(
    (answer) =>
      !answer.late && !answer.replaced && answer.revision === revision && roster.has(answer.agentId),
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

interface Backing {
  /** Empty while the present round is the only one with answers. */
  when: string;
  agentIds: string[];
}

/** Who chose an option, in each of the last two rounds that have answers. A new round does not erase the one before. */
function listBacking(detail: Detail, option: string): Backing[] {
  const roster = new Set(detail.subscribers);
  const counted = [...detail.responses, ...detail.critiques].filter(
    ({ late, replaced, agentId }) => !late && !replaced && roster.has(agentId),
  );
  const rounds = Array.from({ length: detail.revision }, (_, index) => index + 1)
    .flatMap((revision) =>
      (["discussion", "critique"] as const).map((round) => ({
        round,
        revision,
        answers: counted.filter((answer) => answer.round === round && answer.revision === revision),
      })),
    )
    .filter(({ answers }) => answers.length > 0)
    .slice(-2);
  return rounds.map(({ round, revision, answers }) => {
    const isLatest = revision === detail.revision;
    const isOnly = rounds.length === 1 && isLatest && round === detail.round;
    return {
      when: isOnly ? "" : ` in the ${round}${isLatest ? "" : ` of revision ${revision}`}`,
      agentIds: answers.filter(({ choice }) => choice === option).map(({ agentId }) => agentId),
    };
  });
}

/** "2 votes in the discussion, 1 vote in the critique". */
export const countBackers = (detail: Detail, option: string): string =>
  listBacking(detail, option)
    .map(({ when, agentIds }) => plural(agentIds.length, "vote") + when)
    .join(", ") || "0 votes";

/** "Chosen by ada, bo in the discussion, and by ada in the critique." */
export function describeBackers(detail: Detail, option: string): string {
  const rounds = listBacking(detail, option);
  if (rounds.every(({ agentIds }) => agentIds.length === 0)) return "Chosen by nobody.";
  return `Chosen by ${rounds.map(({ when, agentIds }) => (listNames(agentIds) || "nobody") + when).join(", and by ")}.`;
}
