import { type Kysely, sql } from "kysely";

// Both indexes say only which passages hold a term. A phrase is then checked in the passage itself.

const SQLITE_INDEX = [
  sql`create virtual table search_index using fts5(
    terms, content = 'search_passages', content_rowid = 'id', tokenize = 'ascii', columnsize = 0, detail = none
  )`,
  sql`create trigger search_passage_added after insert on search_passages begin
    insert into search_index (rowid, terms) values (new.id, new.terms);
  end`,
  sql`create trigger search_passage_removed after delete on search_passages begin
    insert into search_index (search_index, rowid, terms) values ('delete', old.id, old.terms);
  end`,
];

// Every look-up reads the whole pending list, which by default grows to 4 MB.
const POSTGRES_INDEX = [
  sql`create index search_index on search_passages using gin (string_to_array(terms, ' '))
    with (gin_pending_list_limit = 256)`,
];

export async function createSearchTables(db: Kysely<unknown>, engine: "sqlite" | "postgres"): Promise<void> {
  await db.schema
    .createTable("search_passages")
    .addColumn("id", engine === "sqlite" ? "integer" : "bigint", (column) => column.primaryKey())
    .addColumn("bulletin_seq", "integer", (column) => column.notNull())
    .addColumn("kind", "text", (column) => column.notNull())
    .addColumn("source", "integer", (column) => column.notNull())
    .addColumn("terms", "text", (column) => column.notNull())
    .execute();
  await db.schema
    .createIndex("search_passages_by_bulletin")
    .unique()
    .on("search_passages")
    .columns(["bulletin_seq", "kind", "source"])
    .execute();
  await db.schema
    .createTable("search_backlog")
    .addColumn("bulletin_seq", "integer", (column) => column.primaryKey())
    .execute();
  for (const statement of engine === "sqlite" ? SQLITE_INDEX : POSTGRES_INDEX) await statement.execute(db);
}
