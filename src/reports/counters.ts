import type { Durations } from "./schemas.ts";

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
