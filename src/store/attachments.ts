import { BulletinError } from "../common/errors.ts";
import { type Attachment, digestOf } from "../core/text-key.ts";
import type { Tx } from "./store.ts";

/** A text is stored once for a bulletin, however many revisions keep it. */
export async function insertAttachments({ db }: Tx, seq: number, attachments: Attachment[]): Promise<void> {
  if (attachments.length === 0) return;
  await db
    .insertInto("attachments")
    .values(attachments.map(({ text }) => ({ bulletin_seq: seq, digest: digestOf(text), text })))
    .onConflict((conflict) => conflict.columns(["bulletin_seq", "digest"]).doNothing())
    .execute();
}

/** Of every revision. */
export async function loadAttachedTexts({ db }: Tx, seq: number): Promise<string[]> {
  const rows = await db.selectFrom("attachments").select("text").where("bulletin_seq", "=", seq).execute();
  return rows.map(({ text }) => text);
}

/** Adds its text to each. It throws for one that is missing or altered, so that nobody approves what was not posted. */
export async function loadAttachments<Label extends { name: string; digest: string }>(
  { db }: Tx,
  seq: number,
  labels: Label[],
): Promise<(Label & Attachment)[]> {
  if (labels.length === 0) return [];
  const rows = await db
    .selectFrom("attachments")
    .select("text")
    .where("bulletin_seq", "=", seq)
    .where(
      "digest",
      "in",
      labels.map(({ digest }) => digest),
    )
    .execute();
  const texts = new Map(rows.map(({ text }) => [digestOf(text), text]));
  return labels.map((label) => {
    const text = texts.get(label.digest);
    if (text !== undefined) return { ...label, text };
    throw new BulletinError(
      "database_corrupt",
      `The stored text of the attachment ${JSON.stringify(label.name)} is damaged. ` +
        `Restore a backup, or repair its row in the table "attachments".`,
    );
  });
}
