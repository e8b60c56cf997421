import { STOP_TERMS } from "./stop-words.ts";
import { isUnspaced, type Term, termSetOf } from "./terms.ts";

export type Question = Record<"topic" | "body", ReadonlySet<Feature>>;

/** One term, or two neighbouring characters of an unspaced script with a space between them. */
type Feature = string;
type Vector = Map<Feature, number>;

/** The least score that counts as closely related, set on the tuning part of the labelled questions. */
export const RELATED_FROM = 0.24;
const TOPIC_WEIGHT = 2;
/** Fewer words in common often name only a shared thing, as in "mobile app", and count for less. */
const ENOUGH_SHARED = 3;
/** Keeps a board of two bulletins from deciding that the words they share are commonplace. */
const IMAGINED_QUESTIONS = 20;

/** How any proposal is put, whatever it is about. */
const PROPOSAL_TERMS = termSetOf(`
  add adopt after all also approve before better change decide decision each every get go instead just
  keep let like make many may might more most move much need new no not now one only other please
  propose proposal question rather replace same since some still suggest switch take think too use
  very want way while
`);

export function featuresOf(terms: readonly Term[]): Set<Feature> {
  const features = new Set<Feature>();
  for (const [at, term] of terms.entries()) {
    if (isUnspaced(term)) {
      const next = terms[at + 1] ?? "";
      if (isUnspaced(next)) features.add(`${term} ${next}`);
    } else if (!STOP_TERMS.has(term) && !PROPOSAL_TERMS.has(term)) features.add(term);
  }
  return features;
}

export type Rarity = (feature: Feature) => number;

/** Learns from a board's own questions which words are its boilerplate. */
export function rarityAmong(questions: readonly Question[]): Rarity {
  const holders = new Map<Feature, number>();
  for (const { topic, body } of questions) {
    for (const feature of new Set([...topic, ...body])) holders.set(feature, (holders.get(feature) ?? 0) + 1);
  }
  return (feature) => Math.log((questions.length + IMAGINED_QUESTIONS) / ((holders.get(feature) ?? 0) + 2));
}

function vectorOf({ topic, body }: Question, rarity: Rarity): Vector {
  const vector: Vector = new Map();
  for (const feature of body) vector.set(feature, rarity(feature));
  for (const feature of topic) vector.set(feature, TOPIC_WEIGHT * rarity(feature));
  const length = Math.hypot(...vector.values());
  for (const [feature, weight] of vector) vector.set(feature, weight / length);
  return vector;
}

/** Scores other questions against one, from 0 (no word shared) to 1 (the same words). */
export function similarityTo(question: Question, rarity: Rarity): (other: Question) => number {
  const own = vectorOf(question, rarity);
  return (other) => {
    const theirs = vectorOf(other, rarity);
    const products = [...theirs].map(([feature, weight]) => weight * (own.get(feature) ?? 0)).filter(Boolean);
    const confidence = Math.min(1, products.length / Math.max(1, Math.min(ENOUGH_SHARED, own.size)));
    return confidence * products.reduce((cosine, product) => cosine + product, 0);
  };
}
