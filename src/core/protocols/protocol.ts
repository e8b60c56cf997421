import type { EscalationReason, Resolution, Round } from "../bulletin.ts";
import type { Policy } from "../policy.ts";
import { allAnswered, hasQuorum, type Tally } from "../tally.ts";

export type Verdict =
  | { type: "wait" }
  | { type: "open_critique" }
  | { type: "ask_poster" }
  | { type: "escalate"; reason: EscalationReason }
  | { type: "close"; resolution: Resolution; choice: string | null };

export interface RoundRules {
  /** The ordinary rule, which runs whenever the counted answers or the roster change. */
  onAnswers(tally: Tally, policy: Policy): Verdict;
  /** `unheard` counts the silent subscribers that the board was meant to wake. */
  atDeadline(tally: Tally, unheard: number): Verdict;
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
  /**
   * Whether objections go to the poster and not to a human. It then amends, which starts the discussion again,
   * or contests, which opens the critique round.
   */
  posterAnswers?: true;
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
