import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Settings } from "../config/settings.ts";
import { overdueEvents } from "../core/advance.ts";
import { findOverdue } from "../store/find-bulletins.ts";
import { lockBulletin, type Stored } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";
import type { Board } from "./board.ts";
import { commit } from "./commit.ts";

/** Small, since the driver holds up the event loop for the length of a transaction. */
const BATCH = 20;

/** Locks a bulletin and applies whatever has fallen due on it. */
export async function lockAndSettle(tx: Tx, seq: number, settings: Settings): Promise<Stored> {
  const stored = await lockBulletin(tx, seq);
  return commit(tx, stored, overdueEvents(stored.bulletin, tx.nowMs), { settings, caller: null });
}

/** Applies every overdue deadline, oldest first. It takes the write lock only if there is one. */
export async function settleOverdue(board: Board): Promise<void> {
  for (;;) {
    const overdue = await board.store.read((tx) => findOverdue(tx, BATCH));
    if (overdue.length === 0) return;
    const settings = board.settings();
    await board.store.write(async (tx) => {
      // All of them first and in one order, or this could deadlock with an act that waits for the history.
      for (const seq of overdue.toSorted((a, b) => a - b)) await tx.lock(`bulletin:${seq}`);
      for (const seq of overdue) await lockAndSettle(tx, seq, settings);
    });
    if (overdue.length < BATCH) return;
    await yieldToEventLoop();
  }
}
