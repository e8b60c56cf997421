import { type Quote, wholeText } from "../../account/quotes.ts";
import { roundSpan } from "../../account/record.ts";
import { describeState, describeTurnout, type Tone } from "../../account/state.ts";
import type { Paint, Style } from "../../common/terminal.ts";
import type { Detail } from "../../account/views/schemas.ts";

export const oneLine = (text: string): string => text.replace(/\s+/g, " ");

/** Someone's words, marked line by line so that none can pass for ours. */
export const quoted = (text: string, paint: Paint, indent = "  "): string =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => `${indent}${paint("dim", "│")} ${line}`)
    .join("\n");

/** An id or an option as one word of a shell's, since people paste these commands. */
export const shellWord = (word: string): string =>
  /^[\w/][\w./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const TONE_STYLES: Record<Tone, Style> = {
  good: "green",
  warn: "yellow",
  bad: "red",
  active: "cyan",
  plain: "dim",
};

/** A heading of the account's, and the words under it. */
export function renderQuote(quote: Quote, paint: Paint): string {
  const model = quote.answer?.model ? ` ${paint("dim", oneLine(quote.answer.model))}` : "";
  return `  ${paint(TONE_STYLES[quote.tone], oneLine(quote.heading))}${model}\n${quoted(wholeText(quote), paint)}`;
}

/** "in 28m", or "3d ago". */
export function relativeTime(time: string, nowMs = Date.now()): string {
  const ms = Date.parse(time) - nowMs;
  const span = roundSpan(Math.abs(ms));
  if (Number.isNaN(ms)) return time;
  return ms > 0 ? `in ${span}` : `${span} ago`;
}

export function progressLine(detail: Detail): string {
  const { id, pending, unheard } = detail;
  const causes = new Map(unheard.map(({ agentId, cause }) => [agentId, ` (${cause})`]));
  const names = pending.map((agentId) => agentId + (causes.get(agentId) ?? "")).join(", ");
  const waiting = `: ${describeTurnout(detail)}, waiting on ${names}`;
  return `${id} ${describeState(detail)}${pending.length > 0 ? waiting : ""}`;
}
