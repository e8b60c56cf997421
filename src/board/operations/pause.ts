import { writeMark } from "../../store/marks.ts";
import { PAUSED_MARK } from "../../store/wakes.ts";
import { defineOperation } from "../operation.ts";

const switchTo = (paused: boolean, description: string, message: string) =>
  defineOperation({
    description,
    access: "operator",
    fields: {},
    resultSchema: async () => (await import("./results.ts")).PauseResult,
    async run({ board, caller }) {
      await board.store.write((tx) => writeMark(tx, PAUSED_MARK, paused ? caller.actor.id : null));
      return { message, paused };
    },
  });

export const pause = switchTo(
  true,
  "Hold every wake until you resume. Deadlines keep running.",
  "Wakes are paused. Deadlines keep running, and posters are still told of outcomes. Resume to send what waits.",
);

export const resume = switchTo(false, "Send wakes again after a pause.", "Wakes are running.");
