import { buildDecisionRecord } from "../../reports/record.ts";
import { latestChangeId } from "../../store/history.ts";
import { loadBulletin, type Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { writeOutcome } from "../../text/outcome.ts";
import { detailOf, loadTexts } from "../../views/detail.ts";
import { readSilences } from "../../views/unheard.ts";
import type { Context } from "../board.ts";
import type { FullBulletin } from "../operations/results.ts";

export async function readFullStored(tx: Tx, stored: Stored, { caller }: Context): Promise<FullBulletin> {
  const texts = await loadTexts(tx, stored.seq);
  const detail = detailOf(stored, texts, caller.actor, await readSilences(tx, stored));
  return {
    ...detail,
    outcome: writeOutcome(detail),
    record: buildDecisionRecord(stored, texts, detail, caller.actor),
    version: await latestChangeId(tx, stored.seq),
  };
}

export const readFull = async (tx: Tx, seq: number, context: Context): Promise<FullBulletin> =>
  readFullStored(tx, await loadBulletin(tx, seq), context);
