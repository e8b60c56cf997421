import fs, { existsSync, readdirSync, readlinkSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { sql } from "kysely";
import { expect, it, onTestFinished, vi } from "vitest";
import { tempDir } from "../../../test/support/board.ts";
import { checkDatabase } from "../../doctor/database.ts";
import { applyMigrations } from "../migrate.ts";
import { chooseDriver } from "./driver.ts";
import { openSqlite } from "./open.ts";

const run = async (tx, text) => (await sql.raw(text).execute(tx.db)).rows[0];

it.each([
  ["20.20.2", undefined, "@photostructure/sqlite"],
  ["24.0.0", "3.49.1", "@photostructure/sqlite"],
  ["24.14.0", "3.51.2", "@photostructure/sqlite"],
  ["24.15.0", "3.51.3", "node:sqlite"],
  ["26.1.0", "3.100.0", "node:sqlite"],
])("on Node %s with SQLite %s, uses %s", (node, sqlite, driver) => {
  expect(chooseDriver({ node, sqlite })).toBe(driver);
});

it.each([
  ["virtiofs", 0x65735546],
  ["9p", 0x01021997],
  ["SMB, as a signed number", 0xff534d42 | 0],
])("leaves WAL on %s, where writers still take turns, and doctor says so", async (_, type) => {
  const home = tempDir();
  const path = join(home, "bulletins.db");
  const statfs = vi.spyOn(fs, "statfsSync").mockReturnValue({ type });
  syncBuiltinESMExports();
  onTestFinished(() => {
    statfs.mockRestore();
    syncBuiltinESMExports();
  });
  const stores = [await openSqlite(path), await openSqlite(path)];
  onTestFinished(() => Promise.all(stores.map((store) => store.close())));
  const [first] = stores;
  await first.write(applyMigrations);
  await first.write((tx) => run(tx, "create table tally as select 0 as n"));
  const count = (store) => [
    store.write((tx) => run(tx, "update tally set n = n + 1")),
    store.read((tx) => run(tx, "select n from tally")),
  ];
  await Promise.all([...stores, ...stores, ...stores].flatMap(count));

  expect(await first.read((tx) => run(tx, "select n, journal_mode from tally, pragma_journal_mode"))).toEqual(
    { n: 6, journal_mode: "delete" },
  );
  expect(await first.read((tx) => checkDatabase(tx, home))).toContainEqual(
    expect.objectContaining({ code: "shared_mount" }),
  );
});

it.runIf(existsSync("/proc/self/fd"))(
  "lets go of its files, though the closed store is still held",
  async () => {
    const folder = tempDir();
    const closed = [];
    for (let restart = 0; restart < 5; restart += 1) {
      const store = await openSqlite(join(folder, "board.db"));
      await store.write((tx) => run(tx, "create table if not exists t (n)"));
      await store.close();
      closed.push(store);
    }
    setFlagsFromString("--expose-gc");
    const collect = runInNewContext("gc");
    const listOpenFiles = () =>
      readdirSync("/proc/self/fd")
        .map((descriptor) => `/proc/self/fd/${descriptor}`)
        .filter((link) => existsSync(link) && readlinkSync(link).startsWith(folder));
    await expect.poll(() => (collect(), listOpenFiles()), { timeout: 10_000 }).toEqual([]);
    expect(closed).toHaveLength(5);
  },
);
