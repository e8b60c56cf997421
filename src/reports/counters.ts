import type { Stance } from "../account/views/record.ts";
import type { Actor, Bulletin, Position, Vote } from "../core/bulletin.ts";
import { type Sight, sightOf } from "../core/visibility.ts";
import type { Durations } from "./schemas.ts";

export const sameStance = (a: Stance, b: Stance): boolean =>
  a.position === b.position && a.choice === b.choice;

export const stanceOf = ({ position, choice }: Stance): Stance => ({ position, choice });

export const noPositions = (): Record<Position, number> => ({ align: 0, partial: 0, oppose: 0, abstain: 0 });

/** The answers that the reader may both see and put a name to. Any figure per agent must come from these. */
export const namedIn = <Answer extends Vote>({ answers }: Sight<Answer>): Answer[] =>
  answers.filter(({ aliased }) => !aliased).map(({ answer }) => answer);

/** `namedIn` for a bulletin's votes, in no order. Nothing is kept from an operator. */
export const listNamedVotes = (bulletin: Bulletin, reader: Actor, salt: string): Vote[] =>
  reader.kind === "operator" ? bulletin.votes : namedIn(sightOf(bulletin, bulletin.votes, reader, salt));

export const rateOf = (part: number, whole: number): number | null => (whole === 0 ? null : part / whole);

/** By nearest rank, so each figure is a time that was really taken. */
export function summarizeDurations(samplesMs: number[]): Durations {
  const sorted = Float64Array.from(samplesMs).toSorted();
  const at = (share: number): number | null => sorted[Math.ceil(sorted.length * share) - 1] ?? null;
  return { medianMs: at(0.5), p90Ms: at(0.9) };
}

/** One counter a key, made on first use. */
export class Counters<Key extends string | number, Counter> {
  readonly #byKey = new Map<Key, Counter>();
  readonly #create: () => Counter;

  constructor(create: () => Counter) {
    this.#create = create;
  }

  of(key: Key): Counter {
    let counter = this.#byKey.get(key);
    if (counter === undefined) this.#byKey.set(key, (counter = this.#create()));
    return counter;
  }

  sorted(): [Key, Counter][] {
    return [...this.#byKey].toSorted(([a], [b]) => (a < b ? -1 : 1));
  }
}
