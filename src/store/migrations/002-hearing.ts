import { sql } from "kysely";
import { textKey } from "../../core/text-key.ts";
import type { Tx } from "../store.ts";

/** A body can hold 400 kB. */
const BATCH = 200;

function optionsIn(state: string, revision: number): string[] {
  try {
    return (
      (JSON.parse(state) as { revisions: { options: string[] }[] }).revisions[revision - 1]?.options ?? []
    );
  } catch {
    // One damaged bulletin must not stop the upgrade. It is reported when it is read.
    return [];
  }
}

async function fillTextKeys({ db, engine }: Tx): Promise<void> {
  const listItems = sql.raw(engine === "sqlite" ? "json_each" : "json_array_elements");
  let after = sql<boolean>`true`;
  for (;;) {
    const rows = await db
      .selectFrom("revisions")
      .innerJoin("bulletins", "seq", "bulletin_seq")
      .select(["seq", "revision", "topic", "body", "state"])
      .where(after)
      .orderBy("bulletin_seq")
      .orderBy("revision")
      .limit(BATCH)
      .execute();
    const keys = rows.map(({ seq, revision, state, ...text }) => [
      seq,
      revision,
      textKey(text, optionsIn(state, revision)),
    ]);
    // One statement for the batch, since building one for each row takes longer than running it.
    await sql`update revisions set text_key = value ->> 2 from ${listItems}(${JSON.stringify(keys)})
      where bulletin_seq = cast(value ->> 0 as bigint) and revision = cast(value ->> 1 as integer)`.execute(
      db,
    );
    const last = rows.at(-1);
    if (!last || rows.length < BATCH) return;
    after = sql<boolean>`(bulletin_seq, revision) > (${last.seq}, ${last.revision})`;
  }
}

/** Records who could be woken, how each wake fared, what an agent said that could not be read, and which texts are the same. */
export async function addHearing(tx: Tx): Promise<void> {
  await sql`alter table subscribers add column wakeable integer not null default 0`.execute(tx.db);
  await sql`alter table wakes add column output text`.execute(tx.db);
  for (const column of ["input_tokens", "output_tokens", "cost_nanos"])
    await sql`alter table wakes add column ${sql.ref(column)} bigint`.execute(tx.db);
  await sql`alter table outbox add column queued_ms bigint not null default 0`.execute(tx.db);
  await sql`alter table outbox add column fault text`.execute(tx.db);
  await sql`alter table revisions add column text_key text`.execute(tx.db);
  await sql`alter table hosted_agents add column about text`.execute(tx.db);
  await sql`create index bulletins_by_close on bulletins (closed_at) where closed_at is not null`.execute(
    tx.db,
  );
  const key = sql.raw(tx.engine === "sqlite" ? "integer" : "bigint");
  await sql`create table figures (
    bulletin_seq ${key} primary key, version bigint not null, json text not null)`.execute(tx.db);
  await sql`create table attachments (
    bulletin_seq bigint not null references bulletins (seq), digest text not null, text text not null,
    primary key (bulletin_seq, digest))`.execute(tx.db);
  await sql`create table origins (
    bulletin_seq bigint not null primary key references bulletins (seq), folder_host text,
    origin text not null)`.execute(tx.db);
  await fillTextKeys(tx);
  await sql`create index revisions_by_text on revisions (text_key, bulletin_seq)`.execute(tx.db);
  await sql`create index answers_late on answers (created_at) where late = 1`.execute(tx.db);
  // SQLite's own index already finds a word by its start.
  if (tx.engine === "postgres") {
    await sql`create index search_prefixes on search_passages
      using gin (array_to_tsvector(string_to_array(btrim(terms), ' '))) with (gin_pending_list_limit = 256)`.execute(
      tx.db,
    );
  }
}
