import { findPrefixes } from "./unfinished.ts";
import { STOP_TERMS } from "./stop-words.ts";
import { isUnspaced, symbolsOf, type Term, termsOf, wordsIn } from "./terms.ts";

/** Terms that must stand side by side, in this order. Most phrases are one term. */
export type Phrase = readonly Term[];

export interface Clause {
  phrase: Phrase;
  /** It was in quotes, so even a partial match must hold it. */
  quoted: boolean;
  /** Terms or prefixes that satisfy it too, and count for less. */
  completions?: Term[];
}

export interface Query {
  clauses: Clause[];
  /** Every word as typed, stop words included: a text that holds this is an exact match. */
  whole: Phrase;
}

/** Each clause costs a look-up. Past this, the longest ones speak for the rest. */
const MAX_CLAUSES = 16;
/** A dictionary may split a word this short, which would then match its letters anywhere. */
const MAX_UNSPLIT_LENGTH = 3;

const QUOTED = /["“„]([^"“”„]*)["”“]/;

function splitUnspaced(run: string): Phrase[] {
  const terms = termsOf(run);
  if (terms.length <= MAX_UNSPLIT_LENGTH) return [terms];
  const words = new Intl.Segmenter("und", { granularity: "word" }).segment(run);
  return Array.from(words, ({ segment }) => termsOf(segment));
}

/** `node.js` and `CI/CD` are one phrase each; `redis,kafka` and a Chinese sentence are several. */
function phrasesOf(text: string): Phrase[] {
  const runs: { start: number; end: number; unspaced: boolean }[] = [];
  for (const { term, start, end } of wordsIn(text)) {
    const unspaced = isUnspaced(term);
    const last = runs.at(-1);
    const joins = last?.unspaced === unspaced && !/[\s,;，、。]/.test(text.slice(last.end, start));
    if (joins) last.end = end;
    else runs.push({ start, end, unspaced });
  }
  return runs.flatMap(({ start, end, unspaced }) => {
    const run = text.slice(start, end);
    return unspaced ? splitUnspaced(run) : [termsOf(run)];
  });
}

const saysLittle = ({ phrase, quoted }: Clause): boolean =>
  !quoted && phrase.length === 1 && phrase.every((term) => STOP_TERMS.has(term));

function strongest(clauses: Clause[]): Clause[] {
  const ranked = clauses.toSorted(
    (a, b) => Number(b.quoted) - Number(a.quoted) || b.phrase.join("").length - a.phrase.join("").length,
  );
  const distinct = ranked.filter(
    (clause, at) => at === ranked.findIndex((other) => other.phrase.join() === clause.phrase.join()),
  );
  return distinct.slice(0, MAX_CLAUSES);
}

function withOpenEnds(clauses: Clause[], text: string): Clause[] {
  const prefixes = findPrefixes(text);
  return clauses.map((clause) => {
    const term = clause.phrase.join(" ");
    const prefix = prefixes.get(term);
    return prefix && !clause.quoted && !STOP_TERMS.has(term) && !isUnspaced(term)
      ? { ...clause, completions: [prefix] }
      : clause;
  });
}

/** Any text is a query. A pair of double quotes is its only syntax. */
export function parseQuery(text: string): Query {
  const clauses = text
    .split(QUOTED)
    .flatMap((part, at): Clause[] =>
      at % 2 === 1
        ? [{ phrase: termsOf(part), quoted: true }]
        : phrasesOf(part).map((phrase) => ({ phrase, quoted: false })),
    )
    .filter(({ phrase }) => phrase.length > 0);

  if (clauses.length === 0) {
    const symbols = symbolsOf(QUOTED.exec(text)?.[1]?.trim() || text);
    return { clauses: strongest(symbols.map((symbol) => ({ phrase: [symbol], quoted: true }))), whole: [] };
  }
  const telling = clauses.filter((clause) => !saysLittle(clause));
  return {
    clauses: withOpenEnds(strongest(telling.length > 0 ? telling : clauses), text),
    whole: termsOf(text),
  };
}
