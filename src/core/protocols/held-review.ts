import { allAnswered, type Tally, withUnwithdrawn } from "../tally.ts";
import { ASK_POSTER, close, escalate, type Protocol, type Verdict, WAIT } from "./protocol.ts";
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

/** The review of a held call. Nothing can be amended or accepted, so what survives a contest goes to an operator. */
export const heldReview: Protocol = {
  ...review,
  stakes:
    "The call runs, once, only if every subscriber aligns. Objections and reservations go back to its agent.",
  rounds: {
    discussion: { onAnswers: weigh(ASK_POSTER, ASK_POSTER), atDeadline },
    critique: { onAnswers: weigh(escalate("opposed"), escalate("too_many_partials")), atDeadline },
  },
};
