import type { Tx } from "./store.ts";

export async function markUnread(
  { db }: Tx,
  seq: number,
  agentIds: string[],
  postedAtMs: number,
): Promise<void> {
  await db
    .updateTable("subscribers")
    .set({ unread_at: postedAtMs })
    .where("bulletin_seq", "=", seq)
    .where("agent_id", "in", agentIds)
    .execute();
}

/** What was marked unread after `readAtMs` is news that the agent has not been shown. */
export async function markRead(
  { db }: Tx,
  seqs: number[],
  agentId: string,
  readAtMs = Number.MAX_SAFE_INTEGER,
): Promise<void> {
  if (seqs.length === 0) return;
  await db
    .updateTable("subscribers")
    .set({ unread_at: null })
    .where("bulletin_seq", "in", seqs)
    .where("agent_id", "=", agentId)
    .where("unread_at", "<=", readAtMs)
    .execute();
}

export async function isUnread({ db }: Tx, seq: number, agentId: string): Promise<boolean> {
  const row = await db
    .selectFrom("subscribers")
    .select("unread_at")
    .where("bulletin_seq", "=", seq)
    .where("agent_id", "=", agentId)
    .executeTakeFirst();
  return (row?.unread_at ?? null) !== null;
}
