import { setImmediate as nextTurn } from "node:timers/promises";
import type { Store, Work } from "../store/store.ts";

/** Runs one bounded piece of a longer read. */
export type Step = <Result>(work: Work<Result>) => Promise<Result>;

/**
 * SQLite's driver is synchronous, so each step first lets the event loop serve everyone else. On a busy
 * server that means waiting behind every other request, so the first `atOnce` steps go straight ahead.
 */
export function stepsOn(store: Store, atOnce = 0): Step {
  let taken = 0;
  return async (work) => {
    taken += 1;
    if (taken > atOnce) await nextTurn();
    return store.read(work);
  };
}

/** On PostgreSQL a long read stalls nobody and each transaction costs round trips, so the steps share one. */
export async function asOneRead<Result>(step: Step, work: (step: Step) => Promise<Result>): Promise<Result> {
  const shared = await step(
    async (tx) => tx.engine === "postgres" && { result: await work((each) => each(tx)) },
  );
  return shared ? shared.result : work(step);
}
