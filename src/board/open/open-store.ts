import { join } from "node:path";
import type { Settings } from "../../config/settings.ts";
import { applyMigrations, FORMAT_VERSION, guardFormat, readFormatVersion } from "../../store/migrate.ts";
import { openSqlite } from "../../store/sqlite/open.ts";
import type { Clock, Store, Tx } from "../../store/store.ts";

export const sqlitePath = (home: string): string => join(home, "bulletins", "bulletins.db");

async function upgrade(tx: Tx, home: string, settings: Settings): Promise<void> {
  // Read again under the lock: another process may have got there first.
  if (tx.engine !== "sqlite" || (await readFormatVersion(tx)) > 0) return applyMigrations(tx);
  const { createAndAdopt } = await import("../../adopt/adopt.ts");
  await createAndAdopt(tx, home, sqlitePath(home), settings);
}

export async function openStore(home: string, settings: Settings, clock?: Clock): Promise<Store> {
  const store = settings.database
    ? await (await import("../../store/postgres/open.ts")).openPostgres(settings.database, clock)
    : await openSqlite(sqlitePath(home), clock);
  try {
    if ((await store.read(readFormatVersion)) < FORMAT_VERSION)
      await store.write((tx) => upgrade(tx, home, settings));
    return guardFormat(store);
  } catch (error) {
    await store.close();
    throw error;
  }
}
