import { readDetail } from "../../account/views/detail.ts";
import { isRecord } from "../../config/read-file.ts";
import { latestChangeId } from "../../store/history.ts";
import { loadBulletin } from "../../store/load-bulletins.ts";
import { parseColumn } from "../../store/shapes.ts";
import { loadShownAlerts } from "../../store/chat-messages.ts";
import type { Tx } from "../../store/store.ts";
import type { Seen } from "../buttons/offer.ts";
import { sendOrExplain } from "../connect/send-or-explain.ts";
import type { Alert } from "../content/alerts.ts";
import { type Button, type Message, withoutApprovals } from "../format/message.ts";
import { CHAT_READER } from "../threads/past.ts";

/**
 * Sends one part of an alert, and notes in `alert` if the platform refused some of its text.
 * The parts after that lose their buttons and the commands that approve, since nobody should rule on text unseen.
 */
export function sendPart<Sent>(
  alert: { incomplete: boolean },
  part: Message,
  send: (message: Message) => Promise<Sent>,
): Promise<Sent> {
  return sendOrExplain(part, (version) => {
    alert.incomplete ||= version !== part;
    return send(
      alert.incomplete ? { title: version.title, blocks: withoutApprovals(version.blocks) } : version,
    );
  });
}

/** An alert that asks for a decision, as it stands in the channel. */
export interface ShownAlert {
  /** Of the delivery that sent it. */
  key: string;
  platform: string;
  channel: string;
  /** One for each part. */
  messageIds: string[];
  alert: Alert;
  buttons: Button[];
}

export async function readSeen(tx: Tx, seq: number): Promise<Seen> {
  // The version is read first, so that it is never newer than the text.
  const version = await latestChangeId(tx, seq);
  return { seq, version, detail: await readDetail(tx, await loadBulletin(tx, seq), CHAT_READER) };
}

/** One bulletin's, or with null everyone's. */
export const listShownAlerts = async (tx: Tx, seq: number | null): Promise<ShownAlert[]> =>
  (await loadShownAlerts(tx, seq)).flatMap((saved) => parseColumn<ShownAlert>(saved, isRecord) ?? []);
