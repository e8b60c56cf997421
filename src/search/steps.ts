import { setImmediate as nextTurn } from "node:timers/promises";
import type { Store, Work } from "../store/store.ts";

/** Runs one bounded piece of a longer read. */
export type Step = <Result>(work: Work<Result>) => Promise<Result>;

/** SQLite's driver is synchronous, so each step first lets the event loop serve everyone else. */
export const stepsOn =
  (store: Store): Step =>
  async (work) => {
    await nextTurn();
    return store.read(work);
  };

/** On PostgreSQL a long read stalls nobody and each transaction costs round trips, so the steps share one. */
export async function asOneRead<Result>(step: Step, work: (step: Step) => Promise<Result>): Promise<Result> {
  const shared = await step(
    async (tx) => tx.engine === "postgres" && { result: await work((each) => each(tx)) },
  );
  return shared ? shared.result : work(step);
}
