import { sql } from "kysely";
import type { WakeFault } from "../../core/silence.ts";
import type { Tx } from "../store.ts";
import { PENDING } from "./claim.ts";
import type { Delivery } from "./delivery.ts";

export type Ending =
  | { state: "done" | "cancelled" }
  | { state: "dead"; error: string }
  /** Without an `error`, nothing was tried and the attempt is given back. */
  | { state: "pending"; afterMs: number; error: string | null };

const held = ({ db }: Tx, id: number, owner: string) =>
  db.updateTable("outbox").where("id", "=", id).where("lease_owner", "=", owner);

/** False if the lease has passed to another worker. */
export async function saveProgress(tx: Tx, id: number, owner: string, progress: unknown): Promise<boolean> {
  const { numUpdatedRows } = await held(tx, id, owner)
    .set({ progress: JSON.stringify(progress) })
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** Never overwrites `answers_later`, since that agent may still answer even if a repeat fails. */
export async function saveFault(tx: Tx, { id, owner }: Delivery, fault: WakeFault): Promise<void> {
  await held(tx, id, owner)
    .set({ fault })
    .where((eb) => eb.or([eb("fault", "is", null), eb("fault", "!=", "answers_later")]))
    .execute();
}

/** Gives up the lease. A row that was cancelled meanwhile stays cancelled. */
export async function finishDelivery(
  tx: Tx,
  delivery: Delivery,
  owner: string,
  ending: Ending,
): Promise<void> {
  const released = await held(tx, delivery.id, owner)
    .set({ lease_owner: null, lease_until: 0 })
    .returning(["state", "attempts"])
    .executeTakeFirst();
  if (!released) return;

  const row = tx.db.updateTable("outbox").where("id", "=", delivery.id);
  const untried = ending.state === "pending" && ending.error === null;
  if (untried && released.attempts > 0) await row.set({ attempts: sql`attempts - 1` }).execute();
  // A lower count than at leasing means that an operator has reset the row, so leave it pending.
  if (released.state !== "pending" || released.attempts < delivery.attempts) return;

  if (ending.state !== "pending") {
    const error = ending.state === "dead" ? ending.error : null;
    await row.set({ state: ending.state, finished_at: tx.nowMs, last_error: error }).execute();
    return;
  }
  if (!untried) await row.set({ last_error: ending.error }).execute();
  // Delay the whole lane: its later rows cannot go first, and each claim would otherwise scan them.
  await tx.db
    .updateTable("outbox")
    .set({ due_at: tx.nowMs + Math.ceil(ending.afterMs) })
    .where("lane", "=", delivery.lane)
    .where("state", "=", PENDING)
    .execute();
}
