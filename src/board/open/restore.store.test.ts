import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { sqlitePath } from "./open-store.ts";
import { openSqlite } from "../../store/sqlite/open.ts";
import { findToken } from "../../store/tokens.ts";
import { recordWorker, removeWorker } from "../../store/workers.ts";
import { tempDir, testBoard } from "../../../test/support/board.ts";
import { cli, spawnCli } from "../../../test/support/cli.ts";

const WORKER = { id: "w", role: "serve", facts: {} };
const run = async (home, ...argv) => (await cli(home, [...argv, "--json"])).json();
const topicsIn = async (home) =>
  (await run(home, "list", "--status=all")).bulletins.map(({ topic }) => topic);

/** A board that holds "Before" and "After", and a backup from between the two, taken while a worker ran. */
async function backedUp(options) {
  const t = testBoard(options);
  await t.post({ topic: "Before" });
  await t.board.store.write((tx) => recordWorker(tx, WORKER));
  const { path: file } = await run(t.home, "backup");
  await t.board.store.write((tx) => removeWorker(tx, WORKER.id));
  await t.post({ topic: "After" });
  return { ...t, file, path: sqlitePath(t.home) };
}

it("restores twice in a row under an open board, and what it kept undoes that", async () => {
  const t = await backedUp();
  const bytes = readFileSync(t.file);
  const first = await run(t.home, "restore", t.file);
  expect(first).toMatchObject({ status: "ok", count: 1 });
  await t.post({ topic: "Between" });
  expect((await run(t.home, "restore", t.file)).status).toBe("ok");
  expect(await topicsIn(t.home)).toEqual(["Before"]);
  expect((await t.ok("operator", "list", { search: "before" })).count).toBe(1);
  expect((await run(t.home, "restore", first.replaced)).status).toBe("ok");
  expect(await topicsIn(t.home)).toEqual(["After", "Before"]);
  expect(readFileSync(t.file).equals(bytes)).toBe(true);
  expect(readdirSync(dirname(t.path)).filter((name) => !name.startsWith("bulletins.db"))).toEqual([]);
});

it("brings back no token that was revoked after the backup", async () => {
  const { home, board } = testBoard();
  const leaked = await run(home, "token", "create", "--agent=ada");
  const sound = await run(home, "token", "create", "--agent=bo");
  const { path } = await run(home, "backup");
  await run(home, "token", "revoke", "ada");
  expect((await run(home, "restore", path)).status).toBe("ok");
  const holderOf = async ({ token }) => (await board.store.read((tx) => findToken(tx, token)))?.actor.id;
  expect([await holderOf(leaked), await holderOf(sound)]).toEqual([undefined, "bo"]);
});

it("refuses an agent, a running worker, and any file that is no sound board", async () => {
  const t = await backedUp();
  const good = readFileSync(t.file);
  const codeFor = async (bytes) => {
    const file = join(tempDir(), "copy.db");
    if (bytes !== null) writeFileSync(file, bytes);
    return (await run(t.home, "restore", file)).code;
  };
  expect(await codeFor(null)).toBe("unreadable_file");
  for (const bytes of [
    "",
    "Dear diary",
    good.subarray(0, 20_480),
    Buffer.from(good).fill(255, 12_288, 16_384),
  ])
    expect(await codeFor(bytes)).toBe("database_corrupt");
  expect((await run(t.home, "restore", t.file, "--as=ada")).code).toBe("forbidden");
  await t.board.store.write((tx) => recordWorker(tx, WORKER));
  expect(await codeFor(good)).toBe("board_in_use");
  expect(await topicsIn(t.home)).toEqual(["After", "Before"]);
});

it("upgrades a copy in format 1, and refuses one from a newer release", async () => {
  const { home } = testBoard();
  const file = join(tempDir(), "old.db");
  writeFileSync(
    file,
    gunzipSync(readFileSync(join(import.meta.dirname, "../../../test/releases/fixtures/format-1.db.gz"))),
  );
  const restored = await run(home, "restore", file);
  expect(restored.count).toBeGreaterThan(1);
  expect(restored.damaged).toBeUndefined();
  expect((await run(home, "stats")).total.posted).toBe(restored.count);
  const store = await openSqlite(file);
  await store.write(({ db }) => sql`insert into migrations values (99, 0)`.execute(db));
  await store.close();
  expect((await run(home, "restore", file)).code).toBe("database_too_new");
});

/** A mailroom that no connection has touched: Node 20's driver keeps a closed one's lock for a while. */
function freshMailroom() {
  const home = tempDir();
  mkdirSync(dirname(sqlitePath(home)));
  return { home, path: sqlitePath(home) };
}

describe("over a SQLite file", () => {
  it.each(["missing", "overwritten", "cut off"])(
    "that is %s, beside stale -wal and -shm files",
    async (fault) => {
      const t = await backedUp({ engine: "sqlite" });
      const { home, path } = freshMailroom();
      const ruin = fault === "cut off" ? readFileSync(t.file).subarray(0, 5000) : Buffer.from("Dear diary");
      const stale = readFileSync(`${t.path}-wal`).subarray(0, 30_000);
      if (fault !== "missing") writeFileSync(path, ruin);
      writeFileSync(`${path}-wal`, stale);
      writeFileSync(`${path}-shm`, readFileSync(`${t.path}-shm`));

      const { replaced } = await run(home, "restore", t.file);
      expect(readFileSync(`${replaced}-wal`).equals(stale)).toBe(true);
      expect(existsSync(replaced) && readFileSync(replaced).equals(ruin)).toBe(fault !== "missing");
      expect(await topicsIn(home)).toEqual(["Before"]);
      expect((await run(home, "restore", t.file)).status).toBe("ok");
    },
  );

  it("that has lost a table, only if nothing has it open", async () => {
    const t = await backedUp({ engine: "sqlite" });
    await t.board.store.write(({ db }) => sql`drop table workers`.execute(db));
    expect((await spawnCli(t.home, ["restore", t.file, "--json"]).ended).json().code).toBe("board_in_use");
    await t.board.close();
    const { home, path } = freshMailroom();
    writeFileSync(path, readFileSync(t.path));
    expect((await run(home, "restore", t.file)).status).toBe("ok");
    expect(await topicsIn(home)).toEqual(["Before"]);
  });
});
