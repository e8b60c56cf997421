import { outsideWakers } from "../agents/outside.ts";
import type { Board } from "../board/board.ts";
import { digestChore, morningChore } from "../chat/alerts/digest.ts";
import { chatCouriers } from "../chat/couriers.ts";
import type { Env } from "../config/settings.ts";
import { pruneChore, type RunningWorker, runWorker } from "../delivery/run-worker.ts";
import { couriersFor } from "../delivery/wake-courier.ts";

/** Runs deadlines, and all the deliveries that need no gateway. */
export const runDeliveries = (
  board: Board,
  env: Env,
  role: string,
  warn: (message: string) => void,
): RunningWorker =>
  runWorker({
    board,
    role,
    couriers: [...couriersFor(board, ...outsideWakers(board, env)), ...chatCouriers(board)],
    chores: [pruneChore(board), digestChore(board), morningChore(board)],
    warn,
  });
