import { BulletinError } from "../../common/errors.ts";
import type { Flag } from "../../board/arguments/flags.ts";

export interface Words {
  /** All that belongs to no flag, as typed. */
  rest: string;
  args: Record<string, string | string[] | true>;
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

export function readWords(typed: string, flags: Flag[]): Words {
  let left = typed.trim();
  const take = (length: number): string => {
    const taken = left.slice(0, length);
    left = left.slice(length);
    return taken;
  };

  function flagAhead(): (Flag & { length: number }) | null {
    const [all = "", dash, name = ""] = FLAG.exec(left) ?? [];
    const found = flags.find(({ flag }) => flag === name.toLowerCase());
    if (found) return { ...found, length: all.length };
    // A mistyped --with-conditions must not slip into a reason, whatever the phone made of its dashes.
    if (!dash) return null;
    const known = flags.map(({ flag }) => `--${flag}`).join(", ") || "none";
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

  /** Text runs to the next flag, so that a phone needs no quotes. */
  function takeValue({ flag, input }: Flag): string {
    if (left === "" || flagAhead()) throw refuse(`--${flag} needs a value after it.`);
    const single = (input === "word" || input === "duration") && (QUOTED.exec(left) ?? WORD.exec(left));
    return unquote((single ? take(single[0].length) : takeText()).trim());
  }

  const words: Words = { rest: takeText(), args: {} };
  for (let next = flagAhead(); next; next = flagAhead()) {
    const { name, flag, input, length } = next;
    const earlier = words.args[name];
    if (earlier !== undefined && input !== "items") throw refuse(`--${flag} is given twice. Give it once.`);
    if (take(length).endsWith("=") && input === "switch") throw refuse(`--${flag} takes no value.`);
    if (input === "switch") words.args[name] = true;
    else if (input !== "items") words.args[name] = takeValue(next);
    else words.args[name] = [...(Array.isArray(earlier) ? earlier : []), takeValue(next)];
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
