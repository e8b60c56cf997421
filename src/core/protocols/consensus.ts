import type { Policy } from "../policy.ts";
import { allAnswered, moreThanHalf, type Tally, countStandingDissent } from "../tally.ts";
import {
  ANSWERS_RESERVATIONS,
  ASK_POSTER,
  close,
  discussionBeforeCritique,
  escalate,
  type Protocol,
  type Verdict,
  WAIT,
} from "./protocol.ts";

function weighCritiques(tally: Tally, policy: Policy): Verdict {
  const { count, roster, voters, choices, leader } = countStandingDissent(tally);
  if (!allAnswered(tally)) return WAIT;
  if (count.oppose > 0) return escalate("opposed");
  if (moreThanHalf(count.abstain, roster)) return escalate("abstained");
  // The second test catches an imported answer whose position is none of ours: that is no agreement.
  if (choices.length > 1 || count.align + count.partial < voters) return escalate("split");
  if (count.partial === 0) return close("consensus", leader.choice);
  if (count.partial / voters >= policy.consensusPartialThreshold) return escalate("too_many_partials");
  return ASK_POSTER;
}

export const consensus: Protocol = {
  purpose: "all must agree after reading each other, which finds facts that matter only together",
  stakes: "It passes only if no objection stands after the critique round.",
  asksForAnswers: true,
  openRoster: false,
  poster: ANSWERS_RESERVATIONS,
  rounds: {
    discussion: discussionBeforeCritique,
    critique: { onAnswers: weighCritiques, atDeadline: () => escalate("absent") },
  },
};
