import type { Protocol } from "./protocol.ts";

export const fyi: Protocol = { asksForAnswers: false, openRoster: true, rounds: {} };
