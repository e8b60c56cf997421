import { sql } from "kysely";
import { BulletinError } from "../../common/errors.ts";
import type { Tx } from "../store.ts";

/** A row of the earlier plugin's database. Nothing checked what went in, so every column is text or null. */
export type Row = Readonly<Record<string, string | null>>;

export interface EarlierTables {
  bulletins: Row[];
  subscribers: Row[];
  answers: Row[];
}

/** Those that refer to `bulletins` come first, or their foreign keys would stop it being dropped. */
const TABLES = [
  "bulletins_fts",
  "responses_fts",
  "bulletin_cursors",
  "bulletin_responses",
  "bulletin_subscribers",
  "bulletins",
];

async function listColumns({ db }: Tx, table: string): Promise<string[]> {
  const { rows } = await sql<{ name: string }>`select name from pragma_table_info(${table})`.execute(db);
  return rows.map(({ name }) => name);
}

async function readRows(tx: Tx, table: string): Promise<Row[]> {
  // As text, since a column can hold a blob or an integer too large for a double.
  const columns = (await listColumns(tx, table)).map(
    (name) => sql`cast(${sql.id(name)} as text) as ${sql.id(name)}`,
  );
  if (columns.length === 0) return [];
  return (await sql<Row>`select ${sql.join(columns)} from ${sql.id(table)} order by rowid`.execute(tx.db))
    .rows;
}

/** Null if the database has none of the earlier plugin's tables. The full-text indexes may be unsound, and are not read. */
export async function readEarlierTables(tx: Tx, path: string): Promise<EarlierTables | null> {
  const columns = await listColumns(tx, "bulletins");
  if (columns.length === 0) return null;
  if (!["id", "topic", "body", "created_by"].every((name) => columns.includes(name))) {
    throw new BulletinError(
      "unknown_database",
      `${path} was written by some other program, and was left untouched. Move it aside, or choose another mailroom.`,
    );
  }
  return {
    bulletins: await readRows(tx, "bulletins"),
    subscribers: await readRows(tx, "bulletin_subscribers"),
    answers: await readRows(tx, "bulletin_responses"),
  };
}

export async function dropEarlierTables({ db }: Tx): Promise<void> {
  for (const table of TABLES) await sql`drop table if exists ${sql.id(table)}`.execute(db);
}
