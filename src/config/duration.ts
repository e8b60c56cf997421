import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/policy.ts";

const MAX_DURATION_MS = 3650 * DAY_MS;

export const DURATION_RULE =
  "a number of minutes, or text such as 90s, 45m, 2h or 7d, above zero and up to 3650d";

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^ms$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, MINUTE_MS],
  [/^(h|hrs?|hours?)$/, HOUR_MS],
  [/^(d|days?)$/, DAY_MS],
  [/^(w|weeks?)$/, 7 * DAY_MS],
];

const PART = /(\d*\.?\d+) *([a-z]+) */g;

function textToMs(text: string): number {
  if (text.length > 40) return NaN;
  if (/^\d*\.?\d+$/.test(text)) return Number(text) * MINUTE_MS;
  if (text.replace(PART, "") !== "") return NaN;
  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(PART)) {
    total += Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? NaN);
  }
  return total;
}

/** Milliseconds for a number of minutes or for text such as `2h` or `1h 30m`; null for anything else. */
export function parseDuration(value: unknown): number | null {
  if (typeof value !== "number" && typeof value !== "string") return null;
  const ms = Math.round(typeof value === "number" ? value * MINUTE_MS : textToMs(value.trim().toLowerCase()));
  return ms > 0 && ms <= MAX_DURATION_MS ? ms : null;
}
