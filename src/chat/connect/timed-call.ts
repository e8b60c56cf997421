import { clip } from "../../common/clip.ts";
import { ChatError, type Failure } from "./failure.ts";

/** At most `count` calls in any `perMs`, among all calls that share the `key`. */
export interface Pace {
  key: string;
  count: number;
  perMs: number;
}

const LONGEST_QUEUE_MS = 60_000;

/** Says how long to wait and never sleeps, so that a busy channel holds no worker. */
export class Pacer {
  readonly #lanes = new Map<string, { busyUntilMs: number[]; blockedUntilMs: number; queueEndMs: number }>();

  /** Takes a turn and returns 0, or returns the milliseconds after which to ask again. */
  take(pace: Pace, nowMs: number): number {
    this.#forget(nowMs);
    const lane = this.#lane(pace);
    const freeAtMs = Math.max(lane.blockedUntilMs, lane.busyUntilMs.at(-pace.count) ?? 0);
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
  block(pace: Pace, untilMs: number): void {
    const lane = this.#lane(pace);
    lane.blockedUntilMs = Math.max(lane.blockedUntilMs, untilMs);
  }

  #lane({ key }: Pace) {
    const lane = this.#lanes.get(key) ?? { busyUntilMs: [], blockedUntilMs: 0, queueEndMs: 0 };
    this.#lanes.set(key, lane);
    return lane;
  }

  #forget(nowMs: number): void {
    for (const [key, lane] of this.#lanes) {
      if (Math.max(lane.blockedUntilMs, lane.queueEndMs, lane.busyUntilMs.at(-1) ?? 0) <= nowMs)
        this.#lanes.delete(key);
    }
  }
}

/** A cause can be a proxy's whole error page. */
const CAUSE_LIMIT = 400;

export interface CallOptions {
  now: () => number;
  timeoutMs: number;
  redact: (text: string) => string;
}

export interface Request {
  signal: AbortSignal;
  pace?: Pace;
  /** Whether it is aimed at a thread, where "not found" means `gone` and not a wrong setting. */
  inThread?: boolean;
}

export type Call = <T>(request: Request, run: (signal: AbortSignal) => Promise<T>) => Promise<T>;

/** Every platform call goes through this: it adds pacing and a timeout, and throws only a redacted `ChatError`. */
export function createCall(
  options: CallOptions,
  classify: (error: unknown, inThread: boolean) => Failure,
): Call {
  const pacer = new Pacer();
  return async ({ signal, pace, inThread = false }, run) => {
    if (signal.aborted) throw new ChatError({ kind: "retry", cause: "Sending was stopped" });
    const afterMs = pace ? pacer.take(pace, options.now()) : 0;
    if (afterMs > 0) throw new ChatError({ kind: "wait", afterMs });

    const attempt = new AbortController();
    // Raced as well as signalled: not every one of the host's channels heeds a signal.
    const aborted = new Promise<never>((_, reject) => attempt.signal.addEventListener("abort", reject));
    const stop = (): void => attempt.abort("Sending was stopped");
    const timer = setTimeout(
      () => attempt.abort(`The chat service gave no reply in ${options.timeoutMs / 1000} s`),
      options.timeoutMs,
    );
    signal.addEventListener("abort", stop);
    try {
      return await Promise.race([aborted, run(attempt.signal)]);
    } catch (error) {
      if (attempt.signal.aborted)
        throw new ChatError({
          kind: "retry",
          cause: String(attempt.signal.reason),
          timedOut: !signal.aborted,
        });
      const failure = error instanceof ChatError ? error.failure : classify(error, inThread);
      if (pace && "aboutText" in failure) pacer.giveBack(pace);
      if (failure.kind !== "wait")
        throw new ChatError({ ...failure, cause: clip(options.redact(failure.cause), CAUSE_LIMIT) });
      if (pace) pacer.block(pace, options.now() + failure.afterMs);
      throw new ChatError(failure);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    }
  };
}
