import { sql } from "kysely";
import { BulletinError } from "../common/errors.ts";
import type { Evidence } from "../core/evidence.ts";
import { isEvidence, parseColumn } from "./shapes.ts";
import type { Tx } from "./store.ts";

/** A held call keeps only its latest evidence, since that is what its reviewers and an operator decide on. */
export async function saveEvidence({ db, nowMs }: Tx, seq: number, evidence: Evidence): Promise<void> {
  const row = { gathered_at: nowMs, evidence: JSON.stringify(evidence) };
  await db
    .insertInto("evidence")
    .values({ bulletin_seq: seq, ...row })
    .onConflict((conflict) => conflict.column("bulletin_seq").doUpdateSet(row))
    .execute();
}

/** Ask `maySeeEvidence` before it reaches a reader. It throws if damaged, so that nobody approves without it. */
export async function loadEvidence({ db }: Tx, seq: number): Promise<(Evidence & { atMs: number }) | null> {
  const row = await db.selectFrom("evidence").selectAll().where("bulletin_seq", "=", seq).executeTakeFirst();
  if (!row) return null;
  const evidence = parseColumn<Evidence>(row.evidence, isEvidence);
  if (evidence) return { ...evidence, atMs: row.gathered_at };
  throw new BulletinError(
    "database_corrupt",
    'The stored evidence of this held call is damaged. Withdraw it, restore a backup, or repair its row in the table "evidence".',
  );
}

const PLACES = ["folder_key", "conversation_key"] as const;

/** Call it once the evidence is saved. Fresh evidence leaves the place as it is. */
export async function savePlace(
  { db }: Tx,
  seq: number,
  place: Record<(typeof PLACES)[number], string | null>,
) {
  await db.updateTable("evidence").set(place).where("bulletin_seq", "=", seq).execute();
}

const MAY_BE_REFUSED = sql<boolean>`(resolution = 'manual' or state like '%"takenBack":%' or (
  coalesce(resolution, '') != 'consensus' and exists (
    select 1 from answers where answers.bulletin_seq = seq and position in ('oppose', 'partial'))))`;

/** The other held calls in its folder or its conversation that may have been refused, latest first: `limit` of each. */
export async function findDisputedNearby(
  { db }: Tx,
  seq: number,
  { boards, sinceMs, limit }: { boards: string[]; sinceMs: number; limit: number },
): Promise<number[]> {
  const own = await db
    .selectFrom("evidence")
    .select(PLACES)
    .where("bulletin_seq", "=", seq)
    .executeTakeFirst();
  const found = new Set<number>();
  for (const place of PLACES) {
    const key = own?.[place];
    if (!key || boards.length === 0) continue;
    const rows = await db
      .selectFrom("evidence")
      .innerJoin("bulletins", "seq", "bulletin_seq")
      .select("seq")
      .where(place, "=", key)
      .where("gathered_at", ">=", sinceMs)
      .where("seq", "!=", seq)
      // Appending '' keeps the planner on the place's index.
      .where(sql<string>`board || ''`, "in", boards)
      .where(MAY_BE_REFUSED)
      .orderBy("gathered_at", "desc")
      .limit(limit)
      .execute();
    for (const row of rows) found.add(row.seq);
  }
  return [...found].toSorted((a, b) => b - a);
}
