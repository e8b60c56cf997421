import type { Boards } from "../store/find-bulletins.ts";
import { mergeNewest } from "../store/list-bulletins.ts";
import { type Damaged, loadReadable, type Stored } from "../store/load-bulletins.ts";
import type { Store } from "../store/store.ts";
import { catchUpIndex } from "./indexer.ts";
import { guessStems } from "./unfinished.ts";
import { findNamed } from "./named.ts";
import { NEWEST, newestHolding } from "./look-up.ts";
import { loadPassageTexts } from "./passage-texts.ts";
import { asWholeTopic, inTopic } from "./passage.ts";
import { type Clause, parseQuery, type Phrase, type Query } from "./query.ts";
import { rank, type Ranked } from "./rank.ts";
import type { PassageKind } from "../store/search-tables.ts";
import type { Scope } from "./scope.ts";
import { type Snippet, snippetOf } from "./snippet.ts";
import { asOneRead, type Step, stepsOn } from "./steps.ts";

/** It names no author, since the text may be under an alias. */
export interface Match extends Snippet {
  in: PassageKind;
}

export interface Found {
  hits: { stored: Stored; match: Match }[];
  /** Matches that cannot be read. */
  damaged: Damaged[];
  next: Place | undefined;
  /** No bulletin holds every word, so these hold most of them. */
  partial: boolean;
}

/** Matches are ranked this many at a time, newest first, so that the cost does not grow with the board. */
const WINDOW = 200;
/** How many matches of each closer kind join the first window, however old they are. */
const PROMOTED = 50;

interface Search {
  step: Step;
  query: Query;
  scope: Scope;
  /** Bulletins whose id is the query. They come first. */
  named: number[];
}

/** One that was found by its id has no best passage. */
type Result = Pick<Ranked, "seq"> & Partial<Ranked>;

/** A place in the results: a window, by the key that it ends before, and how much of it has been given. */
interface Place {
  before: number;
  skip: number;
}

async function findHolders(
  { step, scope }: Search,
  clause: Clause,
  limit: number,
  before: number,
): Promise<number[]> {
  const lists: number[][] = [];
  for (const phrase of [clause.phrase, ...(clause.completions ?? []).map((term) => [term])])
    lists.push(await newestHolding(step, [phrase], scope, limit, before));
  return mergeNewest(lists, limit);
}

async function holdersOfEach(search: Search, before: number): Promise<number[][]> {
  const lists: number[][] = [];
  for (const clause of search.query.clauses) lists.push(await findHolders(search, clause, WINDOW, before));
  return lists;
}

/** Guesses at how a word ends only if nothing holds it as typed, so that `taxi` does not find `tax`. */
async function withGuessedEnding(search: Search): Promise<Search> {
  const clauses: Clause[] = [];
  for (const clause of search.query.clauses) {
    const stems = clause.completions?.flatMap(guessStems) ?? [];
    const isLost = stems.length > 0 && (await findHolders(search, clause, 1, NEWEST)).length === 0;
    clauses.push(isLost ? { ...clause, completions: stems } : clause);
  }
  return { ...search, query: { ...search.query, clauses } };
}

/** Where a list of holders stops short of the board's beginning; 0 if it is whole. */
const horizonOf = (holders: number[]): number => holders[WINDOW - 1] ?? 0;

/** Counted among what the reader may see, and no further than a window. */
const rarityOf = (holders: number[]): number => Math.log(1 + WINDOW / (holders.length + 1));

/** The query as a whole topic, as words of a topic, as a phrase, and as words of one text. */
async function promoted({ step, query, scope }: Search): Promise<number[]> {
  if (query.whole.length === 0) return [];
  const phrases = query.clauses.map(({ phrase }) => phrase);
  const kinds: Phrase[][] = [[asWholeTopic(query.whole)], phrases.map(inTopic)];
  if (query.whole.length > 1) kinds.push([query.whole], phrases);
  const seqs: number[] = [];
  for (const kind of kinds) seqs.push(...(await newestHolding(step, kind, scope, PROMOTED)));
  return seqs;
}

/** Bulletins that hold every clause, a window at a time. The rarest clause leads, since it reaches furthest back. */
async function* windowsOf(
  search: Search,
  from: number,
): AsyncGenerator<{ before: number; ranked: Result[] }> {
  let extras: Set<number> | undefined;
  for (let before = from; before > 0;) {
    const lists = await holdersOfEach(search, before);
    const lead = lists.toSorted((a, b) => horizonOf(a) - horizonOf(b) || a.length - b.length)[0] ?? [];
    const first = before === NEWEST;
    extras ??= new Set(first && horizonOf(lead) === 0 ? [] : await promoted(search));
    const seqs = first ? [...new Set([...lead, ...extras])] : lead.filter((seq) => !extras?.has(seq));
    const ranked = await rank(search.step, seqs, search.query, lists.map(rarityOf), search.scope.reader);
    const matches = ranked.filter(({ seq, holds }) => holds.every(Boolean) && !search.named.includes(seq));
    yield { before, ranked: first ? [...search.named.map((seq) => ({ seq })), ...matches] : matches };
    before = horizonOf(lead);
  }
}

async function pageOf(search: Search, from: Place, limit: number): Promise<{ page: Result[]; next?: Place }> {
  const page: Result[] = [];
  for await (const { before, ranked } of windowsOf(search, from.before)) {
    const skip = before === from.before ? from.skip : 0;
    const end = skip + limit - page.length;
    page.push(...ranked.slice(skip, end));
    if (ranked.length > end) return { page, next: { before, skip: end } };
  }
  return { page };
}

/** For a question in plain words: bulletins that hold more than half of them, and all that is in quotes. */
async function nearMisses(search: Search): Promise<Ranked[]> {
  const { clauses } = search.query;
  const lists = await holdersOfEach(search, NEWEST);
  const seqs = [...new Set(lists.toSorted((a, b) => a.length - b.length).flat())].slice(0, 2 * WINDOW);
  const ranked = await rank(search.step, seqs, search.query, lists.map(rarityOf), search.scope.reader);
  return ranked.filter(
    ({ holds }) =>
      holds.filter(Boolean).length * 2 > clauses.length &&
      clauses.every(({ quoted }, at) => !quoted || holds[at]),
  );
}

/** One step a hit, since a snippet reads the whole of a text that may be long. */
async function hitsOf({ step, query }: Search, page: Result[]): Promise<Pick<Found, "hits" | "damaged">> {
  const { readable, damaged } = await step((tx) =>
    loadReadable(
      tx,
      page.map(({ seq }) => seq),
    ),
  );
  const hits: Found["hits"] = [];
  for (const { seq, best } of page) {
    const stored = readable.find((each) => each.seq === seq);
    if (!stored) continue;
    const [text = ""] = best
      ? await step((tx) => loadPassageTexts(tx, [best], [stored]))
      : [stored.bulletin.topic];
    hits.push({ stored, match: { in: best?.kind ?? "topic", ...snippetOf(text, query) } });
  }
  return { hits, damaged };
}

async function find(search: Search, limit: number, from: Place | undefined): Promise<Found> {
  const { page, next } = await pageOf(search, from ?? { before: NEWEST, skip: 0 }, limit);
  const loosen = page.length === 0 && !from && search.query.clauses.length > 2;
  const ranked = loosen ? (await nearMisses(search)).slice(0, limit) : page;
  return {
    ...(await hitsOf(search, ranked)),
    next,
    partial: loosen && ranked.length > 0,
  };
}

export async function searchBoard(
  store: Store,
  text: string,
  scope: Scope,
  limit: number,
  from?: Place,
  visible: Boards = scope.boards,
): Promise<Found> {
  await catchUpIndex(store);
  return asOneRead(stepsOn(store), async (step) => {
    const named = await step((tx) => findNamed(tx, text, scope, visible));
    return find(await withGuessedEnding({ step, query: parseQuery(text), scope, named }), limit, from);
  });
}
