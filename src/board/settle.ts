import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { overdueEvents } from "../core/advance.ts";
import { nextDueMs } from "../core/bulletin.ts";
import { BulletinError } from "../core/errors.ts";
import { findOverdue } from "../store/find-bulletins.ts";
import { loadBulletin, lockBulletin, type Stored } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";
import { findNeverWakeable } from "../store/wakeable.ts";
import { loadKnownAgents } from "./agents.ts";
import type { Board, Context } from "./board.ts";
import { commit } from "./commit.ts";

/** Small, since the driver holds up the event loop for the length of a transaction. */
const BATCH = 20;

type Mailroom = Pick<Context, "board" | "settings">;

/** The subscribers that were never given a way to be woken. Only these can be left out of a count. */
async function findUnwakeable(tx: Tx, seq: number, { board, settings }: Mailroom): Promise<string[]> {
  const { meantToWake } = await loadKnownAgents(tx, board, settings);
  return (await findNeverWakeable(tx, seq)).filter((agentId) => !meantToWake.has(agentId));
}

/** Locks a bulletin and applies whatever has fallen due on it. */
export async function lockAndSettle(tx: Tx, seq: number, mailroom: Mailroom): Promise<Stored> {
  const stored = await lockBulletin(tx, seq);
  if ((nextDueMs(stored.bulletin) ?? Infinity) > tx.nowMs) return stored;
  const events = overdueEvents(stored.bulletin, tx.nowMs, await findUnwakeable(tx, seq, mailroom));
  return commit(tx, stored, events, { ...mailroom, caller: null });
}

function settleBatch(board: Board, seqs: number[]): Promise<void> {
  const settings = board.settings();
  return board.store.write(async (tx) => {
    // All of them first and in one order, or this could deadlock with an act that waits for the history.
    for (const seq of seqs.toSorted((a, b) => a - b)) await tx.lock(`bulletin:${seq}`);
    for (const seq of seqs) await lockAndSettle(tx, seq, { board, settings });
  });
}

/** Reading one row alone tells its own damage from a full or busy disk. */
const describeDamage = (tx: Tx, seq: number): Promise<string | null> =>
  loadBulletin(tx, seq).then(
    () => null,
    (error: unknown) =>
      error instanceof BulletinError && error.code === "database_corrupt" ? error.message : null,
  );

/**
 * Applies every overdue deadline, oldest first. It takes the write lock only if there is one.
 * Every command begins here, so a damaged bulletin is reported and passed over.
 */
export async function settleOverdue(board: Board): Promise<void> {
  const damaged = new Set<number>();
  for (;;) {
    const due = await board.store.read((tx) => findOverdue(tx, BATCH + damaged.size));
    const batch = due.filter((seq) => !damaged.has(seq)).slice(0, BATCH);
    if (batch.length === 0) return;
    try {
      await settleBatch(board, batch);
      if (batch.length < BATCH) return;
    } catch (error) {
      const known = damaged.size;
      for (const seq of batch) {
        const damage = await board.store.read((tx) => describeDamage(tx, seq));
        if (damage === null) continue;
        damaged.add(seq);
        board.warn(damage);
      }
      if (damaged.size === known) throw error;
    }
    await yieldToEventLoop();
  }
}
