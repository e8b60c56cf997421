import { type Term, foldWord, termsOf } from "./terms.ts";

// Any word of a query may be unfinished, so it also finds the words that it begins.

/** No term holds ASCII punctuation, so this can mark a term as a prefix. */
const OPEN_END = "*";
/** A shorter prefix begins too many words to say anything. */
const MIN_PREFIX_LENGTH = 3;
/** Endings that the stemmer removes. */
const ENDINGS = `
  ability able al alism ality alize ally ance ancy ant ate ately ating ation ational ative ator ement ence ency ent
  ently ful fully fulness ibility ible ical ically icate ication icity ing ingly ion ional ionally ism ity ive ively
  iveness ivity ization ize izer izing ment ness ous ously ousness`
  .trim()
  .split(/\s+/);

/** The letters that a prefix stands for; undefined for a whole term. */
export const readPrefix = (term: Term): string | undefined =>
  term.endsWith(OPEN_END) ? term.slice(0, -OPEN_END.length) : undefined;

export function matchesTerm(held: Term, wanted: Term): boolean {
  const prefix = readPrefix(wanted);
  return prefix === undefined ? held === wanted : held.startsWith(prefix);
}

/** By its term, the prefix for each word of letters alone. Numbers, `node.js` and `plan?` are taken as finished. */
export function findPrefixes(text: string): Map<Term, Term> {
  const prefixes = new Map<Term, Term>();
  for (const word of text.split(/[\s,;]/).filter((each) => /^[\p{L}\p{M}]+$/u.test(each))) {
    const [term, ...more] = termsOf(word);
    const letters = foldWord(word);
    if (term && more.length === 0 && letters.length >= MIN_PREFIX_LENGTH)
      prefixes.set(term, letters + OPEN_END);
  }
  return prefixes;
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
