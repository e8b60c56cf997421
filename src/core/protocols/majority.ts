import { allAnswered, hasQuorum, moreThanHalf, type Tally } from "../tally.ts";
import { ANSWERS_RESERVATIONS, close, escalate, type Protocol, type Verdict, WAIT } from "./protocol.ts";

function onAnswers(tally: Tally): Verdict {
  const { leader, count, voters, requiredSilent } = tally;
  if (moreThanHalf(leader.aligns, voters)) return requiredSilent ? WAIT : close("majority", leader.choice);
  if (moreThanHalf(count.oppose, voters)) return close("rejected");
  if (!allAnswered(tally)) return WAIT;
  return escalate(voters === 0 ? "abstained" : "split");
}

/** A result must stand even if every unheard voter would have voted against it. */
function atDeadline(tally: Tally, unheard: number): Verdict {
  const { leader, count, cast, requiredSilent } = tally;
  if (!hasQuorum(tally)) return escalate("absent");
  if (moreThanHalf(leader.aligns, cast + unheard)) {
    return requiredSilent ? escalate("absent") : close("majority", leader.choice);
  }
  if (moreThanHalf(count.oppose, cast + unheard)) return close("rejected");
  return escalate(unheard > 0 ? "absent" : "split");
}

export const majority: Protocol = {
  purpose: "one vote, won by over half",
  stakes: "It passes if more than half align; partial does not count as align.",
  asksForAnswers: true,
  openRoster: false,
  poster: ANSWERS_RESERVATIONS,
  rounds: { discussion: { onAnswers, atDeadline } },
};
