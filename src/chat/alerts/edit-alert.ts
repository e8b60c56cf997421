import type { Settings } from "../../config/settings.ts";
import { type Change, loadChanges } from "../../store/history.ts";
import { saveShownAlert } from "../../store/chat-messages.ts";
import { failedAs } from "../connect/failure.ts";
import { endedAlertMessages, isStillWaiting, linkBlocks } from "../content/alerts.ts";
import { describeEnding } from "../../account/entries.ts";
import { line, type Message } from "../format/message.ts";
import { type Format, split } from "../format/split.ts";
import { type AlertJob, splitWithButtons } from "./send-alert.ts";
import { listShownAlerts, readSeen, sendPart, type ShownAlert } from "./shown.ts";
import { threadUrl, writeWaitingAlert } from "./write-alert.ts";

function listChangesSince({ alert }: ShownAlert, changes: Change[]): Change[] {
  const raised = JSON.stringify(alert.event);
  const at = changes.findIndex(({ events }) => events.some((event) => JSON.stringify(event) === raised));
  return changes.slice(at + 1);
}

/** The fullest version that needs no new message, since that would ring for something already decided. */
function fitInto(count: number, versions: Message[], format: Format): Message[] {
  const splits = versions.map((version) => split(version, format));
  return splits.find(({ length }) => length <= count) ?? splits.at(-1)?.slice(0, count) ?? [];
}

/** Shows `parts` in the alert's messages. If it has grown, further messages are sent. */
async function rewrite(job: AlertJob, seq: number, shown: ShownAlert, parts: Message[]): Promise<void> {
  const { sender, lease, store } = job;
  const { channel, messageIds } = shown;
  const spare = { title: parts[0]?.title ?? "", blocks: [line("This part is no longer needed.")] };
  const text = { incomplete: false };
  for (let index = 0; index < Math.max(parts.length, messageIds.length); index++) {
    const id = messageIds[index];
    await sendPart(text, parts[index] ?? spare, async (part) => {
      if (id !== undefined) return sender.edit?.(channel, id, part, lease.signal);
      const sent = await sender.send(channel, part, { key: `${shown.key}/${index}`, signal: lease.signal });
      if (sent !== null) messageIds.push(sent);
      await store.write((tx) => saveShownAlert(tx, seq, shown.key, JSON.stringify(shown)));
    }).catch((error: unknown) => {
      // Whoever deleted the message did not want it back.
      if (!failedAs(error, "gone")) throw error;
    });
  }
}

/** Brings a bulletin's alerts up to date. It shows the present state, so a repeat does no harm. */
export async function editAlerts(
  job: AlertJob,
  settings: Settings,
  seq: number,
  withButtons: boolean,
): Promise<void> {
  const { store, sender } = job;
  const { alerts, seen, changes, url } = await store.read(async (tx) => ({
    alerts: await listShownAlerts(tx, seq),
    seen: await readSeen(tx, seq),
    changes: await loadChanges(tx, seq),
    url: await threadUrl(tx, seq),
  }));
  const linked = (message: Message): Message => ({
    ...message,
    blocks: [...message.blocks, ...linkBlocks(url)],
  });

  async function edit(shown: ShownAlert): Promise<void> {
    const save = (value: ShownAlert | null) =>
      store.write((tx) => saveShownAlert(tx, seq, shown.key, value && JSON.stringify(value)));
    if (shown.platform !== settings.platform || !sender.edit) return save(null);
    const ending =
      describeEnding(listChangesSince(shown, changes), seen.detail) ??
      (!isStillWaiting(shown.alert, seen.detail) && "It has moved on");
    if (ending) {
      const versions = endedAlertMessages(ending, seen.detail).map(linked);
      await rewrite(job, seq, shown, fitInto(shown.messageIds.length, versions, sender.format));
      await save(null);
    } else {
      const message = writeWaitingAlert(settings, shown.alert, seen, withButtons);
      await rewrite(job, seq, shown, splitWithButtons(linked(message), sender.format));
      await save({ ...shown, buttons: message.buttons ?? [] });
    }
  }

  // One alert in a channel that is now out of reach must not hold up a later one.
  const failures: unknown[] = [];
  for (const shown of alerts) await edit(shown).catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}
