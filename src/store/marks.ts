import { BulletinError } from "../common/errors.ts";
import type { Tx } from "./store.ts";

// A mark is one named fact about the whole mailroom, such as who paused it.

export async function readMark({ db }: Tx, name: string): Promise<string | null> {
  const row = await db.selectFrom("marks").select("value").where("name", "=", name).executeTakeFirst();
  return row?.value ?? null;
}

export async function writeMark({ db }: Tx, name: string, value: string | null): Promise<void> {
  if (value === null) {
    await db.deleteFrom("marks").where("name", "=", name).execute();
    return;
  }
  await db
    .insertInto("marks")
    .values({ name, value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
}

/** The key behind the digests that readers get of secrets. No operation gives it out. */
export async function loadBoardKey(tx: Tx): Promise<string> {
  const key = await readMark(tx, "board_key");
  if (key !== null) return key;
  throw new BulletinError(
    "database_corrupt",
    'The row "board_key" is missing from the table "marks". Restore a backup, or add the row with a long random value.',
  );
}
