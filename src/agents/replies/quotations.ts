import type { Scanned } from "./scan-json.ts";

/** Enough to tell two texts apart, and it bounds the cost of a search. */
const COMPARED_LENGTH = 200;

/** What is left of JSON whatever its spacing, quotes, letter case and depth of escaping. */
const flatten = (text: string): string =>
  text
    .replace(/\\+(?:u([\da-fA-F]{4})|[nrtbf])?/g, (_, code: string | undefined) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : "",
    )
    .replaceAll("{", ",")
    .replace(/[^\p{L}\p{N},:]+/gu, "")
    .toUpperCase();

/**
 * Gives a test of whether entries all stand in `shown`, in any order. It searches the text and parses
 * none of it, so a poster cannot hide an object from it in broken JSON.
 */
export function createQuotationTest(shown: string): (entries: Scanned["entries"]) => boolean {
  const flat = flatten(shown);
  return (entries) =>
    entries.every(({ key, text, isString }) => {
      // From a backslash on, the two sides could be unescaped differently.
      const [start] = text.slice(0, COMPARED_LENGTH).split("\\");
      return flat.includes(flatten(`,${key}:${isString ? start : start?.split(/[{[]/)[0]}`));
    });
}
