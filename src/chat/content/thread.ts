import { giveAccount } from "../../account/account.ts";
import { type Sources, writeEntry } from "../../account/entries.ts";
import { clip } from "../../common/clip.ts";
import type { Actor } from "../../core/bulletin.ts";
import type { RecordedEvent } from "../../core/events.ts";
import { label, line, type Message, oneLine } from "../format/message.ts";
import { type Format, split } from "../format/split.ts";
import { formatTime, ICONS } from "./card.ts";
import { outcomeMessage, quoteBlocks, settlingCommands } from "./outcome.ts";

const HEADING_LIMIT = 340;

/** Where there are no threads: every part starts with `heading`, and short messages share one part. */
export function flatten(heading: string, messages: Message[], format: Format): Message[] {
  const title = clip(oneLine(heading), HEADING_LIMIT);
  const headed = (message: Message): Message => ({
    title,
    blocks: [label(message.title), ...message.blocks],
  });
  const parts: Message[] = [];
  for (const message of messages) {
    for (const piece of split(message, { ...format, render: (part) => format.render(headed(part)) })) {
      const { blocks } = headed(piece);
      const last = parts.at(-1);
      const joined = last && { title, blocks: [...last.blocks, line(""), ...blocks] };
      if (joined && format.render(joined).length <= format.limit) parts[parts.length - 1] = joined;
      else parts.push({ title, blocks });
    }
  }
  return parts;
}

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
