import { join } from "node:path";
import type { Settings } from "../config/settings.ts";
import { BulletinError } from "../core/errors.ts";
import { applyMigrations, FORMAT_VERSION, readFormatVersion } from "../store/migrate.ts";
import { openSqlite } from "../store/sqlite/open.ts";
import type { Clock, Store, Tx } from "../store/store.ts";

export const sqlitePath = (home: string): string => join(home, "bulletins", "bulletins.db");

async function upgrade(tx: Tx): Promise<void> {
  if ((await readFormatVersion(tx)) === 0 && (await tx.hasTable("bulletins"))) {
    throw new BulletinError(
      "earlier_database",
      "This database was written by the earlier plugin, and was left untouched. Choose another mailroom.",
    );
  }
  await applyMigrations(tx);
}

export async function openStore(home: string, _settings: Settings, clock?: Clock): Promise<Store> {
  const store = await openSqlite(sqlitePath(home), clock);
  try {
    if ((await store.read(readFormatVersion)) < FORMAT_VERSION) await store.write(upgrade);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}
