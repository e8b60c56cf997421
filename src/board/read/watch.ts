import type { Board } from "../board.ts";

/** A deadline can pass without a commit, so the board is also polled this often. */
const LOOK_MS = 1000;

export interface Patience {
  forMs?: number | undefined;
  signal?: AbortSignal | undefined;
}

/** Yields at once, then after each commit by any process, until the time is up or the signal aborts. */
export async function* watchCommits(
  board: Board,
  { forMs = Infinity, signal }: Patience,
): AsyncGenerator<void> {
  const endsAt = performance.now() + forMs;
  let stirred = false;
  let wake: (() => void) | undefined;
  const stir = (): void => {
    stirred = true;
    wake?.();
  };
  const unwatch = board.store.watch(stir);
  signal?.addEventListener("abort", stir);
  try {
    for (;;) {
      stirred = false;
      yield;
      const leftMs = endsAt - performance.now();
      if (leftMs <= 0 || signal?.aborted) return;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, stirred ? 0 : Math.min(leftMs, LOOK_MS));
        wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
      if (signal?.aborted) return;
    }
  } finally {
    unwatch();
    signal?.removeEventListener("abort", stir);
  }
}
