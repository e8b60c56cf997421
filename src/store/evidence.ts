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
