import { loadTexts } from "../../account/views/detail.ts";
import { summaryOf } from "../../account/views/summary.ts";
import { clip } from "../../common/clip.ts";
import type { RecordedEvent } from "../../core/events.ts";
import { digestOf } from "../../core/text-key.ts";
import type { Lease } from "../../delivery/courier.ts";
import { loadAnswerText } from "../../store/chat-messages.ts";
import { type Change, loadChanges } from "../../store/history.ts";
import { loadBulletin, loadRevisions } from "../../store/load-bulletins.ts";
import type { Store, Tx } from "../../store/store.ts";
import { failedAs } from "../connect/failure.ts";
import { BARE_TITLE, sendOrExplain } from "../connect/send-or-explain.ts";
import type { Sender, Threads } from "../connect/sender.ts";
import { cardMessage, formatHeading } from "../content/card.ts";
import { eventMessage, flatten } from "../content/thread.ts";
import { type Message, oneLine } from "../format/message.ts";
import { type Format, split } from "../format/split.ts";
import { CHAT_READER, detailAfter } from "./past.ts";
import { loadThreadProgress, saveThreadProgress, startProgress, type ThreadProgress } from "./progress.ts";

/** Bounds the text that is in memory at once, when a flat channel catches up. */
const MOST_CHANGES = 100;

export interface Batch {
  upTo: number;
  parts: Message[];
}

const canWait = (event: RecordedEvent): boolean =>
  event.type === "deadline_moved" ||
  (event.type === "answered" && (event.vote.position === "align" || event.vote.position === "abstain"));

/** A thread sends one change at a time. A flat channel batches them, and holds back mere agreement until other news. */
function choose(unsent: Change[], progress: ThreadProgress, roundGoesOn: boolean): Change[] {
  const { sending, flat } = progress;
  if (sending) return unsent.filter(({ id }) => id <= sending.upTo);
  if (!flat) return unsent.slice(0, 1);
  return roundGoesOn && unsent.every(({ events }) => events.every(canWait))
    ? []
    : unsent.slice(0, MOST_CHANGES);
}

/** What the thread is to say next. For one `progress.sending` it always gives the same parts. */
async function nextParts(
  tx: Tx,
  seq: number,
  progress: ThreadProgress,
  format: Format,
): Promise<Batch | null> {
  const stored = await loadBulletin(tx, seq);
  const { bulletin } = stored;
  const history = await loadChanges(tx, seq);
  const unsent = history.filter(({ id }) => id > progress.through);
  const chosen = choose(unsent, progress, bulletin.waitingOn === "subscribers");
  const last = chosen.at(-1);
  if (!last) return null;

  const events = history.flatMap((change) => change.events);
  const revision = async (number: number) => (await loadRevisions(tx, seq))[number - 1];
  const messages: Message[] = [];
  for (const { actor, events: happened } of chosen) {
    for (const event of happened) {
      const message = await eventMessage(event, actor, {
        bulletin,
        revision,
        answer: (key) => loadAnswerText(tx, seq, key),
        detailThen: async () =>
          detailAfter(stored, await loadTexts(tx, stored), events, events.indexOf(event)),
      });
      if (message) messages.push(message);
    }
  }
  if (!progress.flat) return { upTo: last.id, parts: messages.flatMap((message) => split(message, format)) };

  const amended = history
    .flatMap((change) => (change.id <= last.id ? change.events : []))
    .findLast((event) => event.type === "amended");
  const topic = (await revision(amended?.revision ?? 1))?.topic ?? bulletin.topic;
  return { upTo: last.id, parts: flatten(formatHeading({ id: bulletin.id, topic }), messages, format) };
}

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
