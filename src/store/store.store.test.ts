import { sql } from "kysely";
import { describe, expect, it, vi } from "vitest";
import { ENGINE, NOON_MS } from "../../test/support/board.ts";
import { gate, testStore } from "../../test/support/store.ts";
import { readMark, writeMark } from "./marks.ts";

const set = (name, value) => (tx) => writeMark(tx, name, value);
const get = (name) => (tx) => readMark(tx, name);

describe("a write", () => {
  it("is seen by another connection once it resolves, and not before", async () => {
    const { store, open } = await testStore();
    const other = await open();
    const held = gate();
    const writing = store.write((tx) => set("a", "1")(tx).then(held.pass));
    await held.reached;
    expect(await other.read(get("a"))).toBeNull();
    held.open();
    await writing;
    expect(await other.read(get("a"))).toBe("1");
  });

  it("changes nothing if its work throws, and passes the error on as it is", async () => {
    const { store } = await testStore();
    const error = new Error("refused");
    await expect(store.write((tx) => set("a", "1")(tx).then(() => Promise.reject(error)))).rejects.toBe(
      error,
    );
    expect(await store.read(get("a"))).toBeNull();
  });

  it("changes nothing if a later statement fails, and leaves the store usable", async () => {
    const { store } = await testStore();
    const insert = (tx) => tx.db.insertInto("marks").values({ name: "a", value: "1" }).execute();
    await expect(store.write((tx) => insert(tx).then(() => insert(tx)))).rejects.toThrow(/unique/i);
    expect(await store.read(get("a"))).toBeNull();
    await store.write(insert);
    expect(await store.read(get("a"))).toBe("1");
  });

  it("loses no update among connections that take the same lock", async () => {
    const { store, open } = await testStore();
    const stores = [store, await open(), await open()];
    async function increment(tx) {
      await tx.lock("count");
      await writeMark(tx, "count", String(Number(await readMark(tx, "count")) + 1));
    }
    await Promise.all(Array.from({ length: 60 }, (_, at) => stores[at % 3].write(increment)));
    expect(await store.read(get("count"))).toBe("60");
  });

  it("is never dated before the write that it waited for", async () => {
    const { store, open, clock } = await testStore();
    const other = await open();
    const [held, asked] = [gate(), gate()];
    const first = store.write((tx) => tx.lock("a").then(held.pass));
    await held.reached;
    const second = other.write(async (tx) => {
      void asked.pass();
      await tx.lock("a");
      return tx.nowMs;
    });
    // On SQLite, a write cannot even begin until the first has ended.
    if (ENGINE === "postgres") await asked.reached;
    clock.nowMs += 5000;
    held.open();
    await first;
    expect(await second).toBe(NOON_MS + 5000);
  });

  it("keeps one time once it has changed something", async () => {
    const { store, clock } = await testStore();
    const atEnd = await store.write(async (tx) => {
      await writeMark(tx, "a", "1");
      clock.nowMs += 5000;
      await tx.lock("history");
      return tx.nowMs;
    });
    expect(atEnd).toBe(NOON_MS);
  });
});

describe("a read", () => {
  it("sees one snapshot, and holds up no write", async () => {
    const { store, open } = await testStore();
    const other = await open();
    await store.write(set("a", "before"));
    const seen = await store.read(async (tx) => {
      const first = await readMark(tx, "a");
      await other.write(set("a", "after"));
      return [first, await readMark(tx, "a")];
    });
    expect(seen).toEqual(["before", "before"]);
  });

  it("gives back any text exactly", async () => {
    const { store } = await testStore();
    const text = `'; drop table marks; -- \\ $1 ? é 日本 🧑‍🔬 \r\n\t\ufeff ${"x".repeat(400_000)}`;
    await store.write(set("a", text));
    expect(await store.read(get("a"))).toBe(text);
  });

  it("gives counts, sums, times and truths as numbers", async () => {
    const { store } = await testStore();
    const query = sql`select count(*) as n, sum(applied_at) as total, max(applied_at) as latest,
      count(*) > 0 as some from migrations where version = 1`;
    const { rows } = await store.read((tx) => query.execute(tx.db));
    expect({ ...rows[0] }).toEqual({ n: 1, total: NOON_MS, latest: NOON_MS, some: 1 });
  });

  it("may run its queries side by side", async () => {
    const { store } = await testStore();
    await store.write((tx) => Promise.all(["a", "b", "c"].map((name) => writeMark(tx, name, name))));
    const values = await store.read((tx) => Promise.all(["a", "b", "c"].map((name) => readMark(tx, name))));
    expect(values).toEqual(["a", "b", "c"]);
  });
});

describe("a watcher", () => {
  it("hears of this store's commit before the write resolves, until it stops", async () => {
    const { store } = await testStore();
    const listener = vi.fn();
    const stop = store.watch(listener);
    await store.write(set("a", "1"));
    expect(listener).toHaveBeenCalled();
    stop();
    listener.mockClear();
    await store.write(set("a", "2"));
    expect(listener).not.toHaveBeenCalled();
  });

  it("hears of each commit by another connection", async () => {
    const { store, open } = await testStore();
    const other = await open();
    let seen;
    store.watch(() => void store.read(get("a")).then((value) => (seen = value)));
    for (const value of ["1", "2", "3"]) {
      await other.write(set("a", value));
      await expect.poll(() => seen, { timeout: 30_000, interval: 10 }).toBe(value);
    }
  });
});
