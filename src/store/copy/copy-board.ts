import { BulletinError } from "../../common/errors.ts";
import { storable } from "../postgres/session.ts";
import type { Store, Tx } from "../store.ts";
import { continueKeys, countRows, digestOf, pagesOf, type Row, type Table, TABLES } from "./rows.ts";

export interface Progress {
  step: "Copying" | "Verifying";
  done: number;
  total: number;
}

export interface CopyOptions {
  /** Runs once no other write can reach the target, and before it is emptied. It may refuse. */
  beforeEmptying(target: Tx): Promise<void>;
  onProgress(progress: Progress): void;
}

export interface Copied {
  rows: Record<string, number>;
  /** Texts in which a NUL, which PostgreSQL cannot hold, became U+FFFD. */
  alteredTexts: number;
}

const storableRow = (row: Row): Row =>
  Object.fromEntries(Object.entries(row).map(([name, value]) => [name, storable(value)]));

const countAltered = (rows: Row[]): number =>
  rows.flatMap((row) => Object.values(row)).filter((value) => storable(value) !== value).length;

const mismatch = (table: Table): BulletinError =>
  new BulletinError(
    "copy_failed",
    `The copy of the table ${table} did not match its source when it was read back, so nothing was changed. ` +
      `Check both databases with "bulletin doctor", then copy again.`,
  );

async function transfer(source: Tx, target: Tx, { onProgress }: CopyOptions): Promise<Copied> {
  const copied: Copied = { rows: {}, alteredTexts: 0 };
  for (const table of TABLES) copied.rows[table] = await countRows(source, table);
  const total = Object.values(copied.rows).reduce((sum, count) => sum + count, 0);

  const digests = new Map<Table, bigint>();
  let done = 0;
  for (const table of TABLES) {
    let digest = 0n;
    for await (const page of pagesOf(source, table)) {
      const rows = page.map(storableRow);
      await target.db.insertInto(table).values(rows).execute();
      digest += digestOf(rows);
      copied.alteredTexts += countAltered(page);
      onProgress({ step: "Copying", done: (done += rows.length), total });
    }
    digests.set(table, digest);
    await continueKeys(target, table);
  }

  done = 0;
  for (const table of TABLES) {
    let digest = 0n;
    for await (const rows of pagesOf(target, table)) {
      digest += digestOf(rows);
      onProgress({ step: "Verifying", done: (done += rows.length), total });
    }
    if (digest !== digests.get(table) || (await countRows(target, table)) !== copied.rows[table])
      throw mismatch(table);
  }
  return copied;
}

/** Makes `to` hold one snapshot of `from`. The copy is read back before it commits, so it lands whole or not at all. */
export function copyBoard(from: Store, to: Store, options: CopyOptions): Promise<Copied> {
  // Two databases, so nesting cannot deadlock. If the inner one is run again, it reads the same snapshot.
  return from.read((source) =>
    to.write(async (target) => {
      await target.lock("post");
      await target.lock("history");
      await options.beforeEmptying(target);
      for (const table of ["figures" as const, ...TABLES.toReversed()])
        await target.db.deleteFrom(table).execute();
      return transfer(source, target, options);
    }),
  );
}
