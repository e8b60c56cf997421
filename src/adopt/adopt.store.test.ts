import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, it } from "vitest";
import { createAndAdopt } from "./adopt.ts";
import { loadReport } from "../store/adoption.ts";
import { parseTime } from "./time.ts";
import { sqlitePath } from "../board/open/open-store.ts";
import { openSqlite } from "../store/sqlite/open.ts";
import { DAY, MINUTE, NOON_MS, tempDir, testBoard } from "../../test/support/board.ts";
import { cli, spawnCli } from "../../test/support/cli.ts";
import { at, earlierMailroom } from "../../test/support/earlier-mailroom.ts";

const CHAT = { bulletinBoardChannel: "100", escalationChannel: "200", announceClosures: true };

/** Copied while open, so that its rows are in the `-wal` file alone. */
function earlierHome(fill, options) {
  const [live, home] = [tempDir(), tempDir()];
  const earlier = earlierMailroom(live, options);
  fill(earlier);
  cpSync(live, home, { recursive: true, filter: (path) => !path.endsWith("-shm") });
  earlier.close();
  return home;
}

const adopted = (fill, options) =>
  testBoard({ engine: "sqlite", home: earlierHome(fill, options), settings: CHAT });
const rowsOf = (t, table) => t.board.store.read((tx) => tx.db.selectFrom(table).selectAll().execute());
const notesOf = async (t) => (await t.board.store.read(loadReport)).notes;

function query(path, sql) {
  const db = new DatabaseSync(path);
  const rows = db
    .prepare(sql)
    .all()
    .map((row) => ({ ...row }));
  db.close();
  return rows;
}

function usual(earlier) {
  earlier.bulletin("blt-1", ["db", "ops"], {
    topic: "Upgrade to v1.2.3? 升级",
    body: "  Line one.\r\n\nLine 'two'.\n",
    status: "closed",
    protocol: "consensus",
    round: "critique",
    urgent: 1,
    closed_at: at(30),
    resolution: "consensus",
    thread_id: "1483041877312045101",
    closed_notify: "channel:7",
    timeout_minutes: 240,
  });
  earlier.answer("blt-1", "ops", {
    position: "partial",
    reservations: "Keep a way back.",
    created_at: at(9),
  });
  earlier.answer("blt-1", "db", { body: "Sequences are not replicated.", created_at: at(8) });
  earlier.answer("blt-1", "db", { round: "critique", created_at: at(10) });
  earlier.bulletin("blt-1-sub-1", ["db", "dev", "ops"], {
    protocol: "majority",
    parent_id: "blt-1",
    timeout_minutes: 5,
  });
  earlier.answer("blt-1-sub-1", "db");
  earlier.bulletin("notice", ["db"], { protocol: "fyi", urgent: 1, created_at: at(50) });
  earlier.file("blt-1-sub-1", ["db", "dev", "ops"], { createdBy: "kim" });
  earlier.file("only a file", ["dev", "pm"], {
    body: "About zebras.",
    urgent: true,
    parentId: "blt-1",
    threadId: "42",
  });
}

describe("an earlier mailroom", () => {
  it("opens with every field as it was stored", async () => {
    const t = adopted(usual);
    expect(await t.show("blt-1")).toMatchObject({
      topic: "Upgrade to v1.2.3? 升级",
      body: "  Line one.\r\n\nLine 'two'.\n",
      status: "closed",
      protocol: "consensus",
      round: "critique",
      urgent: true,
      createdBy: "bulletin-post",
      createdAt: at(0),
      closedAt: at(30),
      resolution: "consensus",
      approved: true,
      subscribers: ["db", "ops"],
      responses: [
        {
          agentId: "db",
          position: "align",
          body: "Sequences are not replicated.",
          reservations: null,
          timestamp: at(8),
        },
        {
          agentId: "ops",
          position: "partial",
          body: "ops on blt-1",
          reservations: "Keep a way back.",
          timestamp: at(9),
        },
      ],
      critiques: [{ agentId: "db", position: "align", body: "db on blt-1", timestamp: at(10) }],
    });
    expect(await t.show("blt-1-sub-1")).toMatchObject({
      parentId: "blt-1",
      createdBy: "bulletin-post",
      responseCount: 1,
    });
    expect(await t.show("only a file")).toMatchObject({
      status: "open",
      urgent: true,
      createdBy: "kim",
      parentId: "blt-1",
      subscribers: ["dev", "pm"],
    });
    expect((await rowsOf(t, "threads")).map((row) => row.thread_id)).toEqual(["1483041877312045101", "42"]);
    expect(await t.board.store.read(loadReport)).toMatchObject({
      bulletinCount: 4,
      answerCount: 4,
      notes: [],
    });
  });

  it.each([
    ["v1.2.3", "blt-1"],
    ["replicated", "blt-1"],
    ["zebra", "only a file"],
  ])("is searchable for %s", async (search, id) => {
    const { bulletins } = await adopted(usual).ok("db", "list", { search });
    expect(bulletins.map((each) => each.id)).toEqual([id]);
  });

  it("queues nothing, and runs no deadline until someone acts", async () => {
    const t = adopted(usual);
    t.advance(400 * DAY);
    expect(await t.show("blt-1-sub-1")).toMatchObject({
      status: "open",
      deadline: null,
      pending: ["dev", "ops"],
    });
    expect(await rowsOf(t, "outbox")).toEqual([]);

    await t.respond("dev", "blt-1-sub-1", "oppose");
    expect((await t.show("blt-1-sub-1")).deadline).toBe(
      new Date(NOON_MS + 400 * DAY + 30 * MINUTE).toISOString(),
    );
    await t.respond("ops", "blt-1-sub-1", "align");
    expect((await t.show("blt-1-sub-1")).resolution).toBe("majority");
  });

  it("tells whoever waits on a bulletin left open that no deadline runs", async () => {
    const { code, stderr } = await cli(earlierHome(usual), ["wait", "blt-1-sub-1", "--for", "1ms"]);
    expect([code, stderr]).toEqual([4, expect.stringContaining("bulletin retry blt-1-sub-1")]);
  });

  it("can be gone back to from its backup", async () => {
    const t = adopted(usual);
    const [{ backup }, original] = [await t.board.store.read(loadReport), earlierHome(usual)];
    for (const table of ["bulletins", "bulletin_subscribers", "bulletin_responses", "bulletin_cursors"]) {
      const sql = `select rowid, * from ${table}`;
      expect(query(backup, sql)).toEqual(query(sqlitePath(original), sql));
    }
  });

  it("opens without the later columns, taking their values from the file", async () => {
    const fill = (earlier) => {
      earlier.bulletin("blt-1", ["db"], { protocol: "majority" });
      earlier.file("blt-1", ["db"], { closedNotify: "channel:9" });
    };
    const t = adopted(fill, { laterColumns: false });
    await t.respond("db", "blt-1", "align");
    expect((await rowsOf(t, "outbox")).map((row) => row.lane)).toContain("notify/channel:9");
  });

  it("opens when the database has no tables, or is not there", async () => {
    const fill = (earlier) => earlier.file("blt-7", ["db"]);
    expect((await adopted(fill, { tables: false }).show("blt-7")).topic).toBe("Topic of blt-7");
    const home = earlierHome(fill, { tables: false });
    for (const suffix of ["", "-wal"]) rmSync(sqlitePath(home) + suffix, { force: true });
    expect((await testBoard({ engine: "sqlite", home }).show("blt-7")).topic).toBe("Topic of blt-7");
  });
});

describe("an odd row", () => {
  it("keeps words that the rules do not know, and never takes them for agreement", async () => {
    const t = adopted((earlier) => {
      earlier.bulletin("blt-1", [], {
        protocol: "poll",
        status: "closed",
        resolution: "done",
        closed_at: "2026-03-19 19:30:16",
      });
      earlier.bulletin("blt-2", ["db", "ops"], { protocol: "consensus", round: "critique" });
      earlier.answer("blt-2", "db", { round: "critique", position: "disagree" });
    });
    expect(await t.show("blt-1")).toMatchObject({
      protocol: "poll",
      resolution: "done",
      closedAt: "2026-03-19T19:30:16.000Z",
      approved: false,
    });
    await t.critique("ops", "blt-2", "align");
    expect(await t.show("blt-2")).toMatchObject({
      status: "open",
      critiques: [{ position: "disagree" }, {}],
    });
    expect((await notesOf(t)).map(({ note }) => note).join()).toMatch(
      /protocol.*no subscribers.*resolution.*position/,
    );
  });

  it("takes no approval from a word of today's rules, and reports a consensus that passed an objection", async () => {
    const closed = { status: "closed", closed_at: at(30), protocol: "consensus", round: "critique" };
    const t = adopted((earlier) => {
      earlier.bulletin("by-hand", ["db"], { ...closed, resolution: "conditional" });
      earlier.bulletin("raced", ["db"], { ...closed, resolution: "consensus" });
      earlier.answer("raced", "db", { round: "critique", position: "oppose" });
    });
    expect(await t.show("by-hand")).toMatchObject({ resolution: "conditional", approved: false });
    expect(await notesOf(t)).toMatchObject([
      { bulletinId: "by-hand", note: expect.stringContaining("no approval") },
      { bulletinId: "raced", note: expect.stringContaining("a critique opposes it") },
    ]);
    expect((await cli(t.home, ["show", "raced"])).stdout).toContain("although not every voter aligned");
  });

  it("is kept in a note where it has no other place", async () => {
    const home = earlierHome((earlier) => {
      earlier.bulletin("blt-1", ["*", "Dev"], {
        parent_id: "gone",
        status: "closed",
        closed_at: "last week",
        timeout_minutes: 2n ** 62n,
      });
      earlier.answer("blt-1", "Dev");
      earlier.answer("blt-1", "dev", { body: "The twin." });
      earlier.answer("gone", "db", { body: "The orphan." });
      earlier.file("blt-1", ["db"], { body: "The overwriter." });
    });
    writeFileSync(join(home, "bulletins/broken.json"), '{"id": "bro');
    writeFileSync(join(home, "bulletins/manifest.json"), '{"bulletins": []}');
    const t = testBoard({ engine: "sqlite", home });
    expect(await t.show("blt-1")).toMatchObject({
      body: "Body of blt-1",
      parentId: "gone",
      subscribers: ["*", "dev"],
      resolution: "manual",
      closedAt: at(1),
    });
    const report = (await cli(home, ["adopted", "--json"])).stdout;
    for (const kept of [
      "The twin.",
      "The orphan.",
      "The overwriter.",
      "last week",
      "broken.json",
      "parent does not",
    ]) {
      expect(report).toContain(kept);
    }
    expect(report).not.toContain("manifest");
  });

  it.each([
    ["2026-03-19T21:30:16+02:00", "2026-03-19T19:30:16.000Z"],
    ["1773948616", "2026-03-19T19:30:16.000Z"],
    ["1773948616803", "2026-03-19T19:30:16.803Z"],
    ["2026-03-19", "2026-03-19T00:00:00.000Z"],
    ["03/04/2026", null],
  ])("has the time %s read as %s", (stored, iso) => expect(parseTime(stored)).toBe(iso && Date.parse(iso)));
});

describe("adoption", () => {
  it("leaves the earlier format whole if it is interrupted at its last step", async () => {
    const t = adopted(usual);
    const path = sqlitePath(t.home);
    const store = await openSqlite(path);
    const interrupted = store.write(async (tx) => {
      await createAndAdopt(tx, t.home, path, t.board.settings());
      throw new Error("power cut");
    });
    await expect(interrupted).rejects.toThrow("power cut");
    await store.close();
    expect(query(path, "select count(*) as n from bulletin_responses")).toEqual([{ n: 4 }]);
    expect((await t.ok("operator", "list", { status: "all" })).count).toBe(4);
  });

  it("does not start without its backup", async () => {
    const t = adopted(usual);
    writeFileSync(join(t.home, "backups"), "");
    expect(await t.call("operator", "list")).toMatchObject({ code: "backup_failed" });
    expect(query(sqlitePath(t.home), "select count(*) as n from bulletin_responses")).toEqual([{ n: 4 }]);
  });

  it("happens once when processes start together", async () => {
    const home = earlierHome(usual);
    const runs = Array.from({ length: 4 }, () => spawnCli(home, ["list", "--status", "all", "--json"]).ended);
    expect((await Promise.all(runs)).map((run) => run.json().count)).toEqual([4, 4, 4, 4]);
    expect(readdirSync(join(home, "backups"))).toHaveLength(1);
  });

  it("refuses another program's database", async () => {
    const home = tempDir();
    mkdirSync(join(home, "bulletins"));
    query(sqlitePath(home), "create table bulletins (headline text)");
    expect(await testBoard({ engine: "sqlite", home }).call("operator", "list")).toMatchObject({
      code: "unknown_database",
    });
    expect(query(sqlitePath(home), "select name from sqlite_schema")).toEqual([{ name: "bulletins" }]);
  });
});

it("close-adopted closes only what is old and idle, and tells nobody", async () => {
  const recently = new Date(Date.now() - DAY).toISOString();
  const t = adopted((earlier) => {
    for (const id of ["old", "revived"]) earlier.bulletin(id, ["db", "ops"], { closed_notify: "channel:7" });
    earlier.bulletin("recent", ["db"], { created_at: recently });
  });
  t.clock.nowMs = Date.now();
  await t.respond("db", "revived", "align");
  await t.post({ protocol: "fyi" });
  const queued = await rowsOf(t, "outbox");
  const close = async (...flags) => (await cli(t.home, ["close-adopted", "--json", ...flags])).json();

  expect((await close("--dry-run")).bulletinIds).toEqual(["old", "recent"]);
  expect((await close("--as", "db")).code).toBe("forbidden");
  expect((await close("--older-than", "7d")).bulletinIds).toEqual(["old"]);
  expect(await t.show("old")).toMatchObject({ status: "closed", resolution: "stale", pending: [] });
  expect((await close()).bulletinIds).toEqual(["recent"]);
  expect(await rowsOf(t, "outbox")).toEqual(queued);
});
