// The model restates the rules as plainly as it can and imports nothing from `src`.
// It was written from the rules alone, so that it does not share the product's mistakes.

export type Protocol = "advisory" | "consensus" | "majority" | "fyi" | "review";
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
}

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
  ruling: "approve" | "reject" | null;
  choice: string | null;
  conditions: Condition[];
  notices: Notice[];
  /** The rounds, as "round/revision", for which operators got a dissent alert. */
  dissentAlerts: string[];
}

/** What lies outside a bulletin at the moment of a change. */
export interface Scene {
  now: number;
  /** Every bulletin. */
  all: Model[];
  /** The agents that have a waker, working or not. */
  wakeable: string[];
}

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

export const counted = (m: Model) =>
  m.answers.filter(
    (a) => a.round === m.round && a.revision === revisionOf(m) && !a.late && m.roster.includes(a.agent),
  );

export const silent = (m: Model) => m.roster.filter((agent) => !counted(m).some((a) => a.agent === agent));

export const owing = (m: Model) => (m.protocol !== "fyi" && roundIsOpen(m) ? silent(m) : []);

export const maySee = (answer: Answer, reader: string) =>
  reader === OPERATOR || reader === answer.agent || !answer.sealed;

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
  const cast = counted(m).filter((a) => a.position !== "abstain");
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

export function approved(m: Model): boolean | null {
  if (isOpen(m) || m.resolution === "advised") return null;
  if (m.resolution === "consensus" || m.resolution === "majority") return true;
  if (m.resolution === "conditional" || m.ruling === "approve") {
    return m.conditions.every((condition) => condition.status === "fulfilled");
  }
  return false;
}
