import { join } from "node:path";
import { onTestFinished } from "vitest";
import { applyMigrations } from "../../src/store/migrate.ts";
import { openPostgres } from "../../src/store/postgres/open.ts";
import { openSqlite } from "../../src/store/sqlite/open.ts";
import { databaseFor, NOON_MS, tempDir } from "./board.ts";

/** A database of the test's own. Each `open` connects to it as another process would. */
export function testDatabase(home = tempDir()) {
  const clock = { nowMs: NOON_MS };
  const url = databaseFor(home);
  async function open() {
    const store = await (url
      ? openPostgres(url, () => clock.nowMs)
      : openSqlite(join(home, "bulletins", "bulletins.db"), () => clock.nowMs));
    onTestFinished(() => store.close());
    return store;
  }
  return { clock, url, open };
}

export async function testStore() {
  const database = testDatabase();
  const store = await database.open();
  await store.write(applyMigrations);
  return { ...database, store };
}

/** A point at which a test holds a transaction: `reached` resolves when it gets there, and `open` lets it go. */
export function gate() {
  let arrive, open;
  const reached = new Promise((resolve) => (arrive = resolve));
  const opened = new Promise((resolve) => (open = resolve));
  const pass = () => {
    arrive();
    return opened;
  };
  return { reached, open, pass };
}
