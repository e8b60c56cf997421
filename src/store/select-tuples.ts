import { type RawBuilder, type Selectable, sql } from "kysely";
import type { Tx } from "./store.ts";
import type { Tables } from "./tables.ts";

type Row<Table extends keyof Tables> = Selectable<Tables[Table]>;
type Tuple<Table extends keyof Tables, Columns> = {
  [At in keyof Columns]: Row<Table>[Columns[At] & keyof Row<Table>];
};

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
