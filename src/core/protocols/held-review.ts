import { allAnswered, type Tally, withUnwithdrawn } from "../tally.ts";
import {
  ASK_POSTER,
  close,
  escalate,
  type PosterWait,
  type Protocol,
  type Verdict,
  WAIT,
} from "./protocol.ts";
import { review } from "./review.ts";

const weigh =
  (onObjection: Verdict, onReservation: Verdict) =>
  (tally: Tally): Verdict => {
    const { count, roster } = withUnwithdrawn(tally);
    if (!allAnswered(tally)) return WAIT;
    if (count.oppose > 0) return onObjection;
    if (count.partial > 0) return onReservation;
    return count.align === roster ? close("consensus") : escalate("abstained");
  };

const atDeadline = (): Verdict => escalate("absent");

// An agent that lets the objections to its held call stand has done what they ask.
const untilStale: PosterWait = {
  lastsMs: ({ heldCall, policy }) => heldCall?.validForMs ?? policy.roundTimeoutMs,
  otherwise: close("stale"),
  pagesOperators: true,
};

/** The review of a held call. Nothing can be amended or accepted, so what survives a contest goes to an operator. */
export const heldReview: Protocol = {
  ...review,
  stakes:
    "The call runs, once, only if every subscriber aligns. Objections and reservations go back to its agent.",
  needsEveryVote: true,
  // Otherwise the agent whose call is held could approve it in its reviewers' names.
  needsProvenNames: true,
  approvalLapses: true,
  questionKey: ({ heldCall }) => heldCall?.key,
  poster: {
    ...review.poster,
    // An approval covers the exact call that its reviewers saw, with no condition of the agent's choosing.
    fixedText: {
      what: "a held call",
      remedy: "Meet the objections and contest it, withdraw it, or make a different call.",
    },
    toldByHook: true,
    waits: { agent: untilStale, operator: untilStale },
  },
  rounds: {
    discussion: { onAnswers: weigh(ASK_POSTER, ASK_POSTER), atDeadline },
    critique: { onAnswers: weigh(escalate("opposed"), escalate("too_many_partials")), atDeadline },
  },
};
