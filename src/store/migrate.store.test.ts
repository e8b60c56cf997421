import { expect, it } from "vitest";
import { testDatabase, testStore } from "../../test/support/store.ts";
import { readMark, writeMark } from "./marks.ts";
import { applyMigrations, FORMAT_VERSION, guardFormat, readFormatVersion } from "./migrate.ts";

const markAsNewer = ({ db }) =>
  db
    .insertInto("migrations")
    .values({ version: FORMAT_VERSION + 1, applied_at: 0 })
    .execute();

it("applies each migration once when twelve connections start together", async () => {
  const { open } = testDatabase();
  const stores = await Promise.all(
    Array.from({ length: 12 }, async () => {
      const store = await open();
      await store.write(applyMigrations);
      return store;
    }),
  );
  const rows = await stores[0].read(({ db }) => db.selectFrom("migrations").selectAll().execute());
  expect(rows).toHaveLength(FORMAT_VERSION);
});

it("leaves no table behind if it is cut short", async () => {
  const store = await testDatabase().open();
  const cutShort = store.write((tx) => applyMigrations(tx).then(() => Promise.reject(new Error("cut"))));
  await expect(cutShort).rejects.toThrow("cut");
  expect(await store.read((tx) => tx.hasTable("bulletins"))).toBe(false);
  await store.write(applyMigrations);
  expect(await store.read(readFormatVersion)).toBe(FORMAT_VERSION);
});

it("refuses a database from a newer release", async () => {
  const { store } = await testStore();
  await store.write(markAsNewer);
  await expect(store.write(applyMigrations)).rejects.toMatchObject({ code: "database_too_new" });
});

it("stops writing when another process upgrades the database", async () => {
  const { store, open } = await testStore();
  const running = guardFormat(await open());
  await running.write((tx) => writeMark(tx, "a", "before"));
  await store.write(markAsNewer);
  await expect(running.write((tx) => writeMark(tx, "a", "after"))).rejects.toMatchObject({
    code: "database_too_new",
  });
  expect(await store.read((tx) => readMark(tx, "a"))).toBe("before");
});
