import type { RecordedEvent } from "../../core/events.ts";
import { type Change, loadChanges } from "../../store/history.ts";
import { loadBulletin, loadRevisions } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { loadAnswerText } from "../../store/threads.ts";
import { loadTexts } from "../../views/detail.ts";
import { flatten } from "../content/flat.ts";
import { formatHeading } from "../content/phrases.ts";
import { eventMessage } from "../content/thread.ts";
import type { ThreadProgress } from "./progress.ts";
import type { Message } from "../format/message.ts";
import { detailAfter } from "./past.ts";
import { type Format, split } from "../format/split.ts";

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
export async function nextParts(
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
        detailThen: async () => detailAfter(stored, await loadTexts(tx, seq), events, events.indexOf(event)),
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
