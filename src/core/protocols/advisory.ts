import { allAnswered } from "../tally.ts";
import { ANSWERS_RESERVATIONS, close, discussionBeforeCritique, type Protocol, WAIT } from "./protocol.ts";

export const advisory: Protocol = {
  purpose: "you decide, with advice",
  stakes: "The poster decides, with the answers as advice.",
  advises: true,
  asksForAnswers: true,
  openRoster: true,
  poster: ANSWERS_RESERVATIONS,
  rounds: {
    discussion: discussionBeforeCritique,
    critique: {
      onAnswers: (tally) => (allAnswered(tally) ? close("advised") : WAIT),
      atDeadline: () => close("advised"),
    },
  },
};
