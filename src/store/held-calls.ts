import type { Stored } from "./load-bulletins.ts";
import { readMark, writeMark } from "./marks.ts";
import type { Tx } from "./store.ts";

// A hook that waits on a held call gives the agent the outcome itself, so the outbox rows that would tell the agent wait for it.
// Call these with the bulletin locked.

const markName = (seq: number): string => `hook_waits/${seq}`;

/** The poster's move is a wake, and a poster is never woken for anything else. */
const pendingTells = ({ db }: Tx, { seq, bulletin }: Stored) =>
  db
    .updateTable("outbox")
    .where("bulletin_seq", "=", seq)
    .where("kind", "in", ["tell", "wake"])
    .where("recipient", "=", bulletin.poster.id)
    .where("state", "=", "pending");

/** Keeps back the rows that tell the poster until then. If the hook is killed, they go out at that time. */
export const startHookWait = (tx: Tx, seq: number, untilMs: number): Promise<void> =>
  writeMark(tx, markName(seq), String(untilMs));

export async function deferTellsToHook(tx: Tx, stored: Stored): Promise<void> {
  const untilMs = Number(await readMark(tx, markName(stored.seq)));
  if (untilMs > tx.nowMs) await pendingTells(tx, stored).set({ due_at: untilMs }).execute();
}

/** Drops the rows that tell the poster if the hook has `told` it how things stand, and otherwise lets them go. */
export async function endHookWait(tx: Tx, stored: Stored, told: boolean): Promise<void> {
  await writeMark(tx, markName(stored.seq), null);
  await pendingTells(tx, stored)
    .set(told ? { state: "cancelled", finished_at: tx.nowMs } : { due_at: tx.nowMs })
    .execute();
}

/** The closed held calls that have not run. Inside a JSON string the quotes would be escaped, so no text can match. */
export async function findClosedUnusedCalls({ db }: Tx): Promise<number[]> {
  const rows = await db
    .selectFrom("bulletins")
    .select("seq")
    .where("status", "=", "closed")
    .where("state", "like", '%"usedAtMs":null%')
    .execute();
  return rows.map(({ seq }) => seq);
}
