import type { Detail } from "../views/schemas.ts";
import { listNames, plural } from "./phrases.ts";

interface Backing {
  /** Empty while the present round is the only one with answers. */
  when: string;
  agentIds: string[];
}

/** Who chose an option, in each of the last two rounds that have answers. A new round does not erase the one before. */
function listBacking(detail: Detail, option: string): Backing[] {
  const roster = new Set(detail.subscribers);
  const counted = [...detail.responses, ...detail.critiques].filter(
    ({ late, agentId }) => !late && roster.has(agentId),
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
