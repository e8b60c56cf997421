import { clip } from "../../common/clip.ts";
import { ChatError, type Failure } from "./failure.ts";
import { type Pace, Pacer } from "./pace.ts";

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
      if (pace) pacer.hold(pace, options.now() + failure.afterMs);
      throw new ChatError(failure);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    }
  };
}
