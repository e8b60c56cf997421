import { type RawBuilder, type Selectable, sql } from "kysely";
import type { Tx } from "./store.ts";
import type { Tables } from "./tables.ts";

type Row<Table extends keyof Tables> = Selectable<Tables[Table]>;
type Tuple<Table extends keyof Tables, Columns> = {
  [At in keyof Columns]: Row<Table>[Columns[At] & keyof Row<Table>];
};

/** Give at least one key, in rising order. A range is quicker to read, and to ask for, than a list. */
export function among(column: string, seqs: number[]): RawBuilder<boolean> {
  const [first = 0, last = 0] = [seqs[0], seqs.at(-1)];
  return last - first + 1 === seqs.length
    ? sql`${sql.ref(column)} between ${first} and ${last}`
    : sql`${sql.ref(column)} in (${sql.join(seqs)})`;
}

/** Many short rows, each as the values of `columns`, in no particular order. */
export async function selectTuples<
  Table extends keyof Tables,
  const Columns extends readonly (keyof Row<Table> & string)[],
>(
  { db, engine }: Tx,
  table: Table,
  columns: Columns,
  where: RawBuilder<boolean>,
): Promise<Tuple<Table, Columns>[]> {
  const list = sql.raw(columns.join(", "));
  const source = sql`from ${sql.table(table)} where ${where}`;
  if (engine === "sqlite") {
    // The driver takes four times as long to make the rows as JSON.parse does.
    const packed = await sql<{ json: string }>`select json_group_array(json_array(${list})) as json ${source}`
      .execute(db)
      // JSON cannot hold the bytes in a damaged row. The plain query can, and repeats any other error.
      .catch(() => null);
    if (packed?.rows[0]) return JSON.parse(packed.rows[0].json) as Tuple<Table, Columns>[];
  }
  const { rows } = await sql<Record<string, unknown>>`select ${list} ${source}`.execute(db);
  return rows.map((row) => columns.map((name) => row[name])) as unknown as Tuple<Table, Columns>[];
}
