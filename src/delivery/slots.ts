import { findDeliverable, findNextForAgents, saveQueuedTime, type Scope } from "../store/outbox/claim.ts";
import type { Store, Tx } from "../store/store.ts";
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

export interface Slots {
  free: number;
  /** The recipient of each delivery that the courier has in hand. */
  holders: (string | null)[];
}

export interface Choice {
  ids: number[];
  /** Whether some agent's next delivery would now have to wait for a slot. */
  crowded: boolean;
}

/**
 * Shares a courier's free slots out. An agent gets another only while more are free than it holds. So one
 * agent takes at most half, and the last slot always goes to an agent that has none.
 */
export async function chooseDeliveries(
  tx: Tx,
  scope: Scope,
  slots: Slots,
  inHand: number[],
): Promise<Choice> {
  const { recipients } = scope;
  let { free } = slots;
  if (recipients === null)
    return { ids: free > 0 ? await findDeliverable(tx, scope, inHand, free) : [], crowded: false };

  const slotsTaken = new Map<string | null, number>();
  const take = (agentId: string | null) => slotsTaken.set(agentId, (slotsTaken.get(agentId) ?? 0) + 1);
  for (const agentId of slots.holders) take(agentId);
  // If the courier has only one agent, no slots need be kept for others.
  const hasRoom = (agentId: string | null): boolean =>
    free > (recipients.length === 1 ? 0 : (slotsTaken.get(agentId) ?? 0));

  const ids: number[] = [];
  for (let more = true; more;) {
    const limit = free;
    const open = { ...scope, recipients: recipients.filter(hasRoom) };
    const rows = await findNextForAgents(tx, open, [...inHand, ...ids], limit);
    for (const { id, recipient } of rows) {
      if (!hasRoom(recipient)) continue;
      ids.push(id);
      take(recipient);
      free -= 1;
    }
    more = rows.length === limit && free > 0;
  }
  return { ids, crowded: !recipients.every(hasRoom) };
}
