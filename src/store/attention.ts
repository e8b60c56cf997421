import { sql } from "kysely";
import type { Tx } from "./store.ts";

// Each of these reads only what is open or recent, so none grows with the board's history.

/** Inside a JSON string the quotes would be escaped, so no text can pass for the flag. */
const URGENT_FIRST = sql<number>`case when state like '%"urgent":true%' then 0 else 1 end`;

/** Escalations, and an operator's own bulletins that wait on their poster. The urgent come first, then the oldest. */
export async function findWaitingOnOperators(
  { db }: Tx,
  limit: number,
): Promise<{ seqs: number[]; count: number }> {
  const waiting = (who: "operator" | "poster") => db.selectFrom("bulletins").where("waiting_on", "=", who);
  const rows: { seq: number; place: number }[] = [];
  let count = 0;
  for (const query of [
    waiting("operator"),
    waiting("poster").where(sql`poster || ''`, "like", "operator:%"),
  ]) {
    rows.push(
      ...(await query
        .select(["seq", URGENT_FIRST.as("place")])
        .orderBy("place")
        .orderBy("seq")
        .limit(limit)
        .execute()),
    );
    count += (await query.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow())
      .count;
  }
  const first = rows.toSorted((a, b) => a.place - b.place || a.seq - b.seq).slice(0, limit);
  return { seqs: first.map(({ seq }) => seq), count };
}

/** Bulletins that were opposed after they closed, and have had no operator's follow-up since. The latest objection comes first. */
export async function findOpposedLate({ db }: Tx, sinceMs: number): Promise<number[]> {
  const { rows } = await sql<{ seq: number }>`
    select bulletin_seq as seq from answers
    where late = 1 and position = 'oppose' and created_at > ${sinceMs} and exists (
      select 1 from bulletins as closed
      where closed.seq = answers.bulletin_seq and closed.closed_at <= answers.created_at and not exists (
        select 1 from bulletins as child
        where child.parent_id = closed.id and child.created_at >= answers.created_at and child.poster like 'operator:%'))
    order by created_at desc`.execute(db);
  return [...new Set(rows.map(({ seq }) => seq))];
}

export async function countWithOpenConditions({ db }: Tx): Promise<number> {
  const { count } = await db
    .selectFrom("bulletins")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("open_conditions", ">", sql.lit(0))
    .executeTakeFirstOrThrow();
  return count;
}

/** By bulletin, whom the pending wakes among these outbox rows are for. */
export async function findWakesAmong({ db }: Tx, ids: number[]): Promise<Map<number, string[]>> {
  const rows = await db
    .selectFrom("outbox")
    .select(["id", "bulletin_seq as seq", "recipient"])
    .where("state", "=", sql.lit("pending"))
    .where("kind", "=", "wake")
    .execute();
  const wanted = new Set(ids);
  const wakes = new Map<number, string[]>();
  for (const { id, seq, recipient } of rows) {
    if (!wanted.has(id) || seq === null || recipient === null) continue;
    wakes.set(seq, [...(wakes.get(seq) ?? []), recipient]);
  }
  return wakes;
}

export const countOwed = ({ db }: Tx): Promise<{ agentId: string; owed: number }[]> =>
  db
    .selectFrom("subscribers")
    .select(({ fn }) => ["agent_id as agentId", fn.countAll<number>().as("owed")])
    .where("owes", "=", sql.lit(1))
    .groupBy("agent_id")
    .orderBy("agent_id")
    .execute();

/** By agent, why a wake that is still being tried has failed so far. */
export async function findWakeFailures({ db }: Tx): Promise<Map<string | null, string | null>> {
  const rows = await db
    .selectFrom("outbox")
    .select(({ fn }) => ["recipient", fn.max("last_error").as("error")])
    .where("state", "=", sql.lit("pending"))
    .where("kind", "=", "wake")
    .where("last_error", "is not", null)
    .groupBy("recipient")
    .execute();
  return new Map(rows.map(({ recipient, error }) => [recipient, error]));
}

/** Bulletins with an open condition, and with one that an operator set, which may be another. Newest first. */
export async function findRuledWithConditions({ db }: Tx): Promise<number[]> {
  const rows = await db
    .selectFrom("bulletins")
    .select("seq")
    .where("open_conditions", ">", sql.lit(0))
    .where("state", "like", '%"operator":%')
    .execute();
  return rows.map(({ seq }) => seq).toSorted((a, b) => b - a);
}
