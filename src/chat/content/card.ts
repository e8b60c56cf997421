import { capitalize, listNames } from "../../account/phrases.ts";
import { positionTone } from "../../account/quotes.ts";
import {
  describeTurnout,
  joinFacts,
  labelState,
  listFacts,
  type Tone,
  waitEndsAt,
} from "../../account/state.ts";
import type { Summary } from "../../account/views/schemas.ts";
import { line, type Message } from "../format/message.ts";

export const ICONS: Record<Tone, string> = { good: "✅", warn: "🟡", bad: "⛔", active: "⏳", plain: "⚪" };

const BEFORE_TOPIC = " · ";

export const formatHeading = ({ id, topic }: Pick<Summary, "id" | "topic">): string =>
  id + BEFORE_TOPIC + topic;

/** A title without the topic that `formatHeading` put in it, if there is one. */
export const dropTopic = (title: string): string => title.split(BEFORE_TOPIC)[0] ?? title;

/** "25 Dec, 21:30 UTC". */
export function formatTime(time: number | string): string {
  const [, day, month, , clock = ""] = new Date(time).toUTCString().split(" ");
  return `${Number(day)} ${month}, ${clock.slice(0, 5)} UTC`;
}

export const stateIcon = (summary: Summary): string =>
  summary.escalation ? "🚨" : ICONS[labelState(summary).tone];

/** "✅ 2 align · ⛔ 1 oppose". Empty before the first answer. Aligns on options may differ, so they get no tick. */
const tallyLine = ({ tally, options }: Summary): string =>
  Object.entries(tally ?? {})
    .filter(([, count]) => count > 0)
    .map(([position, count]) =>
      position === "align" && options.length > 0
        ? `${count} chose an option`
        : `${ICONS[positionTone(position)]} ${count} ${position}`,
    )
    .join(" · ");

export function stateLine(summary: Summary): string {
  const due = waitEndsAt(summary);
  return `${stateIcon(summary)} ${capitalize(labelState(summary).label)}${due ? `, until ${formatTime(due)}` : ""}`;
}

/** A thread's first message. It has no long text, so the channel reads as a list of bulletins. */
export function cardMessage(summary: Summary): Message {
  const { pending } = summary;
  return {
    title: formatHeading(summary),
    blocks: [
      line(stateLine(summary)),
      line([describeTurnout(summary), tallyLine(summary)].filter(Boolean).join(" · ")),
      line(pending.length > 0 ? `Waiting for ${listNames(pending)}` : ""),
      line(joinFacts(listFacts(summary))),
    ],
  };
}
