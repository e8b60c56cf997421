import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { copyDatabase } from "../../board/open/copy.ts";
import { copyBoard } from "../copy/copy-board.ts";
import { TABLES } from "../copy/rows.ts";
import { writeMark } from "../marks.ts";
import { saveOrigin } from "../origins.ts";
import { openDatabase } from "../sqlite/driver.ts";
import { recordWakeStart } from "../wakes.ts";
import { replaceHostedAgents } from "../workers.ts";
import { attachFee, ORIGIN } from "../../../test/releases/fixture.ts";
import { databaseFor, tempDir, testBoard } from "../../../test/support/board.ts";
import { cli } from "../../../test/support/cli.ts";
import { PASSWORD } from "../../../test/support/postgres/server.ts";

const SETTINGS = { bulletinBoardChannel: "1", escalationChannel: "2" };
const QUIET = { beforeEmptying: async () => undefined, onProgress: () => undefined };

/** A SQLite board with rows in every table, and several pages in those with text keys. */
async function usedBoard() {
  const test = testBoard({ engine: "sqlite", settings: SETTINGS });
  const closed = await test.post({
    topic: "Rotate the signing key?",
    protocol: "majority",
    subscribers: ["ada"],
    attachments: attachFee(2),
  });
  await test.respond("ada", closed, "align", { response: "Oui, 日本 🧑‍🔬\r\n'quoted' \\" });
  const crowd = Array.from({ length: 450 }, (_, at) => `${["a_b", "a-b", "ab"][at % 3]}${at}`);
  const open = await test.post({ topic: "Who takes the pager?", subscribers: ["bo", ...crowd] });
  await test.respond("bo", open, "oppose", { response: "A sealed zeppelin." });
  await test.board.store.write(async (tx) => {
    await writeMark(tx, "paused", "operator");
    await replaceHostedAgents(tx, "host", ["lead", "ada", "bo", ...crowd]);
    await saveOrigin(tx, 1, ORIGIN);
    await recordWakeStart(tx, 1, { agentId: "ada", round: "discussion", revision: 1 });
    const rows = {
      threads: { bulletin_seq: 1, platform: "discord", thread_id: "9", state: "{}" },
      adoption_notes: { note: "kept" },
      evidence: { bulletin_seq: 1, gathered_at: 1, evidence: "{}" },
      held_commands: { bulletin_seq: 1, place: 0, key: "k", folder: null },
      tokens: { id: "t", hash: "h", actor: "agent:ada", created_at: 1 },
      house_rules: { board: "general", operator: "me", created_at: 1, text: "Keep the orders." },
    };
    for (const [table, row] of Object.entries(rows)) await tx.db.insertInto(table).values(row).execute();
  });
  return { ...test, closed, open, url: databaseFor(test.home) };
}

/** Every row, read without the copy's own paging and digests. */
const contentsOf = (store) =>
  store.read(async ({ db }) => {
    const contents = {};
    for (const table of TABLES) {
      const rows = await db.selectFrom(table).selectAll().execute();
      contents[table] = rows.map((row) => JSON.stringify(row)).toSorted();
    }
    return contents;
  });

const copy = (home, ...args) => cli(home, ["copy", "--json", ...args]);

describe("bulletin copy", () => {
  it("moves a board to PostgreSQL and back, and it works on at each stop", async () => {
    const test = await usedBoard();
    const original = await contentsOf(test.board.store);
    expect(Object.keys(original).filter((table) => original[table].length === 0)).toEqual([]);

    test.configure({ ...SETTINGS, database: test.url });
    const there = await cli(test.home, ["copy", "--to", "postgres"]);
    expect(there.stdout).toMatch(/Copied 2 bulletins and 2 answers .* verified every row/);
    expect(there.stderr).toMatch(/Copying: (\d+) of \1 rows\n(.*\n)*Verifying: \1 of \1 rows\n$/);
    expect(await test.board.store.read(async (tx) => tx.engine)).toBe("postgres");
    expect(await contentsOf(test.board.store)).toEqual(original);
    expect((await test.ok("operator", "list", { search: "zeppelin" })).count).toBe(1);
    expect((await test.ok("ada", "list", { search: "zeppelin" })).count).toBe(0);
    const added = await test.post({ topic: "Move the gondola?", subscribers: ["ada", "bo"] });
    await test.respond("ada", added, "align");
    const grown = await contentsOf(test.board.store);

    expect((await copy(test.home, "--to", "sqlite")).json().code).toBe("target_not_empty");
    const back = (await copy(test.home, "--to", "SQLite", "--replace")).json();
    expect(back.message).toContain('remove "database"');
    const backup = openDatabase(back.backup, true);
    expect(backup.prepare("select id from bulletins").all()).toHaveLength(2);
    backup.close();
    test.configure(SETTINGS);
    expect(await test.board.store.read(async (tx) => tx.engine)).toBe("sqlite");
    expect(await contentsOf(test.board.store)).toEqual(grown);
    for (const search of ["gondola", "signing"])
      expect((await test.ok("ada", "list", { search })).count).toBe(1);
    await test.respond("bo", added, "align");
  });

  it("takes a URL, never shows its password, and overwrites no board in PostgreSQL", async () => {
    const { home, url } = await usedBoard();
    const first = await cli(home, ["copy", "--to", url]);
    expect(first.stdout).toContain('set "database"');
    const second = await cli(home, ["copy", "--to", url, "--replace"]);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("target_not_empty") });
    const mistyped = await cli(home, ["copy", "--to", url.replace("postgres:", "postgress:")]);
    const unparsable = await cli(home, ["copy", "--to", url.replace("%2F", "/")]);
    expect([mistyped.code, unparsable.code]).toEqual([1, 1]);
    for (const { stdout, stderr } of [first, second, mistyped, unparsable])
      expect(stdout + stderr).not.toContain(PASSWORD.slice(3));
  });

  it("refuses an agent, a board in use, an empty source, and one database twice", async () => {
    const test = await usedBoard();
    const codeOf = async (...args) => (await copy(test.home, ...args)).json().code;
    expect(await codeOf("--to", test.url, "--as", "ada")).toBe("forbidden");
    expect(await codeOf("--to", "postgres")).toBe("invalid_argument");
    expect(await codeOf("--to", "sqlite", "--from", "sqlite")).toBe("invalid_argument");
    expect(await codeOf("--to", "sqlite", "--from", test.url, "--replace")).toBe("nothing_to_copy");
    await test.worker([]).pass();
    expect(await codeOf("--to", test.url)).toBe("board_in_use");
  });

  it("says when it had to replace a NUL", async () => {
    const { home, url, board } = await usedBoard();
    await board.store.write((tx) => sql`update answers set model = 'a' || char(0) || 'b'`.execute(tx.db));
    const [{ model }] = await board.store.read(({ db }) =>
      db.selectFrom("answers").select("model").execute(),
    );
    // Node 20's driver ends a text at its first NUL, so there the product never saw the rest.
    expect((await copy(home, "--to", url)).json().alteredTexts).toBe(model === "a" ? 0 : 2);
  });

  it("says when the source changed while it was being copied", async () => {
    const test = await usedBoard();
    let writing;
    const onProgress = () =>
      (writing ??= test.ok("lead", "update", { bulletinId: test.open, action: "withdraw" }));
    const copying = copyDatabase(test.board, { from: null, to: test.url, replace: false, onProgress });
    await expect(copying).rejects.toMatchObject({ code: "changed" });
    await writing;
  });
});

describe("a copy that goes wrong leaves the target empty", () => {
  const countBulletins = async (target) => (await contentsOf(target.board.store)).bulletins.length;

  it("when one value reads back differently", async () => {
    const [source, target] = [await usedBoard(), testBoard({ home: tempDir() })];
    await target.board.store.write((tx) =>
      sql`alter table answers alter column body type char(200)`.execute(tx.db),
    );
    await expect(copyBoard(source.board.store, target.board.store, QUIET)).rejects.toMatchObject({
      code: "copy_failed",
      message: expect.stringContaining("answers"),
    });
    expect(await countBulletins(target)).toBe(0);
  });

  it("when it is cut short", async () => {
    const [source, target] = [await usedBoard(), testBoard()];
    function onProgress({ done }) {
      if (done > 300) throw new Error("cut");
    }
    await expect(copyBoard(source.board.store, target.board.store, { ...QUIET, onProgress })).rejects.toThrow(
      "cut",
    );
    expect(await countBulletins(target)).toBe(0);
  });
});
