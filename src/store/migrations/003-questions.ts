import { sql } from "kysely";
import { postKeyOf } from "../../core/acts/post.ts";
import type { Bulletin } from "../../core/bulletin.ts";
import type { RecordedEvent } from "../../core/events.ts";
import { isEvents, isState, parseColumn } from "../shapes.ts";
import type { Tx } from "../store.ts";

/** Those whom its post named: each subscriber that history does not show joining later. */
async function findFirstRoster({ db }: Tx, seq: number): Promise<string[]> {
  const subscribers = await db
    .selectFrom("subscribers")
    .select("agent_id")
    .where("bulletin_seq", "=", seq)
    .execute();
  const changes = await db
    .selectFrom("history")
    .select("events")
    .where("bulletin_seq", "=", seq)
    .orderBy("id")
    .execute();
  const moves = changes
    .flatMap(({ events }) => parseColumn<RecordedEvent[]>(events, isEvents) ?? [])
    .filter((event) => event.type === "subscribed" || event.type === "unsubscribed");
  return subscribers
    .map((row) => row.agent_id)
    .filter((id) => moves.find(({ agentIds }) => agentIds.includes(id))?.type !== "subscribed");
}

/** An open bulletin's key for repeats is now made from its question's exact key. */
async function renewPostKeys(tx: Tx): Promise<void> {
  const open = await tx.db
    .selectFrom("bulletins")
    .select(["seq", "state"])
    .where("post_key", "is not", null)
    .execute();
  for (const { seq, state } of open) {
    // One damaged bulletin must not stop the upgrade. It is reported when it is read.
    const bulletin = parseColumn<Bulletin>(state, isState);
    const exactKey = bulletin?.revisions[0]?.digest;
    if (!bulletin || !exactKey) continue;
    const key = postKeyOf(
      { ...bulletin, subscribers: await findFirstRoster(tx, seq), required: [] },
      exactKey,
    );
    await tx.db.updateTable("bulletins").set({ post_key: key }).where("seq", "=", seq).execute();
  }
}

export async function addQuestionKeys(tx: Tx): Promise<void> {
  await sql`create table held_commands (
    bulletin_seq bigint not null references bulletins (seq), place integer not null, key text not null, folder text,
    primary key (bulletin_seq, place))`.execute(tx.db);
  await sql`create index held_commands_by_key on held_commands (key, bulletin_seq)`.execute(tx.db);
  await sql`create index bulletins_ruled on bulletins (seq)
    where resolution = 'manual' or state like '%"takenBack":%'`.execute(tx.db);
  await renewPostKeys(tx);
}
