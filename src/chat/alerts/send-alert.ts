import type { Lease } from "../../delivery/courier.ts";
import { latestChangeId } from "../../store/history.ts";
import type { Delivery } from "../../store/outbox/delivery.ts";
import { makeLaneDue } from "../../store/outbox/lanes.ts";
import { enqueueAlertEdit, saveShownAlert } from "../../store/chat-messages.ts";
import type { Store, Tx } from "../../store/store.ts";
import { ChatError, failedAs } from "../connect/failure.ts";
import type { Sender } from "../connect/sender.ts";
import { linkBlocks } from "../content/alerts.ts";
import type { Message } from "../format/message.ts";
import { type Format, split } from "../format/split.ts";
import { loadThreadProgress } from "../threads/progress.ts";
import { sendPart, type ShownAlert } from "./shown.ts";
import { type Alert, threadUrl } from "./write-alert.ts";

/** How long an alert waits for its thread's link. It is short, so that a failing thread cannot delay alerts. */
const LINK_PATIENCE_MS = 3000;
const LINK_POLL_MS = 250;

interface Progress {
  linkAskedAtMs?: number;
  /** Kept once a message of several parts is under way, since the bulletin may change between them. */
  message?: Message;
  sent?: number;
  messageIds?: string[];
  /** Whether an attempt may have left buttons or commands in the channel. */
  asked?: boolean;
  /** Whether the platform refused some text of a part that has been sent. */
  incomplete?: boolean;
}

/** Whether the thread is yet to be opened. If so, it is tried now, however long its backoff has grown. */
async function hastenThread(tx: Tx, seq: number): Promise<boolean> {
  if ((await loadThreadProgress(tx, seq))?.thread) return false;
  return makeLaneDue(tx, `thread/${seq}`);
}

export interface AlertJob {
  store: Store;
  sender: Sender;
  delivery: Delivery;
  lease: Lease;
  onSent(): void;
}

/** Gives the thread's address, or asks for a short wait while the thread is being opened. */
async function awaitLink(
  { store, lease }: AlertJob,
  seq: number,
  progress: Progress,
): Promise<string | null> {
  const { posted, nowMs } = await store.read(async (tx) => ({
    posted: await loadThreadProgress(tx, seq),
    nowMs: tx.nowMs,
  }));
  if (posted?.thread) return posted.thread.url;
  if (progress.linkAskedAtMs === undefined) {
    if (!(await store.write((tx) => hastenThread(tx, seq)))) return store.read((tx) => threadUrl(tx, seq));
    await lease.saveProgress({ ...progress, linkAskedAtMs: nowMs });
  } else if (Math.abs(nowMs - progress.linkAskedAtMs) >= LINK_PATIENCE_MS) return null;
  throw new ChatError({ kind: "wait", afterMs: LINK_POLL_MS });
}

/** The buttons go under the last part, below all that should be read first. */
export function splitWithButtons(message: Message, format: Format): Message[] {
  const parts = split(message, format);
  return parts.map((part, index) =>
    index === parts.length - 1 ? { ...part, buttons: message.buttons } : part,
  );
}

/** Records where the alert is. It is edited at once if what was sent may be out of date already. */
async function remember(
  { store, delivery }: AlertJob,
  shown: ShownAlert,
  version: number | null,
): Promise<void> {
  const seq = delivery.bulletinSeq;
  if (seq === null) return;
  await store.write(async (tx) => {
    await tx.lock("history");
    await saveShownAlert(tx, seq, shown.key, JSON.stringify(shown));
    if (version !== (await latestChangeId(tx, seq))) await enqueueAlertEdit(tx, seq);
  });
}

export async function sendAlert(job: AlertJob, { target, message: current, asking }: Alert): Promise<void> {
  const { sender, delivery, lease } = job;
  let progress = (delivery.progress ?? {}) as Progress;
  const keep = (change: Progress): Promise<void> =>
    lease.saveProgress((progress = { ...progress, ...change }));

  const seq = delivery.bulletinSeq;
  const url = seq !== null && sender.threads ? await awaitLink(job, seq, progress) : null;
  const message = progress.message ?? current;
  // The link goes last, so that earlier parts stay the same if it appears between two attempts.
  const parts = splitWithButtons(
    { ...message, blocks: [...message.blocks, ...linkBlocks(url)] },
    sender.format,
  );
  // Discord answers a repeat with the earlier attempt's message, whose text may be older.
  const isRepeat = progress.asked === true;
  if (asking?.waiting && sender.edit && !isRepeat) await keep({ asked: true });
  const messageIds = [...(progress.messageIds ?? [])];
  const text = { incomplete: progress.incomplete ?? false };
  if (parts.length > 1 && !progress.message) await keep({ message });
  try {
    for (const [index, part] of parts.entries()) {
      if (index < (progress.sent ?? 0)) continue;
      const attempt = { key: `${delivery.key}/${index}`, signal: lease.signal };
      const id = await sendPart(text, part, (message) => sender.send(target.channel, message, attempt));
      if (id !== null) messageIds.push(id);
      job.onSent();
      if (index + 1 < parts.length) await keep({ sent: index + 1, messageIds, ...text });
    }
  } catch (error) {
    // A resent dead letter may go to another channel, which must get all of it.
    if (failedAs(error, "permanent")) await lease.saveProgress(null);
    // Chat itself may be down. When it is back, the thread gets another chance to open first.
    else if (failedAs(error, "retry")) await keep({ linkAskedAtMs: undefined });
    throw error;
  }
  if (!asking || !progress.asked) return;
  const { platform, alert, version } = asking;
  const shown = {
    key: delivery.key,
    platform,
    channel: target.channel,
    messageIds,
    alert,
    buttons: message.buttons ?? [],
  };
  await remember(job, shown, isRepeat ? null : version);
}
