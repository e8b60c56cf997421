import { positionTone } from "../../account/quotes.ts";
import { describeState, labelState, type Tone } from "../../account/state.ts";
import type { Paint, Style } from "../terminal.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/policy.ts";
import type { Detail, Summary } from "../../views/schemas.ts";

export const oneLine = (text: string): string => text.replace(/\s+/g, " ");

/** Someone's words, marked line by line so that none can pass for ours. */
export const quoted = (text: string, paint: Paint, indent = "  "): string =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => `${indent}${paint("dim", "│")} ${line}`)
    .join("\n");

export const TONE_STYLES: Record<Tone, Style> = {
  good: "green",
  warn: "yellow",
  bad: "red",
  active: "cyan",
  plain: "dim",
};

export const paintPosition = (position: string | null, paint: Paint): string =>
  paint(TONE_STYLES[positionTone(position)], oneLine(position ?? "comment"));

export const stateStyle = (summary: Summary): Style => TONE_STYLES[labelState(summary).tone];

/** "in 28m", or "3d ago". */
export function relativeTime(time: string, nowMs = Date.now()): string {
  const ms = Date.parse(time) - nowMs;
  const units = [
    [DAY_MS, "d"],
    [HOUR_MS, "h"],
    [MINUTE_MS, "m"],
  ] as const;
  const [unitMs, unit] = units.find(([length]) => Math.abs(ms) >= 2 * length) ?? [1000, "s"];
  const span = `${Math.round(Math.abs(ms) / unitMs)}${unit}`;
  if (Number.isNaN(ms)) return time;
  return ms > 0 ? `in ${span}` : `${span} ago`;
}

export function progressLine(detail: Detail): string {
  const { id, subscribers, pending, unheard } = detail;
  const causes = new Map(unheard.map(({ agentId, cause }) => [agentId, ` (${cause})`]));
  const names = pending.map((agentId) => agentId + (causes.get(agentId) ?? "")).join(", ");
  const waiting = `: ${subscribers.length - pending.length} of ${subscribers.length} answered, waiting on ${names}`;
  return `${id} ${describeState(detail)}${pending.length > 0 ? waiting : ""}`;
}
