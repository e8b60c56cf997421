// The model restates the rules as plainly as it can and imports nothing from `src`.
// It was written from the rules alone, so that it does not share the product's mistakes.

export type Protocol = "advisory" | "consensus" | "majority" | "fyi" | "review" | "claim";
export type Round = "discussion" | "critique";
export type Position = "align" | "partial" | "oppose" | "abstain";

/** No agent id can hold a bracket, so this never names an agent. */
export const OPERATOR = "(operator)";

export const AGENT_AMENDMENTS = 3;

export interface Policy {
  sealed: boolean;
  anonymous: boolean;
  partialThreshold: number;
  dissentThreshold: number;
  roundMs: number;
  escalationMs: number;
  required: string[];
}

export interface Text {
  body: string;
  options: string[];
  /** The text of each. Its name is its place in the list. */
  attachments: string[];
  /** Which of several ways to write the same thing. */
  wording: number;
  /** Where a held call is made. */
  place?: string;
}

/** Equal for every way of asking the same thing. */
export const questionOf = ({ body, options, attachments, place }: Text) =>
  JSON.stringify([body, options.toSorted(), attachments.toSorted(), place]);

export interface Answer {
  agent: string;
  round: Round;
  revision: number;
  position: Position | null;
  choice: string | null;
  body: string;
  reservations: string | null;
  late: boolean;
  sealed: boolean;
  afterClose: boolean;
  /** Its place among the answers to all bulletins. */
  nth: number;
}

/** What was put to the roster in contesting a review. */
export interface Note {
  by: string;
  text: string;
  /** The revision whose critique round it opened. */
  revision: number;
}

export interface Condition {
  /** An agent, or `OPERATOR` for one that a ruling set. */
  raisedBy: string;
  text: string;
  status: "open" | "fulfilled";
}

/** Something that the poster must be told, with the objections that it must hold. */
export interface Notice {
  about: string;
  standing: Answer[];
}

export interface Model {
  /** Counts up from 1. */
  seq: number;
  protocol: Protocol;
  poster: string;
  policy: Policy;
  roster: string[];
  /** Those who had been given a way to be woken, even a broken one, when they were asked. */
  wakeable: string[];
  /** Those that an operator has unsubscribed. No amendment brings them back. */
  removed: string[];
  /** One for each revision, oldest first. */
  texts: Text[];
  /** When each revision was put to the roster. */
  putAt: number[];
  agentAmendments: number;
  round: Round;
  /** The revision on which the discussion last ended. */
  discussed: number;
  answers: Answer[];
  notes: Note[];
  /** Null once closed. */
  waitingOn: "subscribers" | "poster" | "operator" | "nobody" | null;
  reason: string | null;
  deadline: number | null;
  /** The round's deadline before the queue moved it. */
  firstDeadline: number | null;
  expiresAt: number | null;
  resolution: string | null;
  closedAt: number | null;
  /** When it closed, had its last condition met or was taken back. */
  settledAt: number | null;
  /** An operator's latest. */
  ruling: "approve" | "reject" | null;
  takenBack: boolean;
  /** Only on a held call. */
  call: { validForMs: number; used: boolean } | null;
  /** Whether a raiser has gone back on saying that its condition was met. */
  voided: boolean;
  /** Only on a claim that a condition of `parent` is met. */
  claim: { parent: number; raisedBy: string; refusals: number; onCall: boolean } | null;
  /** Each "agent/round/revision" in which an `align` with reservations was sent back. */
  returned: string[];
  choice: string | null;
  conditions: Condition[];
  notices: Notice[];
  /** The rounds, as "round/revision", for which operators got a dissent alert. */
  dissentAlerts: string[];
}

/** What the store says that a change did to one bulletin. */
export interface Word {
  closed: boolean;
  takenBack: boolean;
  /** Why it escalated. */
  reason: string | null;
  /** These two only if it was posted, or gained subscribers. */
  id?: string;
  roster?: string[];
}

/** What lies outside a bulletin at the moment of a change. */
export interface Scene {
  now: number;
  /** Every bulletin. */
  all: Model[];
  /** The agents that have a waker, working or not. */
  wakeable: string[];
  broken: string[];
  /** By `seq`. Only the rules on asking again may read these. */
  words: Map<number, Word>;
}

export const isNo = (position: Position | null) => position === "oppose" || position === "partial";
export const cautionOf = (position: Position | null) => ["partial", "oppose"].indexOf(position!) + 1;

/** Orders answers by revision, and then by round. */
export const ageOf = (a: { revision: number; round: Round }) =>
  a.revision * 2 + (a.round === "critique" ? 1 : 0);
export const revisionOf = (m: Model) => m.texts.length;
/** The revision that brought the present text. Any later one is an operator's contest, which put it again. */
export const textSince = (m: Model) =>
  m.texts.findLastIndex((text) => JSON.stringify(text) !== JSON.stringify(m.texts.at(-1))) + 2;
export const optionsOf = (m: Model) => m.texts.at(-1)!.options;
export const isOpen = (m: Model) => m.resolution === null;
export const isOverdue = (m: Model, now: number) =>
  isOpen(m) && Math.min(m.deadline ?? Infinity, m.expiresAt ?? Infinity) <= now;
export const roundIsOpen = (m: Model) =>
  m.waitingOn === "subscribers" || m.waitingOn === "nobody" || m.reason === "absent";

const inThisRound = (m: Model) =>
  m.answers.filter((a) => a.round === m.round && a.revision === revisionOf(m) && m.roster.includes(a.agent));

/** An agent's later answer in a round is always the more cautious, and takes the place of its earlier one. */
const lastOfEach = (answers: Answer[]) => [...new Map(answers.map((a) => [a.agent, a])).values()];

export const counted = (m: Model) => lastOfEach(inThisRound(m).filter((a) => !a.late));

export const silent = (m: Model) => m.roster.filter((agent) => !counted(m).some((a) => a.agent === agent));

export const owing = (m: Model) => (m.protocol !== "fyi" && roundIsOpen(m) ? silent(m) : []);

export const maySee = (answer: Answer, reader: string) =>
  reader === OPERATOR || reader === answer.agent || !answer.sealed;

export const isConfidential = (m: Model) => m.call !== null || m.claim?.onCall === true;

/** What is written on a held call is for its poster, its reviewers and operators. Others see only positions. */
export const wordsAreHidden = (m: Model, reader: string) =>
  isConfidential(m) && ![OPERATOR, m.poster, ...m.roster].includes(reader);

export const namesAreHidden = (m: Model, reader: string) =>
  reader !== OPERATOR && m.policy.anonymous && m.round === "critique" && roundIsOpen(m);

export function standing(m: Model, reader: string): Answer[] {
  const latest = new Map<string, Answer>();
  for (const answer of m.answers.toSorted((a, b) => ageOf(a) - ageOf(b))) {
    if (answer.position !== "abstain" && maySee(answer, reader)) latest.set(answer.agent, answer);
  }
  return [...latest.values()].filter((a) => a.position === "oppose" || a.position === "partial");
}

/** An abstention withdraws nothing: its author's standing objection or reservation is its vote. */
export function weigh(m: Model) {
  const voted = counted(m).filter((a) => a.position !== "abstain");
  // A second thought weighs even if it came late.
  const cast = lastOfEach(inThisRound(m)).filter((a) => voted.some((b) => b.agent === a.agent));
  const abstainers = counted(m).filter((a) => a.position === "abstain");
  const kept = standing(m, OPERATOR).filter((a) => abstainers.some((b) => b.agent === a.agent));
  const stillOffered = kept.filter((a) => optionsOf(m).includes(a.choice ?? ""));
  const votes = [...cast, ...kept];
  return {
    voters: votes.length,
    objections: votes.filter((a) => a.position === "oppose").length,
    reservations: votes.filter((a) => a.position === "partial").length,
    mostAbstained: abstainers.length > m.roster.length / 2,
    choices: [
      ...new Set([...cast, ...stillOffered].filter((a) => a.position !== "oppose").map((a) => a.choice)),
    ],
  };
}

export const inFavour = (m: Model) =>
  !m.takenBack &&
  (["consensus", "majority", "conditional"].includes(m.resolution!) || m.ruling === "approve");

export function approved(m: Model): boolean | null {
  if (isOpen(m) || m.resolution === "advised") return null;
  return inFavour(m) && m.conditions.every((condition) => condition.status === "fulfilled");
}

/** Whether it has an approval that has not taken effect. */
export const isRevocable = (m: Model) => inFavour(m) && (!approved(m) || m.call?.used === false);
