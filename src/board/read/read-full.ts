import { writeOutcome } from "../../account/outcome.ts";
import { detailOf, loadTexts } from "../../account/views/detail.ts";
import { readSilences } from "../../account/views/unheard.ts";
import { buildDecisionRecord } from "../../reports/record.ts";
import { loadAttachments } from "../../store/attachments.ts";
import { latestChangeId } from "../../store/history.ts";
import { loadBulletin, type Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { type Context, readerOf } from "../board.ts";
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

export async function readFullStored(tx: Tx, stored: Stored, { caller }: Context): Promise<FullBulletin> {
  const texts = await loadTexts(tx, stored);
  const detail = detailOf(stored, texts, readerOf(caller), await readSilences(tx, stored));
  return {
    ...detail,
    outcome: writeOutcome(detail),
    record: buildDecisionRecord(stored, texts, detail, readerOf(caller)),
    version: await latestChangeId(tx, stored.seq),
  };
}

export const readFull = async (tx: Tx, seq: number, context: Context): Promise<FullBulletin> =>
  readFullStored(tx, await loadBulletin(tx, seq), context);
