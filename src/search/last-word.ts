import { type Term, foldWord, termsOf } from "./terms.ts";

// The last word of a query may be unfinished, so it also finds the words that it begins.

/** No term holds ASCII punctuation, so this can mark a term as a prefix. */
const OPEN_END = "*";
/** A shorter prefix begins too many words to say anything. */
const MIN_PREFIX_LENGTH = 3;
/** Endings that the stemmer removes. */
const ENDINGS = ["ation", "ion", "ing", "ment", "ity", "ence", "ance", "ive", "able", "ize", "ness"];

/** The letters that a prefix stands for; undefined for a whole term. */
export const readPrefix = (term: Term): string | undefined =>
  term.endsWith(OPEN_END) ? term.slice(0, -OPEN_END.length) : undefined;

export function matchesTerm(held: Term, wanted: Term): boolean {
  const prefix = readPrefix(wanted);
  return prefix === undefined ? held === wanted : held.startsWith(prefix);
}

/** Null unless the text ends in a word of letters alone. Numbers, `node.js` and `plan?` are taken as finished. */
export function findLastWord(text: string): { term: Term; prefix: Term } | null {
  const word =
    text
      .trimEnd()
      .split(/[\s,;]/)
      .at(-1) ?? "";
  const [term, ...more] = termsOf(word);
  if (!term || more.length > 0 || !/^[\p{L}\p{M}]+$/u.test(word)) return null;
  const letters = foldWord(word);
  return letters.length < MIN_PREFIX_LENGTH ? null : { term, prefix: letters + OPEN_END };
}

/** `migration` is indexed as `migrat`, which `migratio` does not begin. These are the stems that it may be heading for. */
export function guessStems(prefix: Term): Term[] {
  const letters = readPrefix(prefix) ?? prefix;
  const words = ENDINGS.flatMap((ending) =>
    Array.from(ending.slice(1), (_, at) => at + 1)
      .filter((typed) => letters.endsWith(ending.slice(0, typed)))
      .map((typed) => letters + ending.slice(typed)),
  );
  return [...new Set(termsOf(words.join(" ")))].filter((stem) => !stem.startsWith(letters));
}
