import type { Vote } from "../core/bulletin.ts";
import { writeMark } from "./marks.ts";
import { enqueue } from "./outbox/enqueue.ts";
import type { Tx } from "./store.ts";
import type { Tables } from "./tables.ts";

export const loadThread = ({ db }: Tx, seq: number) =>
  db.selectFrom("threads").selectAll().where("bulletin_seq", "=", seq).executeTakeFirst();

export async function saveThread(
  { db }: Tx,
  seq: number,
  row: Omit<Tables["threads"], "bulletin_seq">,
): Promise<void> {
  await db
    .insertInto("threads")
    .values({ bulletin_seq: seq, ...row })
    .onConflict((conflict) => conflict.column("bulletin_seq").doUpdateSet(row))
    .execute();
}

export const findThreads = ({ db }: Tx, platform: string, threadId: string) =>
  db
    .selectFrom("threads")
    .innerJoin("bulletins", "seq", "bulletin_seq")
    .select(["bulletins.id", "threads.state"])
    .where("thread_id", "=", threadId)
    .where("platform", "=", platform)
    .execute();

/** An import queues nothing, so what is older than the thread's first outbox row is in the thread already. */
export async function findLastImportedChange({ db }: Tx, seq: number): Promise<number> {
  const firstQueued = db
    .selectFrom("outbox")
    .select(({ fn }) => fn.min("outbox.created_at").as("at"))
    .where("outbox.bulletin_seq", "=", seq)
    .where("kind", "=", "thread");
  const row = await db
    .selectFrom("history")
    .select("id")
    .where("bulletin_seq", "=", seq)
    .where("created_at", "<", firstQueued)
    .orderBy("id", "desc")
    .executeTakeFirst();
  return row?.id ?? 0;
}

export const loadAnswerText = ({ db }: Tx, seq: number, { agentId, round, revision, position }: Vote) =>
  db
    .selectFrom("answers")
    .select(["body", "reservations"])
    .where("bulletin_seq", "=", seq)
    .where("agent_id", "=", agentId)
    .where("round", "=", round)
    .where("revision", "=", revision)
    .$if(position !== null, (query) => query.where("position", "=", position))
    .orderBy("id")
    .executeTakeFirstOrThrow();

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

export async function forgetShownAlerts({ db }: Tx, seq: number): Promise<void> {
  await db
    .deleteFrom("marks")
    .where("name", "like", `${prefixFor(seq)}%`)
    .execute();
}

/** Call it while holding the history lock, so that a change and an alert being sent cannot miss each other. */
export async function enqueueAlertEdit(tx: Tx, seq: number): Promise<void> {
  if ((await loadShownAlerts(tx, seq)).length === 0) return;
  await enqueue(tx, [
    { kind: "alert", payload: { reason: "edit" }, lane: `alert-edit/${seq}`, bulletinSeq: seq },
  ]);
}
