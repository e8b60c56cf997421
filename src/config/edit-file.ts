import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import JSON5 from "json5";
import { messageOf } from "../common/errors.ts";
import { COMMA, foldName } from "./groups.ts";
import { invalidSettings, TOKEN } from "./read-file.ts";

/** The byte order mark that `readText` leaves out, if the file has one. */
export const readBom = (file: string): string =>
  existsSync(file) && readFileSync(file, "utf8").startsWith("\ufeff") ? "\ufeff" : "";

/** Keeps a link and the file's mode, and never leaves half a file. */
export function replaceFile(file: string, text: string): void {
  let draft: string | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (!existsSync(file)) return writeFileSync(file, text, { mode: 0o600 });
    const target = realpathSync(file);
    accessSync(target, constants.W_OK);
    draft = `${target}.${process.pid}.tmp`;
    writeFileSync(draft, text, { mode: statSync(target).mode });
    renameSync(draft, target);
  } catch (error) {
    if (draft) rmSync(draft, { force: true });
    throw invalidSettings(
      file,
      `it cannot be written (${messageOf(error)}). Check its owner and permissions.`,
    );
  }
}

/** Where a value lies in a JSON5 text. */
interface Span {
  start: number;
  end: number;
  /** In an object or a list: the end of the last token before its closing bracket. */
  lastEnd: number;
  /** An object's values, by folded key. */
  members: Map<string, Span>;
}

/** The text must be valid. jsonc-parser cannot do this, since JSON5 has bare keys and single quotes. */
function locate(text: string): Span {
  const tokens = [...text.matchAll(new RegExp(`${TOKEN.source}|[[\\],]`, "g"))].filter(
    ([token]) => !token.startsWith("/"),
  );
  let at = 0;
  const endOfLast = (): number => (tokens[at - 1]?.index ?? 0) + (tokens[at - 1]?.[0].length ?? 0);
  function readValue(): Span {
    const { 0: first = "", index: start = 0 } = tokens[at++] ?? {};
    const members = new Map<string, Span>();
    let lastEnd = endOfLast();
    if (first !== "{" && first !== "[") return { start, end: lastEnd, lastEnd, members };
    for (let token = tokens[at]?.[0]; token && token !== "}" && token !== "]"; token = tokens[at]?.[0]) {
      if (token === ",") at++;
      else if (first === "[") readValue();
      else {
        at += 2;
        members.set(foldName(Object.keys(JSON5.parse(`{${token}:0}`)).join()), readValue());
      }
      lastEnd = endOfLast();
    }
    at++;
    return { start, end: endOfLast(), lastEnd, members };
  }
  return readValue();
}

/** As JSON on one line, so that a file which was plain JSON stays so. */
const format = (value: unknown): string => JSON.stringify(value, null, 1).replace(/\n */g, " ");

/** Adds an item at the end of an object or a list, after any comments, and in the layout that it has. */
function append(text: string, { start, end, lastEnd }: Span, item: string): string {
  const [isEmpty, hasComma] = [lastEnd === start + 1, text[lastEnd - 1] === ","];
  const tail = text.slice(lastEnd, end - 1);
  const closing = /\r?\n[ \t]*$/.exec(tail)?.[0];
  const step = /^[ \t]+(?=\S)/m.exec(text.slice(text.indexOf("{")))?.[0] ?? "  ";
  const kept = closing ? tail.slice(0, -closing.length) : tail.trimEnd();
  const added = `${closing ? closing + step : isEmpty ? "" : " "}${item}${hasComma ? "," : ""}`;
  const comma = isEmpty || hasComma ? "" : ",";
  return text.slice(0, lastEnd) + comma + kept + added + text.slice(lastEnd + kept.length);
}

/**
 * Puts `value` at `path` in a valid JSON5 text, and leaves the rest as it was typed. A list that is there gains the
 * items of `value`, and so does one that was typed as a text with commas.
 */
export function addToJson5(text: string, path: readonly string[], value: object): string {
  const nest = (keys: readonly string[]): object =>
    keys.reduceRight((inner, key) => ({ [key]: inner }), value);
  let span = locate(text);
  const replace = (whole: object): string => text.slice(0, span.start) + format(whole) + text.slice(span.end);
  for (const [depth, key] of path.entries()) {
    // Null or blank text stands for a key that is unset.
    if (text[span.start] !== "{") return replace(nest(path.slice(depth)));
    const member = span.members.get(foldName(key));
    if (!member) return append(text, span, `${JSON.stringify(key)}: ${format(nest(path.slice(depth + 1)))}`);
    span = member;
  }
  if (!Array.isArray(value)) return replace(value);
  if (text[span.start] === "[") return append(text, span, value.map(format).join(", "));
  const typed: unknown = JSON5.parse(text.slice(span.start, span.end));
  const names = String(typed ?? "").split(COMMA);
  return replace([...names.flatMap((name) => name.trim() || []), ...value]);
}
