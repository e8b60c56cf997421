import type { Board } from "../board/board.ts";
import type { Env } from "../config/settings.ts";
import type { Waker } from "../delivery/waker.ts";
import { commandWaker } from "./command.ts";
import { webhookWaker } from "./webhook.ts";

/** Reach the agents listed under `agents` in the settings. Commands inherit `env`. */
export const outsideWakers = (board: Board, env: Env): Waker[] => [
  commandWaker(board, env),
  webhookWaker(board),
];
