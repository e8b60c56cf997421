import type { Tx } from "../store.ts";

/** Whether any process is running a wake for this bulletin. A crashed process counts until its lease expires. */
export async function isWakeRunning({ db, nowMs }: Tx, seq: number): Promise<boolean> {
  const row = await db
    .selectFrom("outbox")
    .select("id")
    .where("bulletin_seq", "=", seq)
    .where("kind", "=", "wake")
    .where("lease_until", ">", nowMs)
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}
