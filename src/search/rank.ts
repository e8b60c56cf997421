import { sql } from "kysely";
import type { Actor } from "../core/bulletin.ts";
import type { Tx } from "../store/store.ts";
import { asWholeTopic, type Passage, spaced, toNeedle } from "./passage.ts";
import type { Clause, Query } from "./query.ts";
import type { PassageKind } from "../store/search-tables.ts";
import { isReadableBy } from "./scope.ts";
import type { Step } from "./steps.ts";

export interface Ranked {
  seq: number;
  /** Whether the bulletin holds each of the query's clauses. */
  holds: boolean[];
  /** The passage that shows the match best. */
  best: Passage;
}

type Row = Passage & { terms: string };

interface Evidence {
  /** Per clause: occurrences, weighed by where they are and by the length of the text around them. */
  strengths: number[];
  exactness: number;
  best: Row;
  bestScore: number;
}

const WEIGHT: Record<PassageKind, number> = { topic: 6, body: 1.5, note: 1.5, answer: 1 };
const TYPICAL_LENGTH = 300;
/** As in BM25: each further occurrence adds less. */
const SATURATION = 3;
const COMPLETION_WEIGHT = 0.5;
const PASSAGES_PER_STEP = 300;

function occurrences(terms: string, needle: string): number {
  let count = 0;
  for (let at = terms.indexOf(needle); at >= 0; at = terms.indexOf(needle, at + needle.length - 1))
    count += 1;
  return count;
}

function countClause({ phrase, completions = [] }: Clause): (terms: string) => number {
  const whole = spaced(phrase);
  const others = completions.map((term) => toNeedle([term]));
  return (terms) =>
    occurrences(terms, whole) ||
    COMPLETION_WEIGHT * others.reduce((sum, each) => sum + occurrences(terms, each), 0);
}

function loadPassagesAfter(
  { db }: Tx,
  seqs: number[],
  reader: Actor,
  last: Passage | undefined,
): Promise<Row[]> {
  return db
    .selectFrom("search_passages")
    .select(["bulletin_seq as seq", "kind", "source", "terms"])
    .where("bulletin_seq", "in", last ? seqs.filter((seq) => seq >= last.seq) : seqs)
    .where(
      last
        ? sql<boolean>`(bulletin_seq > ${last.seq} or (kind, source) > (${last.kind}, ${last.source}))`
        : sql<boolean>`true`,
    )
    .where(isReadableBy(reader))
    .orderBy("bulletin_seq")
    .orderBy("kind")
    .orderBy("source")
    .limit(PASSAGES_PER_STEP)
    .execute();
}

async function* passagesOf(step: Step, seqs: number[], reader: Actor): AsyncGenerator<Row[]> {
  let last: Passage | undefined;
  for (let more = seqs.length > 0; more;) {
    const rows = await step((tx) => loadPassagesAfter(tx, seqs, reader, last));
    yield rows;
    last = rows.at(-1);
    more = rows.length === PASSAGES_PER_STEP;
  }
}

/** Between two answers the text decides. The order of arrival would hint at who is behind an alias. */
const winsTie = (row: Row, held: Row): boolean => row.kind !== "answer" || row.terms < held.terms;

/** Best first, and newest first among equals. `rarities` weighs each clause. */
export async function rank(
  step: Step,
  seqs: number[],
  query: Query,
  rarities: number[],
  reader: Actor,
): Promise<Ranked[]> {
  const counters = query.clauses.map(countClause);
  const wholeTopic = spaced(asWholeTopic(query.whole));
  const wholePhrase = spaced(query.whole);
  const exactnessOf = ({ terms }: Row): number =>
    query.whole.length === 0 ? 0 : terms.includes(wholeTopic) ? 1 : terms.includes(wholePhrase) ? 0.5 : 0;
  const totalRarity = rarities.reduce((sum, rarity) => sum + rarity, 0);
  const average = (values: number[]): number =>
    values.reduce((sum, value, at) => sum + value * (rarities[at] ?? 0), 0) / totalRarity;
  const relevance = (strengths: number[]): number =>
    average(strengths.map((each) => each / (each + SATURATION)));

  const found = new Map<number, Evidence>();
  for await (const rows of passagesOf(step, seqs, reader)) {
    for (const row of rows) {
      const weight = WEIGHT[row.kind] / (0.5 + (0.5 * row.terms.length) / TYPICAL_LENGTH);
      const strengths = counters.map((count) => count(row.terms) * weight);
      if (!strengths.some(Boolean)) continue;
      const exactness = exactnessOf(row);
      const score = average(strengths.map(Math.sign)) + exactness + relevance(strengths) / 10;
      const held = found.get(row.seq) ?? { strengths: [], exactness, best: row, bestScore: score };
      const better = score > held.bestScore || (score === held.bestScore && winsTie(row, held.best));
      found.set(row.seq, {
        ...(better ? { best: row, bestScore: score } : held),
        strengths: strengths.map((strength, at) => strength + (held.strengths[at] ?? 0)),
        exactness: Math.max(exactness, held.exactness),
      });
    }
  }

  return [...found]
    .map(([seq, { strengths, exactness, best }]) => ({
      seq,
      score: relevance(strengths) + exactness,
      holds: strengths.map(Boolean),
      best: { seq, kind: best.kind, source: best.source },
    }))
    .toSorted((a, b) => b.score - a.score || b.seq - a.seq);
}
