import { type ExpressionBuilder, sql } from "kysely";
import { isRecord } from "../../config/read-file.ts";
import { parseColumn } from "../shapes.ts";
import type { Tx } from "../store.ts";
import type { DeliveryKind, Tables } from "../tables.ts";
import { LEASE_MS } from "../workers.ts";
import type { Delivery } from "./delivery.ts";

/** The rows that one courier can deliver now. */
export interface Scope {
  kinds: DeliveryKind[];
  /** The agents that it can reach; null for rows that go to no agent. */
  recipients: string[] | null;
  /** Agents in the middle of a turn. Their rows wait until `patient_until`. */
  busy?: string[];
  /** Only this bulletin's rows. */
  bulletinSeq?: number;
  /** No rows of a bulletin that is about a repository on any other machine. */
  host?: string | undefined;
}

/** A literal, so that the planner can use the indexes that hold only pending rows. */
export const PENDING = sql.lit("pending" as const);

export const isFirstInLane = ({ not, exists, selectFrom }: ExpressionBuilder<Tables, "outbox">) =>
  not(
    exists(
      selectFrom("outbox as ahead")
        .select("ahead.id")
        .where("ahead.state", "=", PENDING)
        .whereRef("ahead.lane", "=", "outbox.lane")
        .whereRef("ahead.id", "<", "outbox.id"),
    ),
  );

/** Rows that are due, not leased, and first in their lane. `except` are those that this process is delivering. */
function selectDeliverable(
  { db, nowMs }: Tx,
  { kinds, recipients, busy = [], bulletinSeq, host }: Scope,
  except: number[],
) {
  let query = db
    .selectFrom("outbox")
    .select("id")
    .where("state", "=", PENDING)
    .where("kind", "in", kinds)
    .where("due_at", "<=", nowMs)
    .where("lease_until", "<=", nowMs)
    .where(isFirstInLane);
  query = recipients ? query.where("recipient", "in", recipients) : query.where("recipient", "is", null);
  if (bulletinSeq !== undefined) query = query.where("bulletin_seq", "=", bulletinSeq);
  if (host !== undefined) {
    query = query.where(sql<boolean>`not exists (
      select 1 from origins where origins.bulletin_seq = outbox.bulletin_seq and folder_host <> ${host})`);
  }
  if (except.length > 0) query = query.where("id", "not in", except);
  if (busy.length > 0) {
    query = query.where((eb) => eb.or([eb("recipient", "not in", busy), eb("patient_until", "<=", nowMs)]));
  }
  return query;
}

export async function findDeliverable(
  tx: Tx,
  scope: Scope,
  except: number[],
  limit: number,
): Promise<number[]> {
  if (scope.recipients?.length === 0) return [];
  const rows = await selectDeliverable(tx, scope, except)
    .orderBy("due_at")
    .orderBy("id")
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

/** Urgent wakes (`patient_until` is 0) come first, then critiques, then the oldest bulletin's rows. */
export async function findNextForAgents(
  tx: Tx,
  scope: Scope,
  except: number[],
  limit: number,
): Promise<{ id: number; recipient: string | null }[]> {
  if (scope.recipients?.length === 0) return [];
  return selectDeliverable(tx, scope, except)
    .select("recipient")
    .orderBy(sql`patient_until > 0`)
    .orderBy(sql`key not like 'wake/%/critique/%'`)
    .orderBy("bulletin_seq")
    .orderBy("id")
    .limit(limit)
    .execute();
}

/** Passes over rows that another write holds, so that a worker never waits for one, or deadlocks with it. */
const notHeld = ({ db, engine }: Tx, ids: number[]) =>
  db
    .selectFrom("outbox")
    .select("id")
    .where("id", "in", ids)
    .$if(engine === "postgres", (query) => query.forUpdate().skipLocked());

/** A row's queued time, with the time that it has been due since `sinceMs` added. */
function queuedSince({ nowMs }: Tx, sinceMs: number) {
  const fromMs = Math.min(sinceMs, nowMs);
  return sql<number>`queued_ms + ${nowMs} - case when due_at > ${fromMs} then due_at else ${fromMs} end`;
}

/** Records the wait so far of rows that have no slot. They become due anew, so that no time is added twice. */
export async function saveQueuedTime(tx: Tx, scope: Scope, crowdedSinceMs: number): Promise<void> {
  const waiting = selectDeliverable(tx, scope, []).$if(tx.engine === "postgres", (query) =>
    query.forUpdate().skipLocked(),
  );
  await tx.db
    .updateTable("outbox")
    .set({ queued_ms: queuedSince(tx, crowdedSinceMs), due_at: tx.nowMs })
    .where("id", "in", waiting)
    .execute();
}

function parseContent(row: { payload: string; progress: string | null }) {
  const payload = parseColumn(row.payload, isRecord);
  const progress = parseColumn(row.progress ?? "null", () => true);
  if (payload === undefined) return { damaged: "payload" };
  return progress === undefined ? { damaged: "progress" } : { payload, progress };
}

/**
 * Leases those of `ids` that no other worker has taken or put off since they were found. The time that
 * each has been due since `crowdedSinceMs` is recorded as queued, here so that no deadline can come between.
 */
export async function leaseDeliveries(
  tx: Tx,
  ids: number[],
  owner: string,
  crowdedSinceMs: number | null = null,
): Promise<Delivery[]> {
  const rows = await tx.db
    .updateTable("outbox")
    .set((eb) => ({ lease_owner: owner, lease_until: tx.nowMs + LEASE_MS, attempts: eb("attempts", "+", 1) }))
    .set({ queued_ms: queuedSince(tx, crowdedSinceMs ?? tx.nowMs) })
    .where("id", "in", notHeld(tx, ids))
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
          dueAtMs: row.due_at,
          queuedMs: row.queued_ms,
          owner,
          lastError: row.last_error,
          ...parseContent(row),
        }) as Delivery,
    );
}

export async function renewLeases(tx: Tx, ids: number[], owner: string): Promise<void> {
  if (ids.length === 0) return;
  await tx.db
    .updateTable("outbox")
    .set({ lease_until: tx.nowMs + LEASE_MS })
    .where("id", "in", notHeld(tx, ids))
    .where("lease_owner", "=", owner)
    .execute();
}
