import { type Selectable, sql } from "kysely";
import type { AnswerKey } from "../core/bulletin.ts";
import { DAY_MS } from "../core/policy.ts";
import type { Boards } from "./find-bulletins.ts";
import { onBoards } from "./list-bulletins.ts";
import { readMark, writeMark } from "./marks.ts";
import type { Tx } from "./store.ts";
import type { WakesTable } from "./tables.ts";

export type StoredWake = Selectable<WakesTable>;

export type Spending = Pick<WakesTable, "tokens" | "input_tokens" | "output_tokens" | "cost_nanos">;

export const NANOS_PER_DOLLAR = 1e9;

export const PAUSED_MARK = "paused";
const SPENT_CAP_MARK = "wake_cap_spent";

/** Stored while a daily cap is reached, so that readers need not add up the day's wakes. */
export interface SpentCap {
  setting: "maxWakesPerDay" | "maxCostPerDay";
  limit: number;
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

/** `cost` is in US dollars, and leaves out the `unmetered` wakes. */
export async function sumWakesSince(
  { db }: Tx,
  sinceMs: number,
  boards: Boards,
): Promise<{ wakes: number; cost: number | null; unmetered: number }> {
  const onBoard = sql<boolean>`exists (select 1 from bulletins where seq = bulletin_seq and ${onBoards(boards, false)})`;
  const { nanos, ...counts } = await db
    .selectFrom("wakes")
    .select([
      sql<number>`count(*)`.as("wakes"),
      sql<number | null>`sum(cost_nanos)`.as("nanos"),
      sql<number>`count(*) - count(cost_nanos)`.as("unmetered"),
    ])
    .where("started_at", ">", sinceMs)
    .$if(boards !== null, (query) => query.where(onBoard))
    .executeTakeFirstOrThrow();
  return { ...counts, cost: nanos === null ? null : nanos / NANOS_PER_DOLLAR };
}

export const sumCostInLastDay = (tx: Tx) => sumWakesSince(tx, tx.nowMs - DAY_MS, null);

/** When the cost of the last 24 hours will fall below `dollars`. Null if it is below that now. */
export async function findCostExpiry({ db, nowMs }: Tx, dollars: number): Promise<number | null> {
  if (dollars === 0) return nowMs + DAY_MS;
  const { rows } = await sql<{ started_at: number | null }>`
    select max(started_at) as started_at from (
      select started_at, sum(cost_nanos) over (order by started_at desc) as nanos
      from wakes where started_at > ${nowMs - DAY_MS} and cost_nanos > 0) as since
    where nanos >= ${Math.round(dollars * NANOS_PER_DOLLAR)}`.execute(db);
  const startedAtMs = rows[0]?.started_at ?? null;
  return startedAtMs === null ? null : startedAtMs + DAY_MS;
}

/** Those whose wakes in the last 24 hours ended well and revealed no cost. */
export async function findAgentsWithoutCost({ db, nowMs }: Tx): Promise<string[]> {
  const rows = await db
    .selectFrom("wakes")
    .select("agent_id")
    .where("started_at", ">", nowMs - DAY_MS)
    .where("ended_at", "is not", null)
    .where("failure", "is", null)
    .where("cost_nanos", "is", null)
    .execute();
  return [...new Set(rows.map((row) => row.agent_id))].toSorted();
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

export async function recordWakeSpending({ db }: Tx, id: number, spending: Spending): Promise<void> {
  await db.updateTable("wakes").set(spending).where("id", "=", id).execute();
}

/** Takes a wake that a rate limit turned away off the bill, where it would use up the day's cap. */
export async function cancelWake({ db }: Tx, id: number): Promise<void> {
  await db.deleteFrom("wakes").where("id", "=", id).execute();
}

export const loadWakes = ({ db }: Tx, seq: number): Promise<StoredWake[]> =>
  db.selectFrom("wakes").selectAll().where("bulletin_seq", "=", seq).orderBy("id").execute();
