import { sql } from "kysely";
import type { Tx } from "./store.ts";

// Each of these reads only what is open now, so none grows with the board's history.

/** Escalations, and an operator's own bulletins that wait on their poster. The longest wait comes first. */
export async function findWaitingOnOperators(
  { db }: Tx,
  limit: number,
): Promise<{ seqs: number[]; count: number }> {
  const waiting = (who: "operator" | "poster") => db.selectFrom("bulletins").where("waiting_on", "=", who);
  const seqs: number[] = [];
  let count = 0;
  for (const query of [
    waiting("operator"),
    waiting("poster").where(sql`poster || ''`, "like", "operator:%"),
  ]) {
    const rows = await query.select("seq").orderBy("seq").limit(limit).execute();
    seqs.push(...rows.map(({ seq }) => seq));
    count += (await query.select(({ fn }) => fn.countAll<number>().as("count")).executeTakeFirstOrThrow())
      .count;
  }
  return { seqs: seqs.toSorted((a, b) => a - b).slice(0, limit), count };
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
