import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { overdueEvents } from "../../core/advance.ts";
import { type Bulletin, nextDueMs } from "../../core/bulletin.ts";
import { BulletinError } from "../../common/errors.ts";
import { fairDeadlineMs } from "../../core/silence.ts";
import { pendingOf } from "../../core/tally.ts";
import { findOverdue } from "../../store/find-bulletins.ts";
import { loadBulletin, lockBulletin, type Stored } from "../../store/load-bulletins.ts";
import { findFailedRounds, loadSilences } from "../../store/silences.ts";
import type { Tx } from "../../store/store.ts";
import { findNeverWakeable } from "../../store/wakeable.ts";
import type { Board, Context } from "../board.ts";
import { commit, recordWakers } from "./commit.ts";

/** Small, since the driver holds up the event loop for the length of a transaction. */
const BATCH = 20;

type Mailroom = Pick<Context, "board" | "settings">;

/** The round's deadline, put back, if it has passed while a silent subscriber's wake was queued. */
async function findFairDeadline(tx: Tx, stored: Stored): Promise<number | null> {
  const { waitingOn, expiresAtMs } = stored.bulletin;
  if (waitingOn !== "subscribers" || (expiresAtMs ?? Infinity) <= tx.nowMs) return null;
  return fairDeadlineMs(stored.bulletin, (await loadSilences(tx, stored)).live, tx.nowMs);
}

/** Applies what is overdue on `due`, which is the stored bulletin or the same with an earlier deadline. */
async function applyDeadline(tx: Tx, stored: Stored, due: Bulletin, mailroom: Mailroom): Promise<Stored> {
  const cause = { ...mailroom, caller: null };
  // A subscriber can have been given a waker since it was asked.
  await recordWakers(tx, stored.seq, pendingOf(due), cause);
  const deadlineMs = await findFairDeadline(tx, stored);
  if (deadlineMs !== null) return commit(tx, stored, [{ type: "deadline_moved", deadlineMs }], cause);
  return commit(tx, stored, overdueEvents(due, tx.nowMs, await findNeverWakeable(tx, stored.seq)), cause);
}

/** Locks a bulletin and applies whatever has fallen due on it. */
export async function lockAndSettle(tx: Tx, seq: number, mailroom: Mailroom): Promise<Stored> {
  const stored = await lockBulletin(tx, seq);
  if ((nextDueMs(stored.bulletin) ?? Infinity) > tx.nowMs) return stored;
  return applyDeadline(tx, stored, stored.bulletin, mailroom);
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

/** Applies a round's deadline now if every silent subscriber's last allowed wake has failed with an error. */
export async function settleFailedRounds(board: Board): Promise<void> {
  for (const seq of await board.store.read((tx) => findFailedRounds(tx))) {
    const damage = await board.store.read((tx) => describeDamage(tx, seq));
    if (damage !== null) {
      board.warn(damage);
      continue;
    }
    const mailroom = { board, settings: board.settings() };
    await board.store.write(async (tx) => {
      const stored = await lockAndSettle(tx, seq, mailroom);
      // An answer or a retry can have come since it was found.
      if ((await findFailedRounds(tx, seq)).length === 0) return;
      await applyDeadline(tx, stored, { ...stored.bulletin, deadlineMs: tx.nowMs }, mailroom);
    });
  }
}
