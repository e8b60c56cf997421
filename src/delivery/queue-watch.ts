import { saveQueuedTime, type Scope } from "../store/outbox/claim.ts";
import type { Store } from "../store/store.ts";
import { HEARTBEAT_MS, LEASE_MS } from "../store/workers.ts";

/** What one pass saw of one courier. */
export interface Sighting {
  scope: Scope | null;
  crowded: boolean;
  nowMs: number;
}

/** Gives the time since which the courier has been short of slots, or null if it was not at the last pass. */
export type QueueWatch = (sighting: Sighting) => Promise<number | null>;

/** Measures how long a courier's wakes wait for a slot. It saves that as it goes, so a pause or a restart loses little. */
export function createQueueWatch(store: Store): QueueWatch {
  let crowding: { scope: Scope; sinceMs: number; seenMs: number } | null = null;
  return async ({ scope, crowded, nowMs }) => {
    // A long gap means that this worker was suspended. That time does not count as waiting for a slot.
    const last = crowding && nowMs - crowding.seenMs <= LEASE_MS ? crowding : null;
    let sinceMs = last && last.sinceMs;
    if (last && (scope === null || nowMs - last.sinceMs >= HEARTBEAT_MS)) {
      await store.write((tx) => saveQueuedTime(tx, last.scope, last.sinceMs));
      sinceMs = nowMs;
    }
    const isWaiting = crowded && scope?.kinds.includes("wake");
    crowding = scope && isWaiting ? { scope, sinceMs: sinceMs ?? nowMs, seenMs: nowMs } : null;
    return sinceMs;
  };
}
