import { hash } from "node:crypto";
import { readPrefix } from "./unfinished.ts";
import type { Phrase } from "./query.ts";
import type { PassageKind } from "../store/search-tables.ts";
import { symbolsOf, type Term, termsOf } from "./terms.ts";

/** Names one text of a bulletin. */
export interface Passage {
  seq: number;
  kind: PassageKind;
  source: number;
}

/** A private-use character, which no text's terms can hold. */
const MARK = "\ue000";

/** A topic's words are indexed a second time, marked, so that an old topic is not lost among newer bodies. */
export const inTopic = (phrase: Phrase): Phrase => phrase.map((term) => MARK + term);

/** One term for a whole topic, so that the same topic is one look-up however common its words. */
export const asWholeTopic = (phrase: Phrase): Phrase => [
  MARK + MARK + hash("sha1", phrase.join(" ")).slice(0, 12),
];

export const isInTopic = (phrase: Phrase): boolean => phrase.every((term) => term.startsWith(MARK));

/** Finding this text in a passage's terms is finding the phrase. */
export const spaced = (phrase: Phrase): string => ` ${phrase.join(" ")} `;

/** As `spaced`, for a phrase of a query, whose last term may be a prefix. */
export function toNeedle(phrase: Phrase): string {
  const prefix = readPrefix(phrase.join(" "));
  return prefix === undefined ? spaced(phrase) : ` ${prefix}`;
}

/** The words in order, a mark, a topic's marked words, and each symbol once. */
export function encodeTerms(kind: PassageKind, text: string): string {
  const words = termsOf(text);
  const marked = kind === "topic" ? [...inTopic(words), ...asWholeTopic(words)] : [];
  return spaced([...words, MARK, ...marked, ...symbolsOf(text)]);
}

export const wordsOf = (encoded: string): Term[] =>
  (encoded.split(MARK, 1)[0] ?? "").split(" ").filter(Boolean);
