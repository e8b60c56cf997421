import { findDeliverable, findNextForAgents, type Scope } from "../store/outbox/claim.ts";
import type { Tx } from "../store/store.ts";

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

  const held = new Map<string | null, number>();
  const take = (agentId: string | null) => held.set(agentId, (held.get(agentId) ?? 0) + 1);
  for (const agentId of slots.holders) take(agentId);
  // If the courier has only one agent, no slots need be kept for others.
  const hasRoom = (agentId: string | null): boolean =>
    free > (recipients.length === 1 ? 0 : (held.get(agentId) ?? 0));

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
