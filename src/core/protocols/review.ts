import { allAnswered, moreThanHalf, type Tally, countStandingDissent } from "../tally.ts";
import {
  ANSWERS_OBJECTIONS,
  ASK_POSTER,
  close,
  escalate,
  type Protocol,
  type Verdict,
  WAIT,
} from "./protocol.ts";

function weighResponses(tally: Tally): Verdict {
  const { count, roster, voters, choices, leader } = countStandingDissent(tally);
  if (!allAnswered(tally)) return WAIT;
  if (moreThanHalf(count.abstain, roster)) return escalate("abstained");
  if (count.align === voters && choices.length === 1) return close("consensus", leader.choice);
  return count.oppose > 0 && !tally.posterMayAmend ? escalate("unresolved") : ASK_POSTER;
}

function weighCritiques(tally: Tally): Verdict {
  const { count, roster, choices, leader } = countStandingDissent(tally);
  if (!allAnswered(tally)) return WAIT;
  if (count.oppose > 0) return escalate("opposed");
  if (moreThanHalf(count.abstain, roster)) return escalate("abstained");
  if (choices.length > 1) return escalate("split");
  return count.partial > 0 ? ASK_POSTER : close("consensus", leader.choice);
}

export const review: Protocol = {
  purpose: "best for a proposal: passes in one round if all agree, else objections come back to you",
  stakes: "It passes only if every voter aligns. Objections and reservations go back to the poster to meet.",
  asksForAnswers: true,
  openRoster: false,
  poster: ANSWERS_OBJECTIONS,
  rounds: {
    discussion: { onAnswers: weighResponses, atDeadline: () => escalate("absent") },
    critique: { onAnswers: weighCritiques, atDeadline: () => escalate("absent") },
  },
};
