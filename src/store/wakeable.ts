import type { Tx } from "./store.ts";

const BROKEN = 2;

export async function markWakeable(
  { db }: Tx,
  seq: number,
  agentIds: string[],
  broken = false,
): Promise<void> {
  if (agentIds.length === 0) return;
  await db
    .updateTable("subscribers")
    .set({ wakeable: broken ? BROKEN : 1 })
    .where("bulletin_seq", "=", seq)
    .where("agent_id", "in", agentIds)
    .execute();
}

/** The subscribers that had no way to be woken when they were asked, and have not been woken since. */
export async function findNeverWakeable({ db }: Tx, seq: number): Promise<string[]> {
  const rows = await db
    .selectFrom("subscribers")
    .select("agent_id")
    .where("bulletin_seq", "=", seq)
    .where("wakeable", "=", 0)
    .where("agent_id", "not in", db.selectFrom("wakes").select("agent_id").where("bulletin_seq", "=", seq))
    .execute();
  return rows.map((row) => row.agent_id);
}

export async function findBrokenWakers({ db }: Tx, seq: number): Promise<string[]> {
  const rows = await db
    .selectFrom("subscribers")
    .select("agent_id")
    .where("bulletin_seq", "=", seq)
    .where("wakeable", "=", BROKEN)
    .execute();
  return rows.map((row) => row.agent_id);
}
