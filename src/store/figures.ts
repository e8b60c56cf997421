import { sql } from "kysely";
import { among } from "./select-tuples.ts";
import type { Tx } from "./store.ts";
import type { FiguresTable } from "./tables.ts";

const latestChange = (seq: string) =>
  sql<number>`coalesce((select max(id) from history where history.bulletin_seq = ${sql.ref(seq)}), 0)`;

/** Leaves out any bulletin that has changed since, as a late answer changes a closed one. */
export const loadFigures = ({ db }: Tx, seqs: number[]) =>
  db
    .selectFrom("figures")
    .select(["bulletin_seq", "json"])
    .where(among("bulletin_seq", seqs))
    .where("version", "=", latestChange("figures.bulletin_seq"))
    .execute();

/** By key, the id of each bulletin's latest change. */
export async function loadVersions({ db }: Tx, seqs: number[]): Promise<Map<number, number>> {
  const rows = await db
    .selectFrom("bulletins")
    .select(["seq", latestChange("seq").as("version")])
    .where(among("seq", seqs))
    .execute();
  return new Map(rows.map(({ seq, version }) => [seq, version]));
}

export async function saveFigures({ db }: Tx, rows: FiguresTable[]): Promise<void> {
  await db
    .insertInto("figures")
    .values(rows)
    .onConflict((conflict) =>
      conflict
        .column("bulletin_seq")
        .doUpdateSet(({ ref }) => ({ version: ref("excluded.version"), json: ref("excluded.json") })),
    )
    .execute();
}
