import { setImmediate as yieldToEventLoop } from "node:timers/promises";

// SQLite's driver is synchronous, so transactions that follow one another would keep timers and sockets waiting.

const BETWEEN_OPERATIONS_MS = 25;
/** Longer, since an operation that yields halfway then waits behind every other request at each of its steps. */
const BETWEEN_TRANSACTIONS_MS = 100;

/** The first use of `performance` would add 2 ms to every command. */
export const uptimeMs = (): number => process.uptime() * 1000;

/** When the first transaction began since the event loop last turned. */
let busySinceMs: number | undefined;

async function yieldAfter(sliceMs: number): Promise<void> {
  while (busySinceMs !== undefined && uptimeMs() - busySinceMs > sliceMs) await yieldToEventLoop();
}

export const yieldBeforeOperation = (): Promise<void> => yieldAfter(BETWEEN_OPERATIONS_MS);

export async function yieldBeforeTransaction(): Promise<void> {
  await yieldAfter(BETWEEN_TRANSACTIONS_MS);
  if (busySinceMs !== undefined) return;
  busySinceMs = uptimeMs();
  void yieldToEventLoop().then(() => (busySinceMs = undefined));
}
