import type { Tx } from "../store.ts";
import type { DeliveryKind } from "../tables.ts";
import { isFirstInLane, PENDING } from "./claim.ts";

/** Makes a lane's pending rows due now, and says whether it has any. */
export async function makeLaneDue({ db, nowMs }: Tx, lane: string): Promise<boolean> {
  const pending = db.updateTable("outbox").where("lane", "=", lane).where("state", "=", PENDING);
  return (await pending.set({ due_at: nowMs }).executeTakeFirstOrThrow()).numUpdatedRows > 0;
}

export async function hasPendingDigest({ db }: Tx, lane: string): Promise<boolean> {
  const pending = db.selectFrom("outbox").where("lane", "=", lane).where("state", "=", PENDING);
  return (await pending.where("key", "like", "digest/%").select("id").executeTakeFirst()) !== undefined;
}

/** Whether the first row of any lane of these kinds is due by then, or is being delivered. */
export async function hasLaneDueBy({ db }: Tx, kinds: DeliveryKind[], atMs: number): Promise<boolean> {
  const row = await db
    .selectFrom("outbox")
    .select("id")
    .where("state", "=", PENDING)
    .where("kind", "in", kinds)
    .where("due_at", "<=", atMs)
    .where(isFirstInLane)
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}
