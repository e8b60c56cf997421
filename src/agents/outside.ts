import type { Board } from "../board/board.ts";
import type { Env } from "../config/settings.ts";
import type { Waker } from "../delivery/waker.ts";
import { commandWaker } from "./command.ts";
import { seatWaker } from "./seat.ts";
import { webhookWaker } from "./webhook.ts";

/** Reach the agents listed under `agents` in the settings. Keys, programs and what those inherit come from `env`. */
export const outsideWakers = (board: Board, env: Env): Waker[] => [
  commandWaker(board, env),
  webhookWaker(board),
  seatWaker(board, env, "model"),
  seatWaker(board, env, "assistant"),
];
