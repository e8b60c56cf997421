import type { Tx } from "../../store/store.ts";
import { findLastImportedChange, findThreads, loadThread, saveThread } from "../../store/chat-messages.ts";
import type { Thread } from "../connect/sender.ts";

/** How far a bulletin's thread has got. It is saved after every call, so a crash repeats one message at most. */
export interface ThreadProgress {
  platform: string;
  /** As the settings named it. Null for an imported thread, whose channel is not known. */
  channel: string | null;
  /** Whether it is written as flat messages, with no thread. */
  flat: boolean;
  /** Counts fresh starts, so that a new thread's messages are not taken for repeats. */
  start: number;
  step: string | null;
  thread: Thread | null;
  /** A digest of the card as it is shown. Null where it cannot be edited. */
  card: string | null;
  /** The last change that has been sent whole.  */
  through: number;
  /** The changes now being sent, and how many of their parts have gone. */
  sending: { upTo: number; parts: number } | null;
}

export const startProgress = (
  place: Pick<ThreadProgress, "platform" | "channel" | "flat">,
  earlier: ThreadProgress | null,
): ThreadProgress => ({
  platform: place.platform,
  channel: place.channel,
  flat: place.flat,
  start: (earlier?.start ?? 0) + 1,
  step: null,
  thread: null,
  card: null,
  through: 0,
  sending: null,
});

export async function loadThreadProgress(tx: Tx, seq: number): Promise<ThreadProgress | null> {
  const row = await loadThread(tx, seq);
  if (!row) return null;
  const { platform, channel, thread_id: id } = row;
  const saved = JSON.parse(row.state) as Partial<ThreadProgress> | null;
  const progress = { ...startProgress({ platform, channel, flat: false }, null), ...saved };
  if (progress.thread || id === "") return progress;
  // An import records only the thread's id.
  return {
    ...progress,
    thread: { channel: "", id, cardId: id, url: null },
    through: await findLastImportedChange(tx, seq),
  };
}

export async function saveThreadProgress(tx: Tx, seq: number, progress: ThreadProgress): Promise<void> {
  const { platform, channel, ...state } = progress;
  const row = { platform, channel, thread_id: progress.thread?.id ?? "", state: JSON.stringify(state) };
  await saveThread(tx, seq, row);
}

/** The bulletins whose thread has this id. Only Discord's ids are unique across channels. */
export async function findByThread(
  tx: Tx,
  platform: string,
  threadId: string,
): Promise<{ id: string; channel: string }[]> {
  const rows = await findThreads(tx, platform, threadId);
  return rows.map(({ id, state }) => ({
    id,
    channel: (JSON.parse(state) as Partial<ThreadProgress> | null)?.thread?.channel ?? "",
  }));
}
