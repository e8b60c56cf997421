import { sql } from "kysely";
import { DAY_MS } from "../../core/policy.ts";
import type { Tx } from "../store.ts";
import type { DeliveryKind, DeliveryState } from "../tables.ts";

const KEEP_FINISHED_MS = 7 * DAY_MS;
const PRUNE_BATCH = 500;

export interface OutboxRow {
  id: number;
  kind: DeliveryKind;
  state: DeliveryState;
  recipient: string | null;
  bulletinId: string | null;
  attempts: number;
  createdAtMs: number;
  dueAtMs: number;
  error: string | null;
}

const selectRows = ({ db }: Tx) =>
  db
    .selectFrom("outbox")
    .leftJoin("bulletins", "seq", "bulletin_seq")
    .select(["outbox.id", "kind", "outbox.state", "recipient", "bulletins.id as bulletinId", "attempts"])
    .select(["outbox.created_at as createdAtMs", "due_at as dueAtMs", "last_error as error"])
    .orderBy("outbox.id");

export const listDeliveries = (tx: Tx, state: "pending" | "dead", limit: number): Promise<OutboxRow[]> =>
  selectRows(tx).where("outbox.state", "=", sql.lit(state)).limit(limit).execute();

export const listBulletinDeliveries = (tx: Tx, seq: number): Promise<OutboxRow[]> =>
  selectRows(tx).where("bulletin_seq", "=", seq).execute();

export async function countDeliveries({ db }: Tx, state: "pending" | "dead"): Promise<number> {
  const { count } = await db
    .selectFrom("outbox")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where("state", "=", sql.lit(state))
    .executeTakeFirstOrThrow();
  return count;
}

/** Returns the ids that were dead letters and are now pending. */
export async function resendDead({ db, nowMs }: Tx, ids: number[] | "all"): Promise<number[]> {
  const dead = db
    .updateTable("outbox")
    .set({ state: "pending", attempts: 0, fault: null, due_at: nowMs, finished_at: null })
    .where("state", "=", sql.lit("dead"))
    .returning("id");
  const rows = await (ids === "all" ? dead : dead.where("id", "in", ids)).execute();
  return rows.map(({ id }) => id).toSorted((a, b) => a - b);
}

/** Deletes one batch of old, finished rows, and says whether more may be left. */
export async function pruneDeliveries({ db, nowMs }: Tx): Promise<boolean> {
  const finished = db
    .selectFrom("outbox")
    .leftJoin("bulletins", "seq", "bulletin_seq")
    .select("outbox.id")
    .where("outbox.state", "in", ["done", "cancelled"])
    .where("finished_at", "<", nowMs - KEEP_FINISHED_MS)
    // While a round can still be reopened, its wake rows hold the count that `maxWakes` bounds.
    .where((eb) => eb.or([eb("kind", "!=", "wake"), eb("next_due_at", "is", null)]))
    .limit(PRUNE_BATCH);
  const { numDeletedRows } = await db
    .deleteFrom("outbox")
    .where("id", "in", finished)
    .executeTakeFirstOrThrow();
  return numDeletedRows >= PRUNE_BATCH;
}

/** The latest alert that told operators, or is to tell them, that this bulletin has escalated. */
export const loadPage = ({ db }: Tx, seq: number) =>
  db
    .selectFrom("outbox")
    .select(["state", "created_at as createdAtMs", "last_error as error"])
    .where("bulletin_seq", "=", seq)
    .where("kind", "=", "alert")
    .where("payload", "like", '{"reason":"escalated"%')
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
