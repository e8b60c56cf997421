import { BulletinError } from "../../common/errors.ts";

/** `text` runs to the next flag, so that a phone needs no quotes. `texts` may be given more than once. */
export type FlagKind = "switch" | "word" | "text" | "texts";

export interface Words {
  /** All that belongs to no flag, as typed. */
  rest: string;
  flags: Record<string, string | string[] | true>;
}

// Phones turn `--` into a dash and straight quotes into curly ones.
const FLAG = /^(--|[—–])([a-z][a-z-]*)(?:=|\s+|$)/i;
const QUOTED = /^(?:["“„«]([^"“”«»]*)["”“»]|['‘]([^]*?)['’])(?=\s|$)/;
const WORD = /^\s*\S+\s*/;

const refuse = (message: string): BulletinError => new BulletinError("invalid_argument", message);

/** Without the quotes, if they hold the whole text. */
export function unquote(text: string): string {
  const [all, double, single] = QUOTED.exec(text) ?? [];
  return all === text ? (double ?? single ?? text) : text;
}

export function readWords(typed: string, kinds: Readonly<Record<string, FlagKind>>): Words {
  let left = typed.trim();
  const take = (length: number): string => {
    const taken = left.slice(0, length);
    left = left.slice(length);
    return taken;
  };

  function flagAhead(): { name: string; kind: FlagKind; length: number } | null {
    const [all = "", dash, name = ""] = FLAG.exec(left) ?? [];
    const key = name.toLowerCase();
    const kind = Object.hasOwn(kinds, key) ? kinds[key] : undefined;
    if (kind) return { name: key, kind, length: all.length };
    // A mistyped --with-conditions must not slip into a reason, whatever the phone made of its dashes.
    if (!dash) return null;
    const known =
      Object.keys(kinds)
        .map((each) => `--${each}`)
        .join(", ") || "none";
    throw refuse(
      `--${name} is not a flag here (flags: ${known}). If it is part of a text, put that text in quotes.`,
    );
  }

  function takeText(): string {
    let text = "";
    while (left !== "" && !flagAhead()) {
      text += take((QUOTED.exec(left) ?? WORD.exec(left))?.[0].length ?? left.length);
      text += take(left.length - left.trimStart().length);
    }
    return text;
  }

  function takeValue(name: string, kind: FlagKind): string {
    if (left === "" || flagAhead()) throw refuse(`--${name} needs a value after it.`);
    const single = kind === "word" && (QUOTED.exec(left) ?? WORD.exec(left));
    return unquote((single ? take(single[0].length) : takeText()).trim());
  }

  const words: Words = { rest: takeText(), flags: {} };
  for (let flag = flagAhead(); flag; flag = flagAhead()) {
    const { name, kind, length } = flag;
    const earlier = words.flags[name];
    if (earlier !== undefined && kind !== "texts") throw refuse(`--${name} is given twice. Give it once.`);
    if (take(length).endsWith("=") && kind === "switch") throw refuse(`--${name} takes no value.`);
    if (kind === "switch") words.flags[name] = true;
    else if (kind !== "texts") words.flags[name] = takeValue(name, kind);
    else words.flags[name] = [...(Array.isArray(earlier) ? earlier : []), takeValue(name, kind)];
    left = left.trimStart();
    words.rest += takeText();
  }
  return { ...words, rest: words.rest.trim() };
}

/** The first word or quoted text, and what follows it. */
export function firstWord(text: string): [word: string, rest: string] {
  const trimmed = text.trim();
  const [word = ""] = QUOTED.exec(trimmed) ?? WORD.exec(trimmed) ?? [];
  return [unquote(word.trim()), trimmed.slice(word.length).trim()];
}
