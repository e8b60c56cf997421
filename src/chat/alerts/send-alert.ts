import type { Lease } from "../../delivery/courier.ts";
import { makeLaneDue } from "../../store/outbox/lanes.ts";
import type { Delivery } from "../../store/outbox/delivery.ts";
import type { Store, Tx } from "../../store/store.ts";
import { linkBlocks } from "../content/alerts.ts";
import { ChatError, failedAs } from "../connect/failure.ts";
import { loadThreadProgress } from "../threads/progress.ts";
import { type Alert, threadUrl } from "./write-alert.ts";
import type { Message } from "../format/message.ts";
import { sendOrExplain } from "../connect/send-or-explain.ts";
import type { Sender } from "../connect/sender.ts";
import { split } from "../format/split.ts";

/** How long an alert waits for its thread's link. It is short, so that a failing thread cannot delay alerts. */
const LINK_PATIENCE_MS = 3000;
const LINK_POLL_MS = 250;

interface Progress {
  linkAskedAtMs?: number;
  /** Kept once a message of several parts is under way, since the bulletin may change between them. */
  message?: Message;
  sent?: number;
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

export async function sendAlert(job: AlertJob, { target, message: current }: Alert): Promise<void> {
  const { sender, delivery, lease } = job;
  let progress = (delivery.progress ?? {}) as Progress;
  const keep = (change: Progress): Promise<void> =>
    lease.saveProgress((progress = { ...progress, ...change }));

  const seq = delivery.bulletinSeq;
  const url = seq !== null && sender.threads ? await awaitLink(job, seq, progress) : null;
  const message = progress.message ?? current;
  // The link goes last, so that earlier parts stay the same if it appears between two attempts.
  const parts = split({ ...message, blocks: [...message.blocks, ...linkBlocks(url)] }, sender.format);
  if (parts.length > 1 && !progress.message) await keep({ message });
  try {
    for (const [index, part] of parts.entries()) {
      if (index < (progress.sent ?? 0)) continue;
      const attempt = { key: `${delivery.key}/${index}`, signal: lease.signal };
      await sendOrExplain(part, (message) => sender.send(target.channel, message, attempt));
      job.onSent();
      if (index + 1 < parts.length) await keep({ sent: index + 1 });
    }
  } catch (error) {
    // A resent dead letter may go to another channel, which must get all of it.
    if (failedAs(error, "permanent")) await lease.saveProgress(null);
    // Chat itself may be down. When it is back, the thread gets another chance to open first.
    else if (failedAs(error, "retry")) await keep({ linkAskedAtMs: undefined });
    throw error;
  }
}
