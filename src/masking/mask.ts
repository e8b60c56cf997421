import { createHmac } from "node:crypto";
import { isRecord } from "../config/read-file.ts";
import { matchSecrets } from "../config/redact.ts";
import { findMasks, TAG_LENGTH, writeMask } from "../core/masks.ts";
import { type Found, listVariables, type Variables } from "./literals.ts";
import { findPasswords } from "./passwords.ts";
import { findTokens } from "./tokens.ts";

export interface Masking {
  /** The values that are known to be secrets. */
  known: readonly string[];
  /** The key of the masks' tags, which no reader has. It is asked for only if a secret is found. */
  loadKey(): Promise<string>;
}

/** A digest that tells texts apart, and with which nobody who lacks the key can test a guess. */
export const digestWithKey = (key: string, data: string | Uint8Array): string =>
  createHmac("sha256", key).update(data).digest("hex");

/** A short value, such as `postgres`, is a word elsewhere. The rules find it where it stands as a password. */
const isDistinctive = (secret: string): boolean => secret.length >= 6 && !/^[a-z]{1,10}$/.test(secret);

/** The secrets in a text, in order, with those that overlap joined. What is masked already stays as it is. */
async function findSecrets(
  text: string,
  file: string,
  known: RegExp | null,
  variables: () => Variables,
): Promise<Found[]> {
  const spanOf = ({ 0: value, index }: RegExpExecArray) => ({ start: index, end: index + value.length });
  // Of those that start together, the first names the kind.
  const all = [
    ...(await findTokens(text)),
    ...findPasswords(text, file, variables),
    ...Array.from(known ? text.matchAll(known) : [], (match) => ({ ...spanOf(match), kind: "credential" })),
  ].toSorted((a, b) => a.start - b.start);
  const masks = Array.from(findMasks(text), spanOf);
  const joined: Found[] = [];
  let next = 0;
  for (const found of all) {
    while ((masks[next]?.end ?? Infinity) <= found.start) next += 1;
    if ((masks[next]?.start ?? Infinity) < found.end) continue;
    const last = joined.at(-1);
    if (last && found.start < last.end) last.end = Math.max(last.end, found.end);
    else joined.push(found);
  }
  return joined;
}

function listTexts(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(listTexts) : [];
}

/** The members of an object that name the file whose text it holds. */
const FILE_NAMES = ["name", "path", "file_path"];
const LONGEST_LEAD = 100;

async function maskOnce(
  value: unknown,
  known: RegExp | null,
  maskFor: (kind: string, secret: string) => Promise<string>,
): Promise<unknown> {
  // Of the whole value, since a tool's call can set a variable in one argument and run it in another.
  let listed: Variables | undefined;
  const variables = (): Variables => (listed ??= listVariables(listTexts(value).join("\n")));

  /** A string is read between `lead` and `tail`, which say what its place in the value says of it. */
  async function maskText(text: string, file: string, lead = "", tail = ""): Promise<string> {
    let masked = "";
    let at = 0;
    for (const found of await findSecrets(lead + text + tail, file, known, variables)) {
      const start = Math.max(found.start - lead.length, 0);
      const end = Math.min(found.end - lead.length, text.length);
      if (end <= start) continue;
      masked += text.slice(at, start) + (await maskFor(found.kind, text.slice(start, end)));
      at = end;
    }
    return masked + text.slice(at);
  }

  async function maskAny(each: unknown, file: string, lead = "", tail = ""): Promise<unknown> {
    if (typeof each === "string") {
      const alone = await maskText(each, file);
      return lead && alone === each && !each.includes("\n") ? maskText(each, file, lead, tail) : alone;
    }
    if (Array.isArray(each)) {
      // A list may be a command's words, in which the program and the option before a word say what it is.
      const word = (at: number): string =>
        typeof each[at] === "string" ? each[at].slice(-LONGEST_LEAD) : "";
      const items: unknown[] = [];
      for (const [at, item] of each.entries())
        items.push(await maskAny(item, file, at > 1 ? `${word(0)} ${word(at - 1)} ` : `${word(at - 1)} `));
      return items;
    }
    if (!isRecord(each)) return each;
    const named = FILE_NAMES.map((name) => each[name]).find((name) => typeof name === "string") ?? file;
    const entries: [string, unknown][] = [];
    for (const [name, member] of Object.entries(each)) {
      const masked = await maskAny(member, named.slice(-LONGEST_LEAD), `${name.slice(-LONGEST_LEAD)}="`, '"');
      entries.push([await maskText(name, ""), masked]);
    }
    return Object.fromEntries(entries);
  }

  return maskAny(value, "");
}

/** One mask can bare the edge of a secret that touches it. The limit keeps a hostile text's cost linear. */
const MOST_PASSES = 6;

/** Masks the secrets in a text, or in every text of a JSON value. With none to mask, it gives `value` itself. */
export async function mask<Value>(value: Value, { known, loadKey }: Masking): Promise<Value> {
  const pattern = matchSecrets(known.filter(isDistinctive));
  let key: string | undefined;
  let masked = value;
  for (let pass = 0; pass < MOST_PASSES; pass += 1) {
    let changed = false;
    const next = await maskOnce(masked, pattern, async (kind, secret) => {
      changed = true;
      key ??= await loadKey();
      return writeMask(kind, digestWithKey(key, secret).slice(0, TAG_LENGTH));
    });
    if (!changed) break;
    masked = next as Value;
  }
  return masked;
}
