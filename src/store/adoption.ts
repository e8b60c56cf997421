import { readMark, writeMark } from "./marks.ts";
import type { Tx } from "./store.ts";

const MARK = "adoption";

/** Something odd in an earlier mailroom, and what was made of it. */
export interface AdoptionNote {
  bulletinId: string | null;
  note: string;
  /** What was stored, as JSON. */
  original: string;
}

export interface AdoptionReport {
  adoptedAt: string;
  /** Null if there were only files, which adoption leaves as they are. */
  backup: string | null;
  bulletinCount: number;
  answerCount: number;
  notes: AdoptionNote[];
}

export async function saveReport(tx: Tx, { notes, ...totals }: AdoptionReport): Promise<void> {
  await writeMark(tx, MARK, JSON.stringify(totals));
  for (const { bulletinId, note, original } of notes) {
    await tx.db.insertInto("adoption_notes").values({ bulletin_id: bulletinId, note, original }).execute();
  }
}

/** Null for a board that was never the earlier plugin's. */
export async function loadReport(tx: Tx): Promise<AdoptionReport | null> {
  const totals = await readMark(tx, MARK);
  if (totals === null) return null;
  const rows = await tx.db.selectFrom("adoption_notes").selectAll().orderBy("id").execute();
  const notes = rows.map(({ bulletin_id, note, original }) => ({
    bulletinId: bulletin_id,
    note,
    original: original ?? "null",
  }));
  return { ...(JSON.parse(totals) as Omit<AdoptionReport, "notes">), notes };
}

/** Adopted bulletins posted up to `postedByMs` that are still open with no deadline running, oldest first. */
export function findIdle(
  { db }: Tx,
  postedByMs = Number.MAX_SAFE_INTEGER,
): Promise<{ seq: number; id: string }[]> {
  return db
    .selectFrom("bulletins")
    .select(["seq", "id"])
    .where("status", "=", "open")
    .where("imported", "is not", null)
    .where("next_due_at", "is", null)
    .where("created_at", "<=", postedByMs)
    .orderBy("seq")
    .execute();
}
