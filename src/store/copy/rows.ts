import { createHash } from "node:crypto";
import { sql } from "kysely";
import type { Tx } from "../store.ts";
import type { Tables } from "../tables.ts";

/** The target has its own format version, workers announce themselves anew, and figures are worked out again. */
export type Table = Exclude<keyof Tables, "migrations" | "workers" | "figures">;
export type Row = Record<string, unknown>;

/** Each table's key, parents first. A new table does not compile until it is listed here. */
const KEYS: { [Name in Table]: (keyof Tables[Name] & string)[] } = {
  bulletins: ["seq"],
  revisions: ["bulletin_seq", "revision"],
  attachments: ["bulletin_seq", "digest"],
  origins: ["bulletin_seq"],
  evidence: ["bulletin_seq"],
  held_commands: ["bulletin_seq", "place"],
  subscribers: ["bulletin_seq", "agent_id"],
  answers: ["id"],
  history: ["id"],
  outbox: ["id"],
  wakes: ["id"],
  threads: ["bulletin_seq"],
  adoption_notes: ["id"],
  marks: ["name"],
  hosted_agents: ["host", "agent_id"],
  tokens: ["id"],
  house_rules: ["id"],
  search_passages: ["id"],
  search_backlog: ["bulletin_seq"],
};

export const TABLES = Object.keys(KEYS) as Table[];

/** A row can hold 400 kB of text. */
const PAGE_ROWS = 200;

export async function* pagesOf({ db }: Tx, table: Table): AsyncGenerator<Row[]> {
  const key: string[] = KEYS[table];
  const columns = sql.join(key.map((name) => sql.ref(name)));
  let after = sql`true`;
  for (;;) {
    const { rows } = await sql<Row>`
      select * from ${sql.table(table)} where ${after} order by ${columns} limit ${sql.lit(PAGE_ROWS)}`.execute(
      db,
    );
    const last = rows.at(-1);
    if (!last) return;
    yield rows;
    after = sql`(${columns}) > (${sql.join(key.map((name) => last[name]))})`;
  }
}

export async function countRows({ db }: Tx, table: Table): Promise<number> {
  const { count } = await db
    .selectFrom(table)
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .executeTakeFirstOrThrow();
  return count;
}

/** Digests are summed, since the engines put text keys in different orders. */
export const digestOf = (rows: Row[]): bigint =>
  rows
    .map((row) =>
      createHash("sha256")
        .update(JSON.stringify(row, Object.keys(row).toSorted()))
        .digest("hex"),
    )
    .reduce((sum, hex) => sum + BigInt(`0x${hex}`), 0n);

/** SQLite carries on from the highest key by itself. PostgreSQL has to be told. */
export async function continueKeys({ db, engine }: Tx, table: Table): Promise<void> {
  if (engine !== "postgres") return;
  const { rows } = await sql<{ name: string }>`
    select attname as name from pg_attribute where attrelid = ${table}::regclass and attidentity <> ''`.execute(
    db,
  );
  for (const { name } of rows) {
    await sql`select setval(pg_get_serial_sequence(${table}, ${name}), max(${sql.ref(name)}))
      from ${sql.table(table)}`.execute(db);
  }
}
