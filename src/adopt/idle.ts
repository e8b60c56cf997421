import type { Actor } from "../core/bulletin.ts";
import { type BulletinEvent, recordOf } from "../core/events.ts";
import { evolve } from "../core/evolve.ts";
import { indexLater } from "../search/indexer.ts";
import { findIdle } from "../store/adoption.ts";
import { appendChange } from "../store/history.ts";
import { lockBulletin } from "../store/load-bulletins.ts";
import { updateBulletin } from "../store/save-bulletin.ts";
import type { Tx } from "../store/store.ts";

/** Closes idle adopted bulletins as `stale` and tells nobody: hundreds of messages about old questions would be noise. */
export async function closeIdle(tx: Tx, by: Actor, postedByMs?: number): Promise<string[]> {
  const closure = { resolution: "stale", choice: null, by, note: null, verdict: null } as const;
  const event: BulletinEvent = { type: "closed", closure, conditions: [] };
  const idle = [];
  // Every bulletin's lock comes before the history's, which is the order that other writers take them in.
  for (const { seq } of await findIdle(tx, postedByMs)) {
    const stored = await lockBulletin(tx, seq);
    if (!stored.bulletin.closure && stored.bulletin.deadlineMs === null) idle.push(stored);
  }
  for (const stored of idle) {
    await updateBulletin(tx, stored, evolve(stored.bulletin, event, tx.nowMs), [event]);
    await indexLater(tx, stored.seq);
    await appendChange(tx, { seq: stored.seq, atMs: tx.nowMs, actor: by, events: [recordOf(event)] });
  }
  return idle.map(({ bulletin }) => bulletin.id);
}
