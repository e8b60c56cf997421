import { readMark, writeMark } from "./marks.ts";
import type { Tx } from "./store.ts";

// A hook that waits on a held call gives the agent the outcome itself, so the agent's notices wait for it.
// Call these with the bulletin locked.

const markName = (seq: number): string => `hook_waits/${seq}`;

const pendingNotices = ({ db }: Tx, seq: number) =>
  db
    .updateTable("outbox")
    .where("bulletin_seq", "=", seq)
    .where("kind", "=", "tell")
    .where("state", "=", "pending");

/** Keeps the poster's notices back until then. If the hook is killed, they go out at that time. */
export const startHookWait = (tx: Tx, seq: number, untilMs: number): Promise<void> =>
  writeMark(tx, markName(seq), String(untilMs));

export async function deferNoticesToHook(tx: Tx, seq: number): Promise<void> {
  const untilMs = Number(await readMark(tx, markName(seq)));
  if (untilMs > tx.nowMs) await pendingNotices(tx, seq).set({ due_at: untilMs }).execute();
}

/** Drops the poster's notices if the hook has `told` it how things stand, and otherwise lets them go. */
export async function endHookWait(tx: Tx, seq: number, told: boolean): Promise<void> {
  await writeMark(tx, markName(seq), null);
  await pendingNotices(tx, seq)
    .set(told ? { state: "cancelled", finished_at: tx.nowMs } : { due_at: tx.nowMs })
    .execute();
}
