import type { AnswerKey } from "../core/bulletin.ts";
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

export const loadAnswerText = ({ db }: Tx, seq: number, { agentId, round, revision }: AnswerKey) =>
  db
    .selectFrom("answers")
    .select(["body", "reservations"])
    .where("bulletin_seq", "=", seq)
    .where("agent_id", "=", agentId)
    .where("round", "=", round)
    .where("revision", "=", revision)
    .executeTakeFirstOrThrow();
