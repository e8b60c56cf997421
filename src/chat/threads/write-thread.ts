import { clip } from "../../common/clip.ts";
import { digestOf } from "../../core/decision.ts";
import type { Lease } from "../../delivery/courier.ts";
import { loadBulletin } from "../../store/load-bulletins.ts";
import type { Store } from "../../store/store.ts";
import { summaryOf } from "../../views/summary.ts";
import { cardMessage } from "../content/card.ts";
import { failedAs } from "../connect/failure.ts";
import { startProgress, type ThreadProgress, loadThreadProgress, saveThreadProgress } from "./progress.ts";
import { oneLine } from "../format/message.ts";
import { nextParts } from "./next-parts.ts";
import { CHAT_READER } from "./past.ts";
import { BARE_TITLE, sendOrExplain } from "../connect/send-or-explain.ts";
import type { Sender, Threads } from "../connect/sender.ts";
import { split } from "../format/split.ts";

/** With an id, it stays within the shortest of the platforms' limits on a thread's name. */
const TOPIC_IN_NAME = 70;

export interface ThreadJob {
  store: Store;
  seq: number;
  platform: string;
  channel: string;
  sender: Sender;
  lease: Lease;
  /** Whether an earlier attempt failed, perhaps after the platform had acted. */
  repeated: boolean;
  onSent(): void;
}

/**
 * Brings a bulletin's thread up to date with its history. A thread that is gone, or whose channel
 * has changed in the settings, is started again from the question.
 */
export async function writeThread(job: ThreadJob): Promise<void> {
  const { store, seq, platform, channel, sender, lease, repeated } = job;
  const { threads, format } = sender;
  const { signal } = lease;
  const place = { platform, channel, flat: threads === null };
  const saved = await store.read((tx) => loadThreadProgress(tx, seq));
  const stays =
    saved?.platform === platform && saved.flat === place.flat && (saved.channel ?? channel) === channel;
  let progress = stays ? saved : startProgress(place, saved);

  async function save(change: Partial<ThreadProgress>): Promise<void> {
    // This throws if the lease was lost, which keeps a stalled worker from setting the progress back.
    await lease.saveProgress(null);
    progress = { ...progress, ...change };
    await store.write((tx) => saveThreadProgress(tx, seq, progress));
  }

  async function currentCard() {
    const stored = await store.read((tx) => loadBulletin(tx, seq));
    const whole = cardMessage(summaryOf(stored, CHAT_READER));
    const [card = whole] = split(whole, format);
    const { id, topic } = stored.bulletin;
    return {
      card,
      digest: digestOf(format.render(card)),
      name: `${clip(oneLine(topic), TOPIC_IN_NAME)} · ${id}`,
    };
  }

  async function open(threads: Threads, key: string): Promise<void> {
    const { card, digest, name } = await currentCard();
    await sendOrExplain(card, async (shown) => {
      const { step } = progress;
      // A retry finds a forum post by its name, so even the barest name must be unique.
      const plainName = shown.title === BARE_TITLE ? `${BARE_TITLE} ${key.slice(0, 8)}` : shown.title;
      const thread = await threads.open({
        channel,
        name: shown === card ? name : plainName,
        card: shown,
        key,
        signal,
        step,
        saveStep: (step) => save({ step }),
      });
      // If an earlier attempt posted the card, it may show an earlier state.
      await save({ thread, card: step === null && !repeated ? digest : "" });
    });
  }

  async function sendUnsent(keyOf: (part: string) => string): Promise<void> {
    for (;;) {
      const batch = await store.read((tx) => nextParts(tx, seq, progress, format));
      if (!batch) return;
      const { upTo, parts } = batch;
      // A flat batch grows with each new change, unless its end is fixed before its first part goes.
      if (progress.flat && !progress.sending && parts.length > 1) await save({ sending: { upTo, parts: 0 } });
      for (const [index, part] of parts.entries()) {
        if (index < (progress.sending?.parts ?? 0)) continue;
        const attempt = { key: keyOf(`${upTo}/${index}`), signal };
        const { thread } = progress;
        await sendOrExplain<unknown>(part, (message) =>
          threads && thread
            ? threads.reply(thread, message, attempt)
            : sender.send(channel, message, attempt),
        );
        job.onSent();
        if (index + 1 < parts.length) await save({ sending: { upTo, parts: index + 1 } });
      }
      await save({ through: upTo, sending: null });
    }
  }

  async function refreshCard(threads: Threads): Promise<void> {
    const { card, digest } = await currentCard();
    const { thread } = progress;
    if (!thread || progress.card === null || progress.card === digest) return;
    await sendOrExplain(card, (shown) => threads.editCard(thread, shown, signal)).catch((error: unknown) => {
      // The card only repeats the thread, so it is no failure if the card is deleted or cannot be edited.
      if (!failedAs(error, "gone", "permanent")) throw error;
    });
    await save({ card: digest });
  }

  // The salt is unique to the bulletin, even among mailrooms that share a bot.
  const { salt } = await store.read((tx) => loadBulletin(tx, seq));
  const keyOf = (part: string): string => digestOf(salt, String(progress.start), part);
  try {
    if (threads && !progress.thread) await open(threads, keyOf("card"));
    await sendUnsent(keyOf);
    if (threads) await refreshCard(threads);
  } catch (error) {
    if (failedAs(error, "gone")) await save(startProgress(place, progress));
    throw error;
  }
}
