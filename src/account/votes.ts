import { APPROVING, type Position } from "../core/bulletin.ts";
import { DEFAULT_POLICY } from "../core/policy.ts";
import { protocolOf } from "../core/protocols/index.ts";
import type { Tally } from "../core/tally.ts";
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

const chose = (answers: AnswerView[], option: string): AnswerView[] =>
  answers.filter(({ choice }) => choice === option);

/** A `partial` names an option too, but no protocol counts it as a vote for one. */
function countVotes(backers: AnswerView[], word: (votes: number) => string): string {
  const partials = backers.filter(({ position }) => position === "partial").length;
  return word(backers.length - partials) + (partials > 0 ? ` (and ${partials} partial)` : "");
}

/** Null without options, and while a part of the count is sealed from the reader. */
export function describeSplit(detail: Detail): string | null {
  const { options, tally } = detail;
  if (options.length === 0 || !tally) return null;
  const votes = options.map(
    (option) => `${inline(option)} ${countVotes(chose(listCounted(detail), option), String)}`,
  );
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
  backers: AnswerView[];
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
      backers: chose(answers, option),
    };
  });
}

/** "2 votes in the discussion, 1 vote in the critique". */
export const countBackers = (detail: Detail, option: string): string =>
  listBacking(detail, option)
    .map(({ when, backers }) => countVotes(backers, (votes) => plural(votes, "vote")) + when)
    .join(", ") || "0 votes";

const nameBacker = ({ agentId, position }: AnswerView): string =>
  position === "partial" ? `${agentId} (partial)` : agentId;

/** "Chosen by ada, bo in the discussion, and by ada in the critique." */
export function describeBackers(detail: Detail, option: string): string {
  const rounds = listBacking(detail, option);
  if (rounds.every(({ backers }) => backers.length === 0)) return "Chosen by nobody.";
  return `Chosen by ${rounds.map(({ when, backers }) => (listNames(backers.map(nameBacker)) || "nobody") + when).join(", and by ")}.`;
}

/** Subscribers whose answer to the latest round came too late to count. They are `silent` only to the rules. */
export function listLate({ round, critiques, responses, revision, silent }: Detail): string[] {
  const answers = round === "critique" ? critiques : responses;
  const late = new Set(
    answers.filter((each) => each.late && each.revision === revision).map(({ agentId }) => agentId),
  );
  return silent.filter((agentId) => late.has(agentId));
}

/** Whether the rules would pass it as soon as these agents had left its roster. It is for a reader who sees every answer. */
export function passesWithout(detail: Detail, leaving: string[]): boolean {
  const subscribers = detail.subscribers.filter((agentId) => !leaving.includes(agentId));
  const answers = listCounted({ ...detail, subscribers });
  const holding = (position: Position): AnswerView[] => answers.filter((each) => each.position === position);
  const [aligns, abstentions] = [holding("align"), holding("abstain")];
  const choices = [...new Set([...aligns, ...holding("partial")].map(({ choice }) => choice))];
  const [leader = { choice: null, aligns: 0 }] = choices
    .map((choice) => ({ choice, aligns: aligns.filter((each) => each.choice === choice).length }))
    .toSorted((a, b) => b.aligns - a.aligns);
  const tally: Tally = {
    roster: subscribers.length,
    voters: subscribers.length - abstentions.length,
    cast: answers.length - abstentions.length,
    silent: detail.silent.filter((agentId) => !leaving.includes(agentId)),
    count: {
      align: aligns.length,
      partial: holding("partial").length,
      oppose: holding("oppose").length,
      abstain: abstentions.length,
    },
    leader,
    choices,
    // A view lacks these. Each can only keep a bulletin from passing, so the answer errs towards a warning.
    requiredSilent: false,
    requiredAbstained: false,
    abstainersDissent: [],
    replacedLate: [],
    posterMayAmend: true,
    refusedClaims: 0,
  };
  const verdict = protocolOf(detail).rounds[detail.round]?.onAnswers(tally, DEFAULT_POLICY);
  return aligns.length > 0 && verdict?.type === "close" && APPROVING.includes(verdict.resolution);
}
