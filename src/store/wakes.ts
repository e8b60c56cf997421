import type { Selectable } from "kysely";
import type { AnswerKey } from "../core/bulletin.ts";
import { DAY_MS } from "../core/policy.ts";
import type { Tx } from "./store.ts";
import type { WakesTable } from "./tables.ts";

export const PAUSED_MARK = "paused";

export async function countWakesInLastDay({ db, nowMs }: Tx): Promise<number> {
  const { count } = await db
    .selectFrom("wakes")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("started_at", ">", nowMs - DAY_MS)
    .executeTakeFirstOrThrow();
  return count;
}

/** Written before the agent is woken, so that a crash cannot hide a model call from the bill. */
export async function recordWakeStart({ db, nowMs }: Tx, seq: number, owed: AnswerKey): Promise<number> {
  const { agentId, round, revision } = owed;
  const { id } = await db
    .insertInto("wakes")
    .values({ bulletin_seq: seq, agent_id: agentId, round, revision, started_at: nowMs })
    .returning("id")
    .executeTakeFirstOrThrow();
  return id;
}

export async function recordWakeEnd(
  { db, nowMs }: Tx,
  id: number,
  end: Pick<WakesTable, "failure" | "model" | "tokens" | "output">,
): Promise<void> {
  await db
    .updateTable("wakes")
    .set({ ...end, ended_at: nowMs })
    .where("id", "=", id)
    .execute();
}

export const loadWakes = ({ db }: Tx, seq: number): Promise<Selectable<WakesTable>[]> =>
  db.selectFrom("wakes").selectAll().where("bulletin_seq", "=", seq).orderBy("id").execute();
