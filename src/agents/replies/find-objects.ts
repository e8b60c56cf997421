import { parseJson } from "../../common/parse-json.ts";
import { scanJson, type Scanned } from "./scan-json.ts";

/** Enough to tell two texts apart, and it bounds the cost of a search. */
const COMPARED_LENGTH = 200;
const COMPARED_KEYS = 8;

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
    entries.slice(0, COMPARED_KEYS).every(({ key, text, isString }) => {
      // From a backslash on, the two sides could be unescaped differently.
      const [start] = text.slice(0, COMPARED_LENGTH).split("\\");
      return flat.includes(flatten(`,${key}:${isString ? start : start?.split(/[{[]/)[0]}`));
    });
}

/** How many times JSON may have been wrapped as text in other JSON. Each wrapping costs one more pass. */
const MAX_WRAPPINGS = 4;
const THINKING = /^(?:thinking|thoughts?|reasoning(?:_?content)?)$/i;

const textAt = ({ entries }: Scanned, name: string): string | undefined =>
  entries.find(({ key }) => key === name)?.text;

export const isValidJson = ({ source }: Scanned): boolean => parseJson(source) !== undefined;

/** The envelope in which a model's command line gives its final text. */
const isFinalResult = (node: Scanned): boolean =>
  node.alone &&
  textAt(node, "type") === "result" &&
  textAt(node, "is_error") !== "true" &&
  (textAt(node, "subtype") ?? "success") === "success" &&
  node.entries.filter(({ key }) => key === "result").length === 1 &&
  isValidJson(node);

/** Every object in `output`, in order, also within other JSON and its strings, but not within one that `isWhole`. */
export function findObjects(output: string, isWhole: (node: Scanned) => boolean): Scanned[] {
  const found: Scanned[] = [];
  const left = scanJson(output)
    .map((node) => ({ node, wrappings: 0 }))
    .toReversed();
  for (let next = left.pop(); next; next = left.pop()) {
    const { node, wrappings } = next;
    found.push(node);
    if (isWhole(node)) continue;
    const inner = node.children.map(({ key, child }) => ({ key, node: child, wrappings }));
    const isFinal = isFinalResult(node);
    for (const { key, text, isString } of wrappings < MAX_WRAPPINGS ? node.entries : []) {
      for (const child of isString ? scanJson(text) : []) {
        child.alone &&= isFinal && key === "result";
        inner.push({ key, node: child, wrappings: wrappings + 1 });
      }
    }
    const thinks = THINKING.test(textAt(node, "type") ?? "");
    for (const each of inner.toReversed()) {
      if (thinks || THINKING.test(each.key)) each.node.draft = "yes";
      else if (node.draft !== "no" && each.node.draft !== "yes") each.node.draft = node.draft;
      left.push(each);
    }
  }
  return found;
}

/** Why nothing could be taken from an output. `attempted` tells a reply that went wrong from one never meant as one. */
export interface Unread {
  fault: string;
  attempted: boolean;
}
