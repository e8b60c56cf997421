import { stem } from "porter2";
import { normalize } from "../core/normalize.ts";

/**
 * A term holds only lower-case ASCII letters, digits and characters beyond ASCII, so it means
 * nothing to FTS5's query language or to `LIKE`, and a space can separate terms.
 */
export type Term = string;

/** A term and the place in the text that it came from. */
export interface Token {
  term: Term;
  start: number;
  end: number;
}

/** Long enough for a SHA-256 in hex; PostgreSQL refuses index keys of a few thousand bytes. */
const MAX_TERM_LENGTH = 64;

// Words in these scripts have no reliable edges, so each character is a term and a word is a phrase.
const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"];
const UNSPACED = String.raw`[[\p{L}\p{Nl}]&&[${UNSPACED_SCRIPTS.map((name) => `\\p{scx=${name}}`).join("")}]]`;
const LETTER = String.raw`[[\p{L}\p{N}]--${UNSPACED}]`;
// Accents, soft hyphens and joiners belong to the word that they stand in.
const INNER = String.raw`[${LETTER}\p{M}\u00ad\u200c\u200d]`;

const DOTTED_NUMBER = String.raw`[vV]?\d+(?:\.\d+)+`;
const SUFFIX = String.raw`(?:[+＋]{2}|[#＃]|['’][sS])(?!${LETTER})`;
// These two take as long to build as a short command takes to run, so they wait for their first use.
let builtWord: RegExp | undefined;
let builtUnspaced: RegExp | undefined;
const wordPattern = (): RegExp =>
  (builtWord ??= new RegExp(
    [
      DOTTED_NUMBER,
      `${LETTER}${INNER}*(?:${SUFFIX})?`,
      String.raw`${UNSPACED}[\p{M}\uff9e\uff9f\u1160-\u11ff]*`,
      String.raw`\p{Extended_Pictographic}`,
    ].join("|"),
    "gv",
  ));
const unspacedPattern = (): RegExp => (builtUnspaced ??= new RegExp(`^${UNSPACED}`, "v"));
const SYMBOL = /[\p{P}\p{S}]/gu;

// Latin, Greek and Cyrillic accents, and Hebrew and Arabic vowel points. Other marks spell words.
const IGNORED = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\p{Default_Ignorable_Code_Point}\s]/gu;
const WITHOUT_ACCENT: Record<string, string> = {
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ħ: "h",
  ß: "ss",
  ς: "σ",
};

const toFullWidth = (text: string): string =>
  text.replace(/[!-/:-@[-`{-~]/g, (symbol) => String.fromCharCode(symbol.charCodeAt(0) + 0xfee0));

function fold(text: string): string {
  const plain = normalize(text, "NFKD")
    .replace(IGNORED, "")
    .toUpperCase()
    .toLowerCase()
    .replace(/[æœøłđħßς]/g, (letter) => WITHOUT_ACCENT[letter] ?? letter);
  return normalize(plain, "NFC");
}

/** A word of letters as a term would begin, before any stemming. */
export const foldWord = (word: string): string =>
  toFullWidth(fold(word).slice(0, MAX_TERM_LENGTH).toWellFormed());

function termOf(word: string): Term {
  // Most words are plain ASCII, and folding is several times the cost of everything else here.
  if (/^[A-Za-z]{1,64}$/.test(word)) return stem(word.toLowerCase());
  const folded = fold(word)
    .replace(/['’]s$/, "")
    .replace(/^v(?=\d+\.)/, "")
    .slice(0, MAX_TERM_LENGTH)
    .replace(/\p{Surrogate}/u, "");
  return /^[a-z]+$/.test(folded) ? stem(folded) : toFullWidth(folded);
}

const symbolTermOf = (symbol: string): Term => toFullWidth(symbol.replace(/[“”„]/, '"').replace(/[‘’]/, "'"));

function* scan(text: string, pattern: RegExp, toTerm: (match: string) => Term): Generator<Token> {
  for (const { 0: match, index } of text.matchAll(pattern)) {
    const term = toTerm(match);
    if (term !== "") yield { term, start: index, end: index + match.length };
  }
}

/** Words, in order. Punctuation only separates them, except in `C++`, `C#` and `1.2.3`. */
export const wordsIn = (text: string): Iterable<Token> => scan(text, wordPattern(), termOf);

/** Punctuation and signs, one by one, for the query that holds nothing else. */
export const symbolsIn = (text: string): Iterable<Token> => scan(text, SYMBOL, symbolTermOf);

export const termsOf = (text: string): Term[] =>
  (text.match(wordPattern()) ?? []).map(termOf).filter(Boolean);

/** For a fixed list. It spares every command's start the 7 ms that the first use of `wordPattern` takes. */
export function termSetOf(words: string): Pick<ReadonlySet<Term>, "has"> {
  // Built on first use, since stemming would slow the start of every command.
  let terms: Set<Term> | undefined;
  return { has: (term) => (terms ??= new Set(words.trim().split(/\s+/).map(termOf))).has(term) };
}

export const symbolsOf = (text: string): Term[] => [
  ...new Set(Array.from(new Set(text.match(SYMBOL)), symbolTermOf)),
];

// Thai is the first of these scripts, and the comparison spares most terms the pattern.
export const isUnspaced = (term: Term): boolean => term >= "\u0e00" && unspacedPattern().test(term);
