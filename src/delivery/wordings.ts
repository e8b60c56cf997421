import { optionsOf } from "../core/bulletin.ts";
import { loadAttachedTexts } from "../store/attachments.ts";
import { loadBulletin, loadRevisions } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";

/** Every text of every revision. A prompt leaves most of them out, and an agent can still look them up. */
export async function readWordings(tx: Tx, seq: number): Promise<string[]> {
  const { bulletin } = await loadBulletin(tx, seq);
  const wordings = (await loadRevisions(tx, seq)).flatMap(({ topic, body, note, revision }) => [
    topic,
    body,
    note ?? "",
    ...optionsOf(bulletin, revision),
  ]);
  return [...wordings, ...(await loadAttachedTexts(tx, seq))];
}
