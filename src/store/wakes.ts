import type { Selectable } from "kysely";
import type { AnswerKey } from "../core/bulletin.ts";
import { DAY_MS } from "../core/policy.ts";
import { readMark, writeMark } from "./marks.ts";
import type { Tx } from "./store.ts";
import type { WakesTable } from "./tables.ts";

export type StoredWake = Selectable<WakesTable>;

export type Spending = Pick<WakesTable, "tokens" | "input_tokens" | "output_tokens" | "cost_nanos">;

export const NANOS_PER_DOLLAR = 1e9;

export const PAUSED_MARK = "paused";
const SPENT_CAP_MARK = "wake_cap_spent";

/** Stored while the daily cap is reached, so that readers need not count the day's wakes. */
export interface SpentCap {
  maxWakesPerDay: number;
  untilMs: number;
  /** Whether it has turned a wake away yet. */
  refused: boolean;
}

export async function readSpentCap(tx: Tx): Promise<SpentCap | null> {
  const cap = JSON.parse((await readMark(tx, SPENT_CAP_MARK)) ?? "null") as SpentCap | null;
  return cap && cap.untilMs > tx.nowMs ? cap : null;
}

export const writeSpentCap = (tx: Tx, cap: SpentCap | null): Promise<void> =>
  writeMark(tx, SPENT_CAP_MARK, cap && JSON.stringify(cap));

/** When the `nth` latest wake will be a day old. With no such wake, that is a day from now. */
export async function findWakeExpiry({ db, nowMs }: Tx, nth: number): Promise<number> {
  const latest = db.selectFrom("wakes").select("started_at").orderBy("started_at", "desc");
  const wake =
    nth > 0
      ? await latest
          .limit(1)
          .offset(nth - 1)
          .executeTakeFirst()
      : undefined;
  return (wake?.started_at ?? nowMs) + DAY_MS;
}

export async function countWakesInLastDay({ db, nowMs }: Tx): Promise<number> {
  const { count } = await db
    .selectFrom("wakes")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("started_at", ">", nowMs - DAY_MS)
    .executeTakeFirstOrThrow();
  return count;
}

/** Written before the agent is woken, so that a model call is counted even if the process crashes. */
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
  end: Pick<WakesTable, "failure" | "output"> & Partial<Spending & Pick<WakesTable, "model">>,
): Promise<void> {
  await db
    .updateTable("wakes")
    .set({ ...end, ended_at: nowMs })
    .where("id", "=", id)
    .execute();
}

export const loadWakes = ({ db }: Tx, seq: number): Promise<StoredWake[]> =>
  db.selectFrom("wakes").selectAll().where("bulletin_seq", "=", seq).orderBy("id").execute();
