import { sql } from "kysely";
import { TABLES } from "./copy/rows.ts";
import { readChange } from "./history.ts";
import { type Damaged, loadReadable } from "./load-bulletins.ts";
import { isTime } from "./shapes.ts";
import type { Tx } from "./store.ts";

const PAGE = 200;

/** Looks further than a load does: at each bulletin's history, revisions and wakes too. */
export async function findDamaged(tx: Tx, seqs: number[]): Promise<Damaged[]> {
  if (seqs.length === 0) return [];
  const { db } = tx;
  const { readable, damaged } = await loadReadable(tx, seqs);
  const history = await db.selectFrom("history").selectAll().where("bulletin_seq", "in", seqs).execute();
  const revisions = await db
    .selectFrom("revisions")
    .select(["bulletin_seq", "created_at"])
    .where("bulletin_seq", "in", seqs)
    .execute();
  const wakes = await db
    .selectFrom("wakes")
    .select(["bulletin_seq", "started_at", "ended_at"])
    .where("bulletin_seq", "in", seqs)
    .execute();

  const tables = new Map<number, Damaged["table"]>();
  const revisionCounts = new Map<number, number>();
  for (const row of history) if (!readChange(row)) tables.set(row.bulletin_seq, "history");
  for (const { bulletin_seq: seq, started_at, ended_at } of wakes)
    if (!isTime(started_at) || !isTime(ended_at ?? 0)) tables.set(seq, "wakes");
  for (const { bulletin_seq: seq, created_at } of revisions)
    if (isTime(created_at)) revisionCounts.set(seq, (revisionCounts.get(seq) ?? 0) + 1);
  for (const { seq, bulletin } of readable) {
    const table = revisionCounts.get(seq) === bulletin.revisions.length ? tables.get(seq) : "revisions";
    if (table) damaged.push({ seq, id: bulletin.id, table });
  }
  return damaged;
}

/** Every damaged bulletin, a page at a time. */
export async function findAllDamaged(tx: Tx): Promise<Damaged[]> {
  const damaged: Damaged[] = [];
  for (let after = 0; ;) {
    const page = tx.db
      .selectFrom("bulletins")
      .select("seq")
      .where("seq", ">", after)
      .orderBy("seq")
      .limit(PAGE);
    const seqs = (await page.execute()).map(({ seq }) => seq);
    if (seqs.length === 0) return damaged;
    damaged.push(...(await findDamaged(tx, seqs)));
    after = Math.max(...seqs);
  }
}

/** SQLite's verdict on its own pages: "ok", or the first fault. */
export const runQuickCheck = async ({ db }: Tx): Promise<string | undefined> =>
  (await sql<{ quick_check: string }>`pragma quick_check(1)`.execute(db)).rows[0]?.quick_check;

/** Throws if a table is missing. */
export async function requireTables({ db }: Tx): Promise<void> {
  for (const table of [...TABLES, "workers", "figures"] as const)
    await db.selectFrom(table).selectAll().limit(0).execute();
}
