import { describe, expect, it, onTestFinished } from "vitest";
import { settleOverdue } from "../../board/change/settle.ts";
import { appendChange, loadChangesAfter } from "../history.ts";
import { findDeliverable, leaseDeliveries } from "../outbox/claim.ts";
import { enqueue } from "../outbox/enqueue.ts";
import { replaceHostedAgents } from "../workers.ts";
import { databaseFor, MINUTE, testBoard } from "../../../test/support/board.ts";
import { gate } from "../../../test/support/store.ts";
import { query } from "../../../test/support/postgres/server.ts";

// SQLite runs one write at a time, so these interleavings exist only here.

/** Holds a write open after `before`, and runs `after` in it once let go. */
async function holdWrite({ board }, before, after = async () => undefined) {
  const held = gate();
  onTestFinished(held.open);
  let runs = 0;
  let pid;
  const ended = board.store.write(async (tx) => {
    runs += 1;
    ({ pid } = await tx.db.selectNoFrom(({ fn }) => fn("pg_backend_pid").as("pid")).executeTakeFirst());
    await before(tx);
    await held.pass();
    await after(tx);
  });
  await held.reached;
  const waiters = `select from pg_stat_activity where ${pid} = any (pg_blocking_pids(pid))`;
  return {
    blocksAnother: () =>
      expect.poll(() => query(databaseFor(board.home), waiters), { timeout: 20_000 }).toHaveLength(1),
    async finish() {
      held.open();
      await ended;
      return runs;
    },
  };
}

describe("writes that meet", () => {
  it("do not wait for each other on different bulletins", async () => {
    const test = testBoard();
    const [, second] = [await test.post(), await test.post({ topic: "Another?" })];
    const held = await holdWrite(test, (tx) => tx.lock("bulletin:1"));
    expect(await test.respond("ada", second, "align")).toMatchObject({ counted: true });
    await held.finish();
  });

  it("do not deadlock when one applies several deadlines", async () => {
    const test = testBoard();
    await test.post();
    await test.post({ topic: "Another?" });
    test.advance(31 * MINUTE);
    const act = await holdWrite(
      test,
      (tx) => tx.lock("bulletin:2"),
      (tx) => tx.lock("history"),
    );
    let sweeps = 0;
    const { store } = test.board;
    const write = (work) => store.write((tx) => ((sweeps += 1), work(tx)));
    const sweeping = settleOverdue({ ...test.board, store: { ...store, write } });
    await act.blocksAnother();
    const acts = await act.finish();
    await sweeping;
    expect([acts, sweeps]).toEqual([1, 1]);
  });

  it("show history in the order of its ids", async () => {
    const test = testBoard();
    const bulletinId = await test.post();
    const slow = await holdWrite(test, (tx) =>
      appendChange(tx, { seq: 1, atMs: 0, actor: null, events: [] }),
    );
    const quick = test.respond("ada", bulletinId, "align");
    await slow.blocksAnother();
    expect(await test.board.store.read((tx) => loadChangesAfter(tx, 1, 10))).toEqual([]);
    await Promise.all([slow.finish(), quick]);
  });

  const notice = (key) => (tx) =>
    enqueue(tx, [{ kind: "notify", payload: { target: "x" }, lane: "notify/x", key, bulletinSeq: null }]);
  const deliverable = (tx) => findDeliverable(tx, { kinds: ["notify"], recipients: null }, [], 10);

  it("let no row of a shared lane overtake one that is not yet committed", async () => {
    const test = testBoard();
    const slow = await holdWrite(test, notice("first"));
    const quick = test.board.store.write(notice("second"));
    await slow.blocksAnother();
    expect(await test.board.store.read(deliverable)).toEqual([]);
    await Promise.all([slow.finish(), quick]);
  });

  it("pass over a row that another worker is leasing", async () => {
    const test = testBoard();
    await test.board.store.write(notice("only"));
    const ids = await test.board.store.read(deliverable);
    const first = await holdWrite(test, (tx) => leaseDeliveries(tx, ids, "w1"));
    expect(await test.board.store.write((tx) => leaseDeliveries(tx, ids, "w2"))).toEqual([]);
    await first.finish();
  });

  it("register one host's agents one after the other", async () => {
    const test = testBoard();
    const register = (tx) => replaceHostedAgents(tx, "host", ["ada"]);
    const first = await holdWrite(test, register);
    const second = test.board.store.write(register);
    await first.blocksAnother();
    await first.finish();
    await expect(second).resolves.toBeUndefined();
  });
});

describe("three machines on one board", () => {
  function machines(settings = {}) {
    const first = testBoard({ settings });
    const database = databaseFor(first.home);
    return [first, ...[1, 2].map(() => testBoard({ settings: { ...settings, database } }))];
  }
  const onEach = (all, count, work) =>
    Promise.all(Array.from({ length: count }, (_, at) => work(all[at % 3], at)));

  it("count thirty simultaneous answers once each, and close once", async () => {
    const all = machines();
    const subscribers = Array.from({ length: 30 }, (_, at) => `agent${at}`);
    const id = await all[0].post({ protocol: "majority", subscribers });
    const results = await onEach(all, 30, (machine, at) => machine.respond(subscribers[at], id, "align"));
    expect(results.filter(({ counted }) => counted)).toHaveLength(16);
    const changes = await all[1].board.store.read((tx) => loadChangesAfter(tx, 0, 100));
    expect(changes.flatMap(({ events }) => events).filter(({ type }) => type === "closed")).toHaveLength(1);
    expect((await all[2].show(id)).responses).toHaveLength(30);
  });

  it("make one bulletin of a repeated post, and keep to the hourly limit", async () => {
    const all = machines({ maxPostsPerHour: 5 });
    expect(new Set(await onEach(all, 9, (machine) => machine.post())).size).toBe(1);
    const post = (machine, at) =>
      machine.call("lead", "post", { topic: `No. ${at}`, body: "B", subscribers: ["ada"] });
    const codes = (await onEach(all, 9, post)).map(({ code }) => code ?? "ok");
    expect(codes.toSorted()).toEqual([...Array(4).fill("ok"), ...Array(5).fill("rate_limited")]);
  });
});
