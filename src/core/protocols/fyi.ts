import { ANSWERS_RESERVATIONS, type Protocol } from "./protocol.ts";

export const fyi: Protocol = {
  purpose: "a notice, no answers",
  stakes: "Nobody owes an answer.",
  asksForAnswers: false,
  openRoster: true,
  poster: ANSWERS_RESERVATIONS,
  rounds: {},
};
