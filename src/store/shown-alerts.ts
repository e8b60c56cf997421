import { writeMark } from "./marks.ts";
import { enqueue } from "./outbox/enqueue.ts";
import type { Tx } from "./store.ts";

// An alert that waits for a decision is kept as a mark, until it has been edited for the last time.

const prefixFor = (seq: number | null): string => (seq === null ? "shown-alert/" : `shown-alert/${seq}/`);

/** One bulletin's, or with null everyone's. Each is as it was saved. */
export async function loadShownAlerts({ db }: Tx, seq: number | null): Promise<string[]> {
  const marks = db.selectFrom("marks").select("value");
  const rows = await marks.where("name", "like", `${prefixFor(seq)}%`).execute();
  return rows.map(({ value }) => value);
}

export const saveShownAlert = (tx: Tx, seq: number, key: string, value: string | null): Promise<void> =>
  writeMark(tx, prefixFor(seq) + key, value);

/** Call it while holding the history lock, so that a change and an alert being sent cannot miss each other. */
export async function enqueueAlertEdit(tx: Tx, seq: number): Promise<void> {
  if ((await loadShownAlerts(tx, seq)).length === 0) return;
  await enqueue(tx, [
    { kind: "alert", payload: { reason: "edit" }, lane: `alert-edit/${seq}`, bulletinSeq: seq },
  ]);
}
