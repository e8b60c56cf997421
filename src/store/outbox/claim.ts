import { sql } from "kysely";
import type { Tx } from "../store.ts";
import type { DeliveryKind } from "../tables.ts";
import { LEASE_MS } from "../workers.ts";
import type { Delivery } from "./delivery.ts";

/** The rows that one courier can deliver now. */
export interface Scope {
  kinds: DeliveryKind[];
  /** The agents that it can reach; null for rows that go to no agent. */
  recipients: string[] | null;
  /** Agents in mid-turn, whose rows wait until they lose patience. */
  busy?: string[];
}

/** A literal, so that the planner can use the indexes that hold only pending rows. */
export const PENDING = sql.lit("pending" as const);

/** Rows that are due, not leased, and first in their lane. `except` are in this process's hands. */
export async function findDeliverable(
  { db, nowMs }: Tx,
  { kinds, recipients, busy = [] }: Scope,
  except: number[],
  limit: number,
): Promise<number[]> {
  if (recipients?.length === 0) return [];
  let query = db
    .selectFrom("outbox")
    .select("id")
    .where("state", "=", PENDING)
    .where("kind", "in", kinds)
    .where("due_at", "<=", nowMs)
    .where("lease_until", "<=", nowMs)
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom("outbox as ahead")
            .select("ahead.id")
            .where("ahead.state", "=", PENDING)
            .whereRef("ahead.lane", "=", "outbox.lane")
            .whereRef("ahead.id", "<", "outbox.id"),
        ),
      ),
    );
  query = recipients ? query.where("recipient", "in", recipients) : query.where("recipient", "is", null);
  if (except.length > 0) query = query.where("id", "not in", except);
  if (busy.length > 0) {
    query = query.where((eb) => eb.or([eb("recipient", "not in", busy), eb("patient_until", "<=", nowMs)]));
  }
  const rows = await query.orderBy("due_at").orderBy("id").limit(limit).execute();
  return rows.map(({ id }) => id);
}

/** Leases those of `ids` that no other worker has taken or put off since they were found. */
export async function leaseDeliveries(tx: Tx, ids: number[], owner: string): Promise<Delivery[]> {
  const rows = await tx.db
    .updateTable("outbox")
    .set((eb) => ({ lease_owner: owner, lease_until: tx.nowMs + LEASE_MS, attempts: eb("attempts", "+", 1) }))
    .where("id", "in", ids)
    .where("state", "=", "pending")
    .where("due_at", "<=", tx.nowMs)
    .where("lease_until", "<=", tx.nowMs)
    .returningAll()
    .execute();
  return rows
    .toSorted((a, b) => a.id - b.id)
    .map(
      (row) =>
        ({
          id: row.id,
          key: row.key,
          kind: row.kind,
          lane: row.lane,
          recipient: row.recipient,
          bulletinSeq: row.bulletin_seq,
          attempts: row.attempts,
          createdAtMs: row.created_at,
          lastError: row.last_error,
          payload: JSON.parse(row.payload) as unknown,
          progress: JSON.parse(row.progress ?? "null") as unknown,
        }) as Delivery,
    );
}

export async function renewLeases({ db, nowMs }: Tx, ids: number[], owner: string): Promise<void> {
  if (ids.length === 0) return;
  await db
    .updateTable("outbox")
    .set({ lease_until: nowMs + LEASE_MS })
    .where("id", "in", ids)
    .where("lease_owner", "=", owner)
    .execute();
}
