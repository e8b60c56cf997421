import { sql } from "kysely";
import { loadReadable } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";
import { newestHolding } from "./look-up.ts";
import { asWholeTopic, encodeTerms, inTopic, wordsOf } from "./passage.ts";
import { inScope, type Scope } from "./scope.ts";
import {
  featuresOf,
  type Question,
  type Rarity,
  rarityAmong,
  RELATED_FROM,
  similarityTo,
} from "./similarity.ts";
import { asOneRead, type Step } from "./steps.ts";
import { termsOf } from "./terms.ts";

type Text = Record<"topic" | "body", string>;

const MAX_RELATED = 3;
/** A body states its question early, and what follows is detail that would drown it. In characters of terms. */
const LEAD_LENGTH = 600;

// These bound the work, so that posting costs the same on any board.
const RECENT = 50;
const KEY_FEATURES = 8;
const HOLDERS_PER_FEATURE = 100;
const SHORTLIST = 25;
const SAME_TOPIC = 5;

async function recentIn({ db }: Tx, scope: Scope): Promise<number[]> {
  const rows = await db
    .selectFrom("bulletins")
    .select("seq")
    .where(inScope(scope))
    .orderBy("seq", "desc")
    .limit(RECENT)
    .execute();
  return rows.map(({ seq }) => seq);
}

/** Each bulletin's latest revision. */
async function loadQuestions({ db }: Tx, seqs: number[]): Promise<Map<number, Question>> {
  const questions = new Map<number, Question>();
  if (seqs.length === 0) return questions;
  const rows = await db
    .selectFrom("search_passages")
    .select([
      "bulletin_seq as seq",
      "kind",
      sql<string>`substr(terms, 1, ${sql.lit(LEAD_LENGTH)})`.as("lead"),
    ])
    .where("bulletin_seq", "in", seqs)
    .where("kind", "in", ["body", "topic"])
    .orderBy("source")
    .execute();
  for (const { seq, kind, lead } of rows) {
    questions.set(seq, {
      topic: new Set(),
      body: new Set(),
      ...questions.get(seq),
      [kind]: featuresOf(wordsOf(lead)),
    });
  }
  return questions;
}

/** Bulletins of any age whose topics share the question's rarest words. */
async function shortlist(step: Step, question: Question, rarity: Rarity, scope: Scope): Promise<number[]> {
  const rarestFirst = (features: ReadonlySet<string>): string[] =>
    [...features].toSorted((a, b) => rarity(b) - rarity(a));
  const features = [...new Set([...rarestFirst(question.topic), ...rarestFirst(question.body)])];
  const shared = new Map<number, number>();
  for (const feature of features.slice(0, KEY_FEATURES)) {
    const holders = await newestHolding(step, [inTopic(feature.split(" "))], scope, HOLDERS_PER_FEATURE);
    const weight = Math.log(2 + HOLDERS_PER_FEATURE / holders.length);
    for (const seq of holders) shared.set(seq, (shared.get(seq) ?? 0) + weight);
  }
  return [...shared]
    .toSorted(([seqA, a], [seqB, b]) => b - a || seqB - seqA)
    .slice(0, SHORTLIST)
    .map(([seq]) => seq);
}

async function closestTo(step: Step, text: Text, scope: Scope): Promise<number[]> {
  const leadOf = (kind: "topic" | "body"): string[] =>
    wordsOf(encodeTerms(kind, text[kind].slice(0, 4 * LEAD_LENGTH)).slice(0, LEAD_LENGTH));
  const question = { topic: featuresOf(leadOf("topic")), body: featuresOf(leadOf("body")) };

  const recent = await step(async (tx) => loadQuestions(tx, await recentIn(tx, scope)));
  const rarity = rarityAmong([...recent.values()]);
  const sameTopic = await newestHolding(step, [asWholeTopic(termsOf(text.topic))], scope, SAME_TOPIC);
  const olderSeqs = [...sameTopic, ...(await shortlist(step, question, rarity, scope))].filter(
    (seq) => !recent.has(seq),
  );
  const older = await step((tx) => loadQuestions(tx, olderSeqs));

  const similarity = similarityTo(question, rarity);
  const closest = [...recent, ...older]
    .map(([seq, other]) => ({ seq, score: similarity(other) }))
    .filter(({ score }) => score >= RELATED_FROM)
    .toSorted((a, b) => b.score - a.score || b.seq - a.seq)
    .slice(0, MAX_RELATED)
    .map(({ seq }) => seq);
  return (await step((tx) => loadReadable(tx, closest))).readable.map(({ seq }) => seq);
}

/** The keys of up to three readable bulletins that ask much the same, closest first. Answers play no part. */
export const findPrecedents = (step: Step, text: Text, scope: Scope): Promise<number[]> =>
  asOneRead(step, (each) => closestTo(each, text, scope));
