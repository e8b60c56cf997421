import {
  type AnswerKey,
  type Bulletin,
  cautionOf,
  countAmendmentsLeft,
  keyOf,
  optionsOf,
  type Position,
  revisionOf,
  rosterOf,
  type Round,
  type Vote,
} from "./bulletin.ts";

type Positioned = AnswerKey & { position: string | null };

/** Earlier revisions first, then the discussion before the critique. Arrival plays no part. */
export const byStage = (a: AnswerKey, b: AnswerKey): number =>
  a.revision - b.revision || Number(a.round === "critique") - Number(b.round === "critique");

/**
 * Each agent's latest answer other than `abstain`, where that is an objection or a reservation.
 * Objections come first; otherwise the order of `answers` is kept.
 */
export function standingOf<Answer extends Positioned>(answers: Answer[]): Answer[] {
  const latest = new Map<string, Answer>();
  for (const answer of answers) {
    if (answer.position === "abstain") continue;
    const held = latest.get(answer.agentId);
    if (!held || (byStage(answer, held) || cautionOf(answer) - cautionOf(held)) > 0)
      latest.set(answer.agentId, answer);
  }
  const holding = (position: string): Answer[] =>
    answers.filter((answer) => answer.position === position && latest.get(answer.agentId) === answer);
  return [...holding("oppose"), ...holding("partial")];
}

/** `answers`, less each that a more cautious one among them replaces. */
export function withoutReplaced<Answer extends Positioned>(answers: Answer[]): Answer[] {
  const most = new Map<string, number>();
  for (const answer of answers) {
    const caution = cautionOf(answer);
    if (caution > (most.get(keyOf(answer)) ?? 0)) most.set(keyOf(answer), caution);
  }
  return most.size === 0
    ? answers
    : answers.filter((each) => cautionOf(each) >= (most.get(keyOf(each)) ?? 0));
}

/** The current round, as the protocols see it. */
export interface Tally {
  roster: number;
  /** The roster less those who abstained. */
  voters: number;
  /** Voters who have answered. */
  cast: number;
  silent: string[];
  requiredSilent: boolean;
  requiredAbstained: boolean;
  count: Record<Position, number>;
  /** The choice with the most aligns. Without options, every align has the choice null. */
  leader: { choice: string | null; aligns: number };
  /** Every choice that an align or a partial named. */
  choices: (string | null)[];
  /** The objections and reservations that still stand from those who abstained in this round. */
  abstainersDissent: Pick<Vote, "position" | "choice">[];
  /** The counted aligns and partials that were replaced after the round had ended. */
  replacedLate: (Pick<Vote, "choice"> & { from: Position; to: Position })[];
  posterMayAmend: boolean;
  /** On a claim, how many earlier ones on its condition were refused. */
  refusedClaims: number;
}

export function countedVotes(bulletin: Bulletin, round: Round = bulletin.round): Vote[] {
  const revision = (round === "discussion" ? bulletin.discussedRevision : null) ?? revisionOf(bulletin);
  const roster = new Set(rosterOf(bulletin));
  return withoutReplaced(
    bulletin.votes.filter(
      (vote) => vote.round === round && vote.revision === revision && !vote.late && roster.has(vote.agentId),
    ),
  );
}

export function silentOf(bulletin: Bulletin): string[] {
  const answered = new Set(countedVotes(bulletin).map(({ agentId }) => agentId));
  return rosterOf(bulletin).filter((agentId) => !answered.has(agentId));
}

/** Those who owe an answer now. */
export const pendingOf = (bulletin: Bulletin): string[] =>
  bulletin.roundOpen && bulletin.waitingOn !== "nobody" ? silentOf(bulletin) : [];

function findAbstainersDissent(bulletin: Bulletin, counted: Vote[]): Tally["abstainersDissent"] {
  const abstainers = new Set(
    counted.filter(({ position }) => position === "abstain").map(({ agentId }) => agentId),
  );
  const options = optionsOf(bulletin);
  return standingOf(bulletin.votes.filter(({ agentId }) => abstainers.has(agentId))).map(
    ({ position, choice }) => ({
      position,
      // An amendment may have removed the option that it named.
      choice: choice !== null && options.includes(choice) ? choice : null,
    }),
  );
}

function findReplacedLate({ votes }: Bulletin, counted: Vote[]): Tally["replacedLate"] {
  const late = new Map(withoutReplaced(votes.filter((vote) => vote.late)).map((vote) => [keyOf(vote), vote]));
  return counted.flatMap((vote) => {
    const later = late.get(keyOf(vote));
    return later?.position && vote.position && vote.position !== "abstain"
      ? { from: vote.position, to: later.position, choice: later.choice }
      : [];
  });
}

export function tallyOf(bulletin: Bulletin): Tally {
  const votes = countedVotes(bulletin);
  const silent = silentOf(bulletin);
  const count = { align: 0, partial: 0, oppose: 0, abstain: 0 };
  const aligns = new Map<string | null, number>();
  for (const { position, choice } of votes) {
    if (position) count[position] += 1;
    if (position === "align" || position === "partial") {
      aligns.set(choice, (aligns.get(choice) ?? 0) + (position === "align" ? 1 : 0));
    }
  }
  const [choice, most] = [...aligns].toSorted((a, b) => b[1] - a[1])[0] ?? [null, 0];
  const roster = votes.length + silent.length;
  const required = new Set(bulletin.required);
  return {
    roster,
    voters: roster - count.abstain,
    cast: votes.length - count.abstain,
    silent,
    requiredSilent: silent.some((agentId) => required.has(agentId)),
    requiredAbstained: votes.some(({ agentId, position }) => position === "abstain" && required.has(agentId)),
    count,
    leader: { choice, aligns: most },
    choices: [...aligns.keys()],
    abstainersDissent: findAbstainersDissent(bulletin, votes),
    replacedLate: findReplacedLate(bulletin, votes),
    refusedClaims: bulletin.claim?.refusals ?? 0,
    posterMayAmend: countAmendmentsLeft(bulletin) !== 0,
  };
}

/** The tally with each abstainer's standing objection or reservation counted as its vote, and each late replacement too. */
export function countStandingDissent(tally: Tally): Tally {
  const { abstainersDissent, replacedLate, voters, cast } = tally;
  const count = { ...tally.count };
  for (const { position } of abstainersDissent) if (position) count[position] += 1;
  for (const { from, to } of replacedLate) {
    count[from] -= 1;
    count[to] += 1;
  }
  const named = [...abstainersDissent, ...replacedLate].flatMap(({ choice }) => choice ?? []);
  const choices = new Set([...tally.choices, ...named]);
  return {
    ...tally,
    count,
    choices: [...choices],
    voters: voters + abstainersDissent.length,
    cast: cast + abstainersDissent.length,
  };
}

export const moreThanHalf = (part: number, whole: number): boolean => part * 2 > whole;
export const hasQuorum = ({ cast, voters }: Tally): boolean => moreThanHalf(cast, voters);
export const allAnswered = ({ silent }: Tally): boolean => silent.length === 0;
