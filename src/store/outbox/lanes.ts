import type { Tx } from "../store.ts";
import { PENDING } from "./claim.ts";

/** Makes a lane's pending rows due now, and says whether it has any. */
export async function makeLaneDue({ db, nowMs }: Tx, lane: string): Promise<boolean> {
  const pending = db.updateTable("outbox").where("lane", "=", lane).where("state", "=", PENDING);
  return (await pending.set({ due_at: nowMs }).executeTakeFirstOrThrow()).numUpdatedRows > 0;
}

export async function hasPendingDigest({ db }: Tx, lane: string): Promise<boolean> {
  const pending = db.selectFrom("outbox").where("lane", "=", lane).where("state", "=", PENDING);
  return (await pending.where("key", "like", "digest/%").select("id").executeTakeFirst()) !== undefined;
}
