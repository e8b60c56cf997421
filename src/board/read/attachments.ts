import { loadAttachments } from "../../store/attachments.ts";
import type { Tx } from "../../store/store.ts";
import type { FullBulletin } from "../operations/results.ts";

/** With the text of its present attachments. */
export const withAttachedText = async (tx: Tx, seq: number, full: FullBulletin): Promise<FullBulletin> => ({
  ...full,
  attachments: await loadAttachments(tx, seq, full.attachments),
});

/** With the text of every revision's attachments, in its record. */
export async function withRecordedText(tx: Tx, seq: number, full: FullBulletin): Promise<FullBulletin> {
  const revisions: FullBulletin["record"]["revisions"] = [];
  for (const each of full.record.revisions)
    revisions.push({ ...each, attachments: await loadAttachments(tx, seq, each.attachments) });
  return { ...full, record: { ...full.record, revisions } };
}
