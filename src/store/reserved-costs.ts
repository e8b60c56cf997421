import { sql } from "kysely";
import { DAY_MS } from "../core/policy.ts";
import { readMark, writeMark } from "./marks.ts";
import type { Tx } from "./store.ts";
import { NANOS_PER_DOLLAR } from "./wakes.ts";

const MARK = "reserved_costs";

/** What a running wake is expected to cost. Take the lock "wakes" before reading or writing these. */
export interface ReservedCost {
  wakeId: number;
  deliveryId: number;
  dollars: number;
}

/** Leaves out a wake that has ended, whose cost is known, or whose worker has died. */
export async function loadReservedCosts(tx: Tx): Promise<ReservedCost[]> {
  const all = JSON.parse((await readMark(tx, MARK)) ?? "[]") as ReservedCost[];
  if (all.length === 0) return all;
  const wakes = await tx.db
    .selectFrom("wakes")
    .select("id")
    .where(
      "id",
      "in",
      all.map(({ wakeId }) => wakeId),
    )
    .where("ended_at", "is", null)
    .where("cost_nanos", "is", null)
    .execute();
  const leased = await tx.db
    .selectFrom("outbox")
    .select("id")
    .where(
      "id",
      "in",
      all.map(({ deliveryId }) => deliveryId),
    )
    .where("lease_until", ">", tx.nowMs)
    .execute();
  return all.filter(
    ({ wakeId, deliveryId }) =>
      wakes.some(({ id }) => id === wakeId) && leased.some(({ id }) => id === deliveryId),
  );
}

export const saveReservedCosts = (tx: Tx, costs: ReservedCost[]): Promise<void> =>
  writeMark(tx, MARK, JSON.stringify(costs));

/** In US dollars, the dearest wake of the last 24 hours: this agent's, which is 0 if it revealed no cost, and anyone's. */
export async function findDearestWakes({ db, nowMs }: Tx, agentId: string) {
  const { own, any } = await db
    .selectFrom("wakes")
    .select([
      sql<number | null>`max(case when agent_id = ${agentId} then coalesce(cost_nanos, 0) end)`.as("own"),
      sql<number | null>`max(cost_nanos)`.as("any"),
    ])
    .where("started_at", ">", nowMs - DAY_MS)
    .where(sql<boolean>`(cost_nanos is not null or (ended_at is not null and failure is null))`)
    .executeTakeFirstOrThrow();
  const toDollars = (nanos: number | null): number | null => nanos && nanos / NANOS_PER_DOLLAR;
  return { own: toDollars(own), any: toDollars(any) };
}
