import { inspect } from "node:util";
import { sql } from "kysely";
import { describe, expect, inject, it, onTestFinished, vi } from "vitest";
import { readMark, writeMark } from "../marks.ts";
import { openPostgres } from "./open.ts";
import { databaseFor, tempDir, testBoard } from "../../../test/support/board.ts";
import { gate, testStore } from "../../../test/support/store.ts";
import { startRelay } from "../../../test/support/postgres/relay.ts";
import { PASSWORD, query } from "../../../test/support/postgres/server.ts";

const { url: serverUrl, adminUrl } = inject("postgres");
const ANSWER = { position: "oppose", response: "No." };

async function relayedBoard() {
  const home = tempDir();
  const relay = await startRelay(databaseFor(home));
  const test = testBoard({ home, settings: { database: relay.url } });
  return { ...test, relay, bulletinId: await test.post() };
}

describe("a lost connection", () => {
  it("gives a retryable error while it lasts, and heals", async () => {
    const { relay, call, ok, show, bulletinId } = await relayedBoard();
    relay.goDown();
    expect(await call("ada", "respond", { bulletinId, ...ANSWER })).toMatchObject({
      code: "database_unavailable",
      message: expect.stringMatching(/127\.0\.0\.1:\d+\/board .*nothing was changed\. Try again/),
    });
    relay.comeUp();
    expect((await show(bulletinId)).responses).toEqual([]);
    await ok("ada", "respond", { bulletinId, ...ANSWER });
  });

  it("in mid-write is not even noticed, and the write lands once", async () => {
    const { relay, ok, show, bulletinId } = await relayedBoard();
    relay.cutAt('insert into "history"', "answer");
    expect((await ok("ada", "respond", { bulletinId, ...ANSWER })).message).toContain("is recorded");
    expect((await show(bulletinId)).responses).toHaveLength(1);
  });

  it.each([
    ["request", 0],
    ["answer", 1],
  ])(
    "that loses a commit's %s claims neither success nor failure, and a repeat is safe",
    async (lose, saved) => {
      const { relay, call, ok, show, bulletinId } = await relayedBoard();
      relay.cutAt("notify ", lose);
      expect(await call("ada", "respond", { bulletinId, ...ANSWER })).toMatchObject({
        code: "commit_unknown",
      });
      expect((await show(bulletinId)).responses).toHaveLength(saved);
      await ok("ada", "respond", { bulletinId, ...ANSWER });
      expect((await show(bulletinId)).responses).toHaveLength(1);
    },
  );

  it("does not make a watcher miss what was committed meanwhile", async () => {
    const { store, url } = await testStore();
    const relay = await startRelay(url);
    const watching = await openPostgres(relay.url);
    onTestFinished(() => watching.close());
    const listener = vi.fn();
    const heard = () => expect.poll(() => listener.mock.calls.length, { timeout: 30_000 }).toBeGreaterThan(0);
    watching.watch(listener);
    await heard();
    relay.goDown();
    await store.write((tx) => writeMark(tx, "a", "1"));
    listener.mockClear();
    relay.comeUp();
    await heard();
    listener.mockClear();
    await store.write((tx) => writeMark(tx, "a", "2"));
    await heard();
  });

  it("between two queries, ended by the server, starts the work again", async () => {
    const { store } = await testStore();
    let runs = 0;
    await store.write(async (tx) => {
      const { rows } = await sql`select pg_backend_pid() as pid`.execute(tx.db);
      if ((runs += 1) === 1) await query(adminUrl, `select pg_terminate_backend(${rows[0].pid}, 30000)`);
      await writeMark(tx, "runs", String(runs));
    });
    expect(await store.read((tx) => readMark(tx, "runs"))).toBe("2");
  });
});

describe("a database that cannot be used", () => {
  const options = (text) => `${serverUrl}?schema=unusable&options=${encodeURIComponent(text)}`;

  it.each([
    ["a wrong password", serverUrl.replace("@", "x@"), "database_refused", /password authentication/],
    ["a missing database", `${serverUrl}s`, "database_refused", /"boards" does not exist/],
    ["no right to create", serverUrl.replace(/board$/, "postgres"), "database_refused", /permission denied/],
    ["a read-only server", options("-c default_transaction_read_only=on"), "database_unwritable", /primary/],
    ["an odd schema", `${serverUrl}?schema=a"b`, "invalid_settings", /lower-case/],
  ])("is explained without its password: %s", async (_, url, code, message) => {
    const error = await openPostgres(url).catch((thrown) => thrown);
    expect(error).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(inspect(error, { depth: 9, showHidden: true })).not.toContain(PASSWORD.slice(3));
  });

  it("is refused if its encoding cannot hold every text", async () => {
    await query(
      adminUrl,
      "create database latin owner agents encoding 'LATIN1' locale 'C' locale_provider libc template template0",
    );
    await expect(openPostgres(serverUrl.replace(/board$/, "latin"))).rejects.toThrow(/LATIN1.*UTF8/);
  });
});

describe("a transaction", () => {
  it("takes its time from the database, not from this machine", async () => {
    const store = await openPostgres(databaseFor(tempDir()));
    onTestFinished(() => store.close());
    const databaseMs = async () =>
      (await query(adminUrl, "select clock_timestamp() as now"))[0].now.getTime();
    const before = await databaseMs();
    vi.setSystemTime("1999-01-01");
    const nowMs = await store.read(async (tx) => tx.nowMs).finally(() => vi.useRealTimers());
    expect(nowMs).toBeGreaterThanOrEqual(before);
    expect(nowMs).toBeLessThanOrEqual(await databaseMs());
  });

  it("is flushed before it is acknowledged, even where the server's default is not to", async () => {
    const store = await openPostgres(`${databaseFor(tempDir())}&options=-c%20synchronous_commit%3Doff`);
    onTestFinished(() => store.close());
    const setting = async ({ db }) =>
      (await sql`select current_setting('synchronous_commit') as is`.execute(db)).rows;
    expect([await store.read(setting), await store.write(setting)]).toEqual([
      [{ is: "off" }],
      [{ is: "on" }],
    ]);
  });

  it("is run again after a deadlock", async () => {
    const { store } = await testStore();
    const gates = { a: gate(), b: gate() };
    let runs = 0;
    const cross = (first, second) =>
      store.write(async (tx) => {
        runs += 1;
        await tx.lock(first);
        await gates[first].pass();
        await tx.lock(second);
        await writeMark(tx, "order", ((await readMark(tx, "order")) ?? "") + first);
      });
    const both = Promise.all([cross("a", "b"), cross("b", "a")]);
    await Promise.all([gates.a.reached, gates.b.reached]);
    for (const each of Object.values(gates)) each.open();
    await both;
    expect(runs).toBeGreaterThan(2);
    expect(await store.read((tx) => readMark(tx, "order"))).toMatch(/^(ab|ba)$/);
  });

  it("fails if its work swallowed an error, since the server has undone it", async () => {
    const { store } = await testStore();
    const swallowing = store.write(async (tx) => {
      await writeMark(tx, "a", "1");
      await sql`select 1 / 0`.execute(tx.db).catch(() => undefined);
    });
    await expect(swallowing).rejects.toThrow("division by zero");
  });

  it("stores a program's NUL as U+FFFD", async () => {
    const { store } = await testStore();
    await store.write((tx) => writeMark(tx, "a", "x\0y"));
    expect(await store.read((tx) => readMark(tx, "a"))).toBe("x\ufffdy");
  });
});
