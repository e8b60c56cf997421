import { giveAccount } from "../../account/account.ts";
import { type Sources, writeEntry } from "../../account/entries.ts";
import type { Actor } from "../../core/bulletin.ts";
import type { RecordedEvent } from "../../core/events.ts";
import { line, type Message } from "../format/message.ts";
import { settlingCommands } from "./commands.ts";
import { outcomeMessage, quoteBlocks } from "./outcome.ts";
import { formatTime, ICONS } from "./phrases.ts";

/** The answers stand in full just above, so an outcome in the thread needs only to recall them. */
const OUTCOME_ROOM = 2400;

/** The other events take the icon of their tone. */
const EVENT_ICONS: Partial<Record<RecordedEvent["type"], string>> = {
  posted: "📋",
  amended: "✏️",
  critique_opened: "🔎",
  contested: "💬",
  round_reopened: "🔁",
  subscribed: "👥",
  unsubscribed: "👥",
};

/** Null for an event that the thread has no use for. */
export async function eventMessage(
  event: RecordedEvent,
  actor: Actor | null,
  sources: Sources,
): Promise<Message | null> {
  if (event.type === "poster_asked" || event.type === "escalated" || event.type === "closed") {
    const then = await sources.detailThen();
    const { title, blocks } = outcomeMessage(then, giveAccount(then), OUTCOME_ROOM);
    return { title, blocks: [...blocks, ...(event.type === "escalated" ? settlingCommands(then) : [])] };
  }
  const entry = await writeEntry(event, actor, sources);
  if (!entry) return null;
  const { title, tone, quotes, remarks, dueMs } = entry;
  return {
    title: `${EVENT_ICONS[event.type] ?? ICONS[tone]} ${title}`,
    blocks: [
      ...quotes.flatMap(quoteBlocks),
      ...remarks.map(line),
      ...(dueMs === undefined ? [] : [line(`Answers are due by ${formatTime(dueMs)}.`)]),
    ],
  };
}
