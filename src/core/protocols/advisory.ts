import { allAnswered } from "../tally.ts";
import { close, discussionBeforeCritique, type Protocol, WAIT } from "./protocol.ts";

export const advisory: Protocol = {
  asksForAnswers: true,
  openRoster: true,
  rounds: {
    discussion: discussionBeforeCritique,
    critique: {
      onAnswers: (tally) => (allAnswered(tally) ? close("advised") : WAIT),
      atDeadline: () => close("advised"),
    },
  },
};
