import { describe, expect, it } from "vitest";
import { DAY, MINUTE } from "../../test/support/board.ts";
import { testStore } from "../../test/support/store.ts";
import { findDeliverable, leaseDeliveries, renewLeases } from "./outbox/claim.ts";
import { enqueue } from "./outbox/enqueue.ts";
import { finishDelivery, saveProgress } from "./outbox/finish.ts";
import { countDeliveries, listDeliveries, pruneDeliveries, resendDead } from "./outbox/inspect.ts";
import { LEASE_MS } from "./workers.ts";

const CHAT = { kinds: ["notify"], recipients: null };
const DONE = { state: "done" };

/** A key such as "a2" is a row in lane "a". */
const newDelivery = (key, more = {}) => ({
  kind: "notify",
  payload: { target: key },
  key,
  lane: key.replace(/\d+$/, ""),
  bulletinSeq: null,
  ...more,
});

async function claimOn(store, owner, scope = CHAT, limit = 100) {
  const ids = await store.read((tx) => findDeliverable(tx, scope, [], limit));
  return ids.length === 0 ? [] : store.write((tx) => leaseDeliveries(tx, ids, owner));
}

async function outboxOf(...deliveries) {
  const { store, clock, open } = await testStore();
  const add = (...more) =>
    store.write((tx) =>
      enqueue(
        tx,
        more.map((each) => (each.kind ? each : newDelivery(each))),
      ),
    );
  await add(...deliveries);
  return {
    store,
    open,
    add,
    advance: (ms) => void (clock.nowMs += ms),
    claim: (owner = "w1", scope = CHAT) => claimOn(store, owner, scope),
    finish: (delivery, ending, owner = "w1") =>
      store.write((tx) => finishDelivery(tx, delivery, owner, ending)),
    count: (state) => store.read((tx) => countDeliveries(tx, state)),
  };
}

const keys = (deliveries) => deliveries.map(({ key }) => key);

describe("lanes", () => {
  it("give one row at a time, in order, and do not wait for each other", async () => {
    const { claim, finish } = await outboxOf("a1", "a2", "b1");
    const first = await claim();
    expect(keys(first)).toEqual(["a1", "b1"]);
    expect(await claim("w2")).toEqual([]);
    await finish(first[0], DONE);
    expect(keys(await claim("w2"))).toEqual(["a2"]);
  });

  it("hold back what is behind a row that will be tried again", async () => {
    const { claim, finish, advance, add } = await outboxOf("a1", "a2");
    await finish((await claim())[0], { state: "pending", afterMs: MINUTE - 0.5, error: "busy" });
    await add("a3");
    advance(MINUTE - 1);
    expect(await claim()).toEqual([]);
    advance(1);
    expect(await claim()).toMatchObject([{ key: "a1", attempts: 2, lastError: "busy" }]);
  });

  it("drop a second row with the same key", async () => {
    const { add, count } = await outboxOf("a1");
    await add("a1");
    expect(await count("pending")).toBe(1);
  });

  it("give a worker only its own agents' rows, and a busy agent's once patience ends", async () => {
    const { claim, add, advance, store } = await outboxOf();
    const patientUntilMs = (await store.read(async (tx) => tx.nowMs)) + MINUTE;
    await add(
      ...["ada", "bo", "cy"].map((id) => newDelivery(id, { kind: "tell", recipient: id, patientUntilMs })),
    );
    const scope = { kinds: ["tell"], recipients: ["ada", "bo"], busy: ["bo"] };
    expect(await claim()).toEqual([]);
    expect(keys(await claim("w1", scope))).toEqual(["ada"]);
    advance(MINUTE);
    expect(keys(await claim("w1", scope))).toEqual(["ada", "bo"]);
  });

  it("stay in order, with each row taken once, among four racing workers", async () => {
    const all = [..."abcde"].flatMap((lane) => [1, 2, 3, 4, 5, 6].map((at) => lane + at));
    const { open, count } = await outboxOf(...all);
    const sent = [];
    async function work(owner) {
      const store = await open();
      while ((await count("pending")) > 0) {
        for (const delivery of await claimOn(store, owner, CHAT, 2)) {
          sent.push(delivery.key);
          await store.write((tx) => finishDelivery(tx, delivery, owner, DONE));
        }
        await new Promise(setImmediate);
      }
    }
    await Promise.all(["w1", "w2", "w3", "w4"].map(work));
    expect(sent.toSorted((a, b) => a[0].localeCompare(b[0]))).toEqual(all);
  });
});

describe("a lease", () => {
  it("passes to another worker when it runs out, with the progress so far", async () => {
    const { store, claim, advance } = await outboxOf("a1");
    const [{ id }] = await claim();
    await store.write((tx) => saveProgress(tx, id, "w1", { sent: 2 }));
    advance(LEASE_MS - 1);
    expect(await claim("w2")).toEqual([]);
    advance(1);
    expect(await claim("w2")).toMatchObject([{ key: "a1", attempts: 2, progress: { sent: 2 } }]);
  });

  it("lasts while it is renewed", async () => {
    const { store, claim, advance } = await outboxOf("a1");
    const [{ id }] = await claim();
    advance(LEASE_MS - 1);
    await store.write((tx) => renewLeases(tx, [id], "w1"));
    advance(LEASE_MS - 1);
    expect(await claim("w2")).toEqual([]);
  });

  it("once lost, gives its first holder no say", async () => {
    const { store, claim, finish, advance, count } = await outboxOf("a1");
    const [stale] = await claim();
    advance(LEASE_MS);
    await claim("w2");
    expect(await store.write((tx) => saveProgress(tx, stale.id, "w1", {}))).toBe(false);
    await finish(stale, DONE);
    expect(await count("pending")).toBe(1);
    expect(await claim("w3")).toEqual([]);
  });

  it("costs no attempt if nothing was tried", async () => {
    const { claim, finish } = await outboxOf("a1");
    await finish((await claim())[0], { state: "pending", afterMs: 0, error: null });
    expect(await claim()).toMatchObject([{ attempts: 1 }]);
  });
});

describe("a dead letter", () => {
  it("frees its lane, keeps its error, and can be sent afresh", async () => {
    const { store, claim, finish } = await outboxOf("a1", "a2");
    const [first] = await claim();
    await finish(first, { state: "dead", error: "no such channel" });
    expect(await store.read((tx) => listDeliveries(tx, "dead", 10))).toMatchObject([
      { error: "no such channel" },
    ]);
    const [second] = await claim();
    expect(second.key).toBe("a2");
    await finish(second, DONE);
    expect(await store.write((tx) => resendDead(tx, [first.id, second.id]))).toEqual([first.id]);
    expect(await claim()).toMatchObject([{ key: "a1", attempts: 1 }]);
  });

  it("outlives the pruning of finished rows, whose numbers are never used again", async () => {
    const { store, claim, finish, advance, add } = await outboxOf("a1", "b1");
    const [dead, done] = await claim();
    await finish(dead, { state: "dead", error: "no such channel" });
    await finish(done, DONE);
    advance(8 * DAY);
    await store.write(pruneDeliveries);
    expect(keys(await store.read(({ db }) => db.selectFrom("outbox").select("key").execute()))).toEqual([
      "a1",
    ]);
    await add("c1");
    expect((await claim())[0].id).toBeGreaterThan(done.id);
  });
});
