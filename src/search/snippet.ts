import { matchesTerm } from "./unfinished.ts";
import type { Phrase, Query } from "./query.ts";
import { symbolsIn, type Token, wordsIn } from "./terms.ts";

/** Plain text, with no markup of ours in it: a surface highlights the ranges in its own way. */
export interface Snippet {
  text: string;
  /** Start and end of each match in `text`, in UTF-16 code units, in order and apart. */
  highlights: [number, number][];
}

interface Match {
  phrase: Phrase;
  start: number;
  end: number;
}

const SNIPPET_LENGTH = 200;
const LEAD_IN = 50;
/** A text may repeat a word 50,000 times, and choosing a window compares matches pairwise. */
const MAX_MATCHES_PER_PHRASE = 20;

function matchesOf(tokens: Token[], phrase: Phrase): Match[] {
  const matches: Match[] = [];
  for (const [at, first] of tokens.entries()) {
    const last = tokens[at + phrase.length - 1];
    if (!last || matches.length === MAX_MATCHES_PER_PHRASE) break;
    if (phrase.every((term, offset) => matchesTerm(tokens[at + offset]?.term ?? "", term))) {
      matches.push({ phrase, start: first.start, end: last.end });
    }
  }
  return matches;
}

/** The earliest match that has the most of the query's other phrases close behind it. */
function anchorOf(matches: Match[]): Match | undefined {
  const variety = matches.map(({ start }) => {
    const near = matches.filter(
      (other) => other.start >= start && other.end <= start + SNIPPET_LENGTH - LEAD_IN,
    );
    return new Set(near.map(({ phrase }) => phrase)).size;
  });
  return matches[variety.indexOf(Math.max(...variety))];
}

const splitsPair = (text: string, at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;

function windowAround(text: string, anchor: { start: number; end: number }): [number, number] {
  let from = Math.max(0, Math.min(anchor.start - LEAD_IN, text.length - SNIPPET_LENGTH));
  let to = Math.min(text.length, Math.max(from + SNIPPET_LENGTH, anchor.start + 1));
  if (from > 0) from += text.slice(from, anchor.start).indexOf(" ") + 1;
  const lastSpace = text.lastIndexOf(" ", to);
  if (to < text.length && lastSpace >= Math.max(anchor.end, to - LEAD_IN)) to = lastSpace;
  return [from - Number(splitsPair(text, from)), to + Number(splitsPair(text, to))];
}

/** One line of `source` around its best match, or its beginning if nothing matches. */
export function snippetOf(source: string, query: Query): Snippet {
  const text = source.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ").trim();
  const hasWords = query.whole.length > 0;
  const tokens = [...(hasWords ? wordsIn(text) : symbolsIn(text))];
  const phrases = query.clauses.flatMap(({ phrase, completions = [] }) => [
    phrase,
    ...completions.map((term) => [term]),
  ]);
  const matches = (hasWords ? [query.whole, ...phrases] : phrases)
    .flatMap((phrase) => matchesOf(tokens, phrase))
    .toSorted((a, b) => a.start - b.start);

  const [from, to] = windowAround(text, anchorOf(matches) ?? { start: 0, end: 0 });
  const opening = from > 0 ? "…" : "";
  const place = (at: number): number => Math.min(Math.max(at, from), to) - from + opening.length;
  const highlights: Snippet["highlights"] = [];
  for (const match of matches.filter(({ start, end }) => start < to && end > from)) {
    const previous = highlights.at(-1);
    if (previous && place(match.start) <= previous[1]) previous[1] = Math.max(previous[1], place(match.end));
    else highlights.push([place(match.start), place(match.end)]);
  }
  return { text: `${opening}${text.slice(from, to)}${to < text.length ? "…" : ""}`, highlights };
}
