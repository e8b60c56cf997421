/** At most `count` calls in any `perMs`, among all calls that share the `key`. */
export interface Pace {
  key: string;
  count: number;
  perMs: number;
}

const LONGEST_QUEUE_MS = 60_000;

/** Says how long to wait and never sleeps, so that a busy channel holds no worker. */
export class Pacer {
  readonly #lanes = new Map<string, { busyUntilMs: number[]; heldUntilMs: number; queueEndMs: number }>();

  /** Takes a turn and returns 0, or returns the milliseconds after which to ask again. */
  take(pace: Pace, nowMs: number): number {
    this.#forget(nowMs);
    const lane = this.#lane(pace);
    const freeAtMs = Math.max(lane.heldUntilMs, lane.busyUntilMs.at(-pace.count) ?? 0);
    if (freeAtMs > nowMs) {
      // Each caller gets a later time than the last, so that waiting threads do not all retry at once.
      const backAtMs = Math.min(Math.max(freeAtMs, lane.queueEndMs), freeAtMs + LONGEST_QUEUE_MS);
      lane.queueEndMs = backAtMs + pace.perMs / pace.count;
      return backAtMs - nowMs;
    }
    lane.busyUntilMs = [...lane.busyUntilMs, nowMs + pace.perMs].slice(-pace.count);
    return 0;
  }

  /** Returns the turn of a call that posted nothing. */
  giveBack(pace: Pace): void {
    this.#lane(pace).busyUntilMs.pop();
  }

  /** The platform asked for a pause, which binds every thread in the channel. */
  hold(pace: Pace, untilMs: number): void {
    const lane = this.#lane(pace);
    lane.heldUntilMs = Math.max(lane.heldUntilMs, untilMs);
  }

  #lane({ key }: Pace) {
    const lane = this.#lanes.get(key) ?? { busyUntilMs: [], heldUntilMs: 0, queueEndMs: 0 };
    this.#lanes.set(key, lane);
    return lane;
  }

  #forget(nowMs: number): void {
    for (const [key, lane] of this.#lanes) {
      if (Math.max(lane.heldUntilMs, lane.queueEndMs, lane.busyUntilMs.at(-1) ?? 0) <= nowMs)
        this.#lanes.delete(key);
    }
  }
}
