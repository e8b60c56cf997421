import { positionTone } from "../../account/quotes.ts";
import { labelState, type Tone } from "../../account/state.ts";
import type { Summary } from "../../account/views/schemas.ts";

export const ICONS: Record<Tone, string> = { good: "✅", warn: "🟡", bad: "⛔", active: "⏳", plain: "⚪" };

export const formatHeading = ({ id, topic }: Pick<Summary, "id" | "topic">): string => `${id} · ${topic}`;

/** "25 Dec, 21:30 UTC". */
export function formatTime(time: number | string): string {
  const [, day, month, , clock = ""] = new Date(time).toUTCString().split(" ");
  return `${Number(day)} ${month}, ${clock.slice(0, 5)} UTC`;
}

export const stateIcon = (summary: Summary): string =>
  summary.escalation ? "🚨" : ICONS[labelState(summary).tone];

/** "✅ 2 align · ⛔ 1 oppose". Empty before the first answer. */
export const tallyLine = ({ tally }: Summary): string =>
  Object.entries(tally ?? {})
    .filter(([, count]) => count > 0)
    .map(([position, count]) => `${ICONS[positionTone(position)]} ${count} ${position}`)
    .join(" · ");
