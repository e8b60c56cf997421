import { readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { sql } from "kysely";
import { describe, expect, it, onTestFinished } from "vitest";
import { sqlitePath } from "../board/open/open-store.ts";
import { runWorker } from "../delivery/run-worker.ts";
import { FORMAT_VERSION } from "./migrate.ts";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";
import { mountSmallDisk, NEEDS_MOUNT } from "../../test/support/faults/small-disk.ts";

const POST = { topic: "Another?", body: "Text. ".repeat(15_000), subscribers: ["ada"] };
const PAGE_BYTES = 4096;

const onSqlite = (home) => testBoard({ engine: "sqlite", home });
const run = (store, query) => store.write(async ({ db }) => (await query.execute(db)).rows);

async function closedBoard() {
  const { board, home, post } = onSqlite();
  const bulletinId = await post();
  const [{ rootpage }] = await run(
    board.store,
    sql`select rootpage from sqlite_schema where name = 'history'`,
  );
  await board.close();
  const path = sqlitePath(home);
  return { home, path, bulletinId, good: readFileSync(path), historyAt: (rootpage - 1) * PAGE_BYTES };
}

describe("a corrupt database", () => {
  const DAMAGE = {
    "that is not a database": () => Buffer.from("Dear diary, ".repeat(500)),
    "with a ruined header": ({ good }) => Buffer.from(good).fill(0xff, 0, 100),
    "that was cut off": ({ good }) => good.subarray(0, 5 * PAGE_BYTES),
    "with a ruined page, met late in a write": ({ good, historyAt }) =>
      Buffer.from(good).fill(0xff, historyAt, historyAt + PAGE_BYTES),
  };

  it.each(Object.keys(DAMAGE))("%s is named, and left as it was", async (kind) => {
    const closed = await closedBoard();
    const damaged = DAMAGE[kind](closed);
    writeFileSync(closed.path, damaged);
    const { code, json } = await cli(closed.home, [
      "post",
      "--topic=T",
      "--body=B",
      "--subscribers=ada",
      "--json",
    ]);
    expect(code).toBe(1);
    expect(json()).toMatchObject({ code: "database_corrupt", message: expect.stringContaining(closed.path) });
    expect(readFileSync(closed.path).equals(damaged)).toBe(true);
  });

  it("is outlived by a worker, which carries on once it is restored", async () => {
    const { home, path, good, bulletinId } = await closedBoard();
    writeFileSync(path, "Dear diary, ".repeat(500));
    const { board, show, ok } = onSqlite(home);
    const warnings = [];
    const worker = runWorker({ board, role: "test", couriers: [], warn: (text) => warnings.push(text) });
    onTestFinished(() => worker.stop());
    await expect
      .poll(() => warnings, { timeout: 30_000 })
      .toEqual([expect.stringContaining("restore a backup")]);
    writeFileSync(path, good);
    worker.nudge();
    await expect
      .poll(async () => (await ok("operator", "outbox")).workers, { timeout: 30_000 })
      .toEqual(["test"]);
    expect((await show(bulletinId)).topic).toBe("Ship it?");
  });
});

describe("a full disk", () => {
  async function expectRefusalThenRecovery({ board, post, call, ok }, disk) {
    const bulletinId = await post();
    const listed = async () => (await ok("operator", "list")).bulletins.map(({ id }) => id);
    await disk.fill();
    expect(await call("lead", "post", POST)).toMatchObject({
      code: "disk_full",
      message: expect.stringMatching(/nothing was changed\. Free some space/),
    });
    expect(await listed()).toEqual([bulletinId]);
    await disk.free();
    expect(await ok("lead", "post", POST)).toMatchObject({ duplicate: false });
    expect(await run(board.store, sql`pragma integrity_check`)).toEqual([{ integrity_check: "ok" }]);
  }

  it("refuses a write whole, still reads, and recovers: by SQLite's own limit", async () => {
    const test = onSqlite();
    const limit = (pages) => run(test.board.store, sql`pragma max_page_count = ${sql.lit(pages)}`);
    await expectRefusalThenRecovery(test, { fill: () => limit(1), free: () => limit(1e6) });
  });

  it("refuses a write whole, still reads, and recovers: on a real file system", async ({ skip }) => {
    const home = tempDir();
    const disk = mountSmallDisk(dirname(sqlitePath(home)));
    if (!disk) return skip(NEEDS_MOUNT);
    onTestFinished(disk.unmount);
    await expectRefusalThenRecovery(onSqlite(home), disk);
  });
});

it("a database from a newer release is refused by a running process and by a new one", async () => {
  const { board, home, post, call } = testBoard();
  await post();
  await run(board.store, sql`insert into migrations values (${FORMAT_VERSION + 1}, 0)`);
  const refusal = { code: "database_too_new", message: expect.stringContaining("Upgrade bulletin-tools") };
  expect(await call("lead", "post", POST)).toMatchObject(refusal);
  expect(await testBoard({ home }).call("lead", "list")).toMatchObject(refusal);
  expect(await board.store.read(({ db }) => db.selectFrom("bulletins").select("id").execute())).toHaveLength(
    1,
  );
});
