import { allAnswered, countStandingDissent, type Tally } from "../tally.ts";
import { ANSWERS_RESERVATIONS, close, escalate, type Protocol, type Verdict, WAIT } from "./protocol.ts";

/** The refusal that goes to an operator, and no longer back to the poster. */
const LAST_REFUSAL = 3;

function weigh(tally: Tally): Verdict {
  const { count, roster, refusedClaims } = countStandingDissent(tally);
  if (!allAnswered(tally)) return WAIT;
  if (count.oppose + count.partial > 0)
    return refusedClaims + 1 < LAST_REFUSAL ? close("rejected") : escalate("opposed");
  return count.align === roster ? close("consensus") : escalate("abstained");
}

/** A poster's claim that a condition is met, put to the agent that raised it. */
export const claim: Protocol = {
  purpose: "the raiser of a condition says whether it is met",
  stakes:
    "The condition is met only if its raiser aligns. Any other answer should say what is still missing.",
  asksForAnswers: true,
  openRoster: false,
  needsEveryVote: true,
  needsPlainYes: true,
  refusesConditions: "A claim is met or it is not. Approve it with no conditions, or reject it.",
  poster: {
    ...ANSWERS_RESERVATIONS,
    fixedText: {
      what: "a claim that a condition is met",
      remedy: "Wait for the answer. If it is refused, meet the condition and fulfill it again.",
    },
    // No limit on posts stops a claim, so claiming and withdrawing could wake the raiser without end.
    mayNotWithdraw: true,
  },
  rounds: { discussion: { onAnswers: weigh, atDeadline: () => escalate("absent") } },
};

/** It can release a held call, so it is answered and told as that is. */
export const heldClaim: Protocol = {
  ...claim,
  needsProvenNames: true,
  releasesCall: true,
  poster: { ...claim.poster, toldByHook: true },
};
