import { parseJson } from "../../common/parse-json.ts";

// These read JSON whose shape is another maker's to change. What is missing, or of another type, is undefined.

export const valueAt = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce<unknown>(
    (inner, key) => (inner instanceof Object ? Reflect.get(inner, key) : undefined),
    value,
  );

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = valueAt(value, ...keys);
  return typeof found === "string" ? found : undefined;
}

export function numberAt(value: unknown, ...keys: string[]): number | undefined {
  const found = valueAt(value, ...keys);
  return typeof found === "number" && found >= 0 ? found : undefined;
}

export function entriesAt(value: unknown, ...keys: string[]): [string, unknown][] {
  const found = valueAt(value, ...keys);
  return found instanceof Object ? Object.entries(found) : [];
}

export const sumAt = (values: unknown[], ...keys: string[]): number =>
  values.reduce<number>((sum, value) => sum + (numberAt(value, ...keys) ?? 0), 0);

/** The events of one type, among JSON lines. */
export function readEvents(lines: string): (type: string) => unknown[] {
  const events = lines.split("\n").map(parseJson);
  return (type) => events.filter((event) => textAt(event, "type") === type);
}

/** The most that a command may print, or a webhook reply with. */
export const MAX_OUTPUT_BYTES = 1024 * 1024;
const CITED_LENGTH = 500;

/** Keeps both ends, since some programs give the cause first and some last. Mask secrets beforehand. */
export function shorten(text: string, length: number, gap = " … "): string {
  if (text.length <= length) return text;
  const half = Math.floor((length - gap.length) / 2);
  return `${text.slice(0, half)}${gap}${text.slice(-half)}`.toWellFormed();
}

/**
 * An excerpt for a failure's reason, unless it may hold an answer. The reason goes into the next prompt,
 * and the same answer would then be taken for a quotation of it.
 */
export function citeOutput(lead: string, masked: string): string {
  const excerpt = shorten(masked, CITED_LENGTH);
  return excerpt === "" || /position\W{0,9}:/i.test(masked) ? "" : lead + JSON.stringify(excerpt);
}
