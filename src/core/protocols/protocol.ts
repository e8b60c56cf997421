import type { Actor, Bulletin, EscalationReason, Resolution, Round } from "../bulletin.ts";
import type { Policy } from "../policy.ts";
import { allAnswered, hasQuorum, type Tally } from "../tally.ts";

export type Verdict =
  | { type: "wait" }
  | { type: "open_critique" }
  | { type: "ask_poster" }
  | { type: "escalate"; reason: EscalationReason }
  | { type: "close"; resolution: Resolution; choice: string | null };

export interface RoundRules {
  /** It runs whenever the counted answers or the roster change. */
  onAnswers(tally: Tally, policy: Policy): Verdict;
  /** `unheard` counts the silent subscribers that the board was meant to wake. */
  atDeadline(tally: Tally, unheard: number): Verdict;
}

/** A wait on the poster. */
export interface PosterWait {
  lastsMs(bulletin: Bulletin): number;
  /** What happens if the poster does nothing. */
  otherwise: Verdict;
  /** Whether operators are paged for an objection, when it reaches the poster or survives a contest. */
  pagesOperators: boolean;
}

/** What a poster may do with the answers, and how long it has. */
export interface PosterRules {
  /** Whether objections come back to it, as reservations always do. */
  answersObjections: boolean;
  /** Whether it may keep the text and put a note to the subscribers, which opens the critique round. */
  mayContest: boolean;
  /** Whether an amendment starts the discussion again. Otherwise it repeats the present round. */
  amendmentRestarts: boolean;
  /** Set where nobody may amend the text or accept reservations on it. A refusal quotes both phrases. */
  fixedText?: { what: string; remedy: string };
  /** Set where only an operator may withdraw it. */
  mayNotWithdraw?: true;
  /** Whether it is woken to act, under the limits on wakes. Otherwise it is only told. */
  isWoken: boolean;
  /** Whether an assistant that posted learns the outcome from its hook, since nothing else reaches it. */
  toldByHook?: true;
  waits: Record<Actor["kind"], PosterWait>;
}

export interface Protocol {
  /** For a poster who is choosing one. A few words, since every model call carries them. */
  purpose: string;
  /** For a subscriber: what its answer decides. */
  stakes: string;
  /** Whether the answers themselves are the outcome, and so are all passed on with it. */
  advises?: true;
  /** False where nobody owes an answer, so that there is no deadline, seal or required position. */
  asksForAnswers: boolean;
  /** Whether the poster and subscribers may add subscribers. Never where that could swing a vote. */
  openRoster: boolean;
  /** Whether one abstention keeps it from passing, so that subscribers are not offered that position. */
  needsEveryVote?: true;
  /** Whether a yes takes effect before anyone reads it, so that an `align` cannot carry reservations. */
  needsPlainYes?: true;
  /** Whether an answer is refused from a caller who only says who it is, as one in an agent's shell does. */
  needsProvenNames?: true;
  /** Whether an approval lapses, so that the poster must be told when its last condition is met. */
  approvalLapses?: true;
  /** Whether evidence is gathered for its subscribers, beside the text. */
  hasEvidence?: true;
  /** Whether to approve it can let a held call run, so that whoever does so must be shown the whole text. */
  releasesCall?: true;
  /** Set where an operator's approval can carry no conditions. It is the refusal. */
  refusesConditions?: string;
  poster: PosterRules;
  rounds: Partial<Record<Round, RoundRules>>;
}

export const WAIT: Verdict = { type: "wait" };
export const ASK_POSTER: Verdict = { type: "ask_poster" };
export const escalate = (reason: EscalationReason): Verdict => ({ type: "escalate", reason });
export const close = (resolution: Resolution, choice: string | null = null): Verdict => ({
  type: "close",
  resolution,
  choice,
});

export const discussionBeforeCritique: RoundRules = {
  onAnswers: (tally) => (allAnswered(tally) ? { type: "open_critique" } : WAIT),
  atDeadline: (tally) => (hasQuorum(tally) ? { type: "open_critique" } : escalate("absent")),
};

const escalateAfterRound = (reason: EscalationReason): PosterWait => ({
  lastsMs: ({ policy }) => policy.roundTimeoutMs,
  otherwise: escalate(reason),
  pagesOperators: true,
});

/** Objections go to an operator, and only reservations come back to the poster. */
export const ANSWERS_RESERVATIONS: PosterRules = {
  answersObjections: false,
  mayContest: false,
  amendmentRestarts: false,
  isWoken: false,
  waits: {
    agent: escalateAfterRound("reservations_unanswered"),
    operator: escalateAfterRound("reservations_unanswered"),
  },
};

/** Objections come back to the poster, which amends or contests. */
export const ANSWERS_OBJECTIONS: PosterRules = {
  answersObjections: true,
  mayContest: true,
  amendmentRestarts: true,
  isWoken: true,
  waits: {
    agent: escalateAfterRound("unresolved"),
    // A person or a script reads the objections when it chooses, so there is nobody else to call.
    operator: {
      lastsMs: ({ policy }) => policy.escalationTimeoutMs,
      otherwise: close("stale"),
      pagesOperators: false,
    },
  },
};
