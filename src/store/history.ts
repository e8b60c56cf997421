import type { Selectable } from "kysely";
import type { Actor } from "../core/bulletin.ts";
import type { RecordedEvent } from "../core/events.ts";
import { decodeActor, encodeActor } from "./actors.ts";
import { damageError } from "./load-bulletins.ts";
import { isEvents, isTime, parseColumn } from "./shapes.ts";
import type { Tx } from "./store.ts";
import type { HistoryTable } from "./tables.ts";

/** One act, or one passing of time, and all that followed from it. It holds sealed positions. */
export interface Change {
  id: number;
  seq: number;
  atMs: number;
  actor: Actor | null;
  events: RecordedEvent[];
}

/** Null if the row is damaged. */
export function readChange(row: Selectable<HistoryTable>): Change | null {
  const events = parseColumn<RecordedEvent[]>(row.events, isEvents);
  if (!events || !isTime(row.created_at) || typeof (row.actor ?? "") !== "string") return null;
  const actor = row.actor === null ? null : decodeActor(row.actor);
  return { id: row.id, seq: row.bulletin_seq, atMs: row.created_at, actor, events };
}

export async function appendChange(tx: Tx, { seq, atMs, actor, events }: Omit<Change, "id">): Promise<void> {
  // The lock lasts until the commit, so that ids become visible in order and a reader who follows them misses none.
  await tx.lock("history");
  const row = { bulletin_seq: seq, created_at: atMs, actor: actor && encodeActor(actor) };
  await tx.db
    .insertInto("history")
    .values({ ...row, events: JSON.stringify(events) })
    .execute();
}

export async function loadChanges({ db }: Tx, seq: number): Promise<Change[]> {
  const rows = await db
    .selectFrom("history")
    .selectAll()
    .where("bulletin_seq", "=", seq)
    .orderBy("id")
    .execute();
  const changes = rows.flatMap((row) => readChange(row) ?? []);
  if (changes.length === rows.length) return changes;
  const { id } = await db
    .selectFrom("bulletins")
    .select("id")
    .where("seq", "=", seq)
    .executeTakeFirstOrThrow();
  throw damageError({ id, table: "history" });
}

/** A damaged change comes with no events, so that whoever follows the board gets past it. */
export async function loadChangesAfter({ db, nowMs }: Tx, id: number, limit: number): Promise<Change[]> {
  const rows = await db
    .selectFrom("history")
    .selectAll()
    .where("id", ">", id)
    .orderBy("id")
    .limit(limit)
    .execute();
  return rows.map(
    (row) => readChange(row) ?? { id: row.id, seq: row.bulletin_seq, atMs: nowMs, actor: null, events: [] },
  );
}

/** The id of the latest change to one bulletin, or to any; 0 if there is none. */
export async function latestChangeId({ db }: Tx, seq?: number): Promise<number> {
  const all = db.selectFrom("history").select("id").orderBy("id", "desc").limit(1);
  const row = await (seq === undefined ? all : all.where("bulletin_seq", "=", seq)).executeTakeFirst();
  return row?.id ?? 0;
}
