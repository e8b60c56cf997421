import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openPostgres } from "./open.ts";
import { databaseFor, tempDir, testBoard } from "../../../test/support/board.ts";
import { startPgBouncer } from "../../../test/support/postgres/pgbouncer.ts";

describe.each(["transaction", "session"])("behind PgBouncer in %s mode", (pool_mode) => {
  it("decides bulletins, hears of others' commits, and breaks no pooled connection", async () => {
    const home = tempDir();
    const direct = databaseFor(home);
    const pooler = await startPgBouncer(direct, { pool_mode });
    const watcher = await openPostgres(pooler.url);
    onTestFinished(() => watcher.close());
    const heard = vi.fn();
    watcher.watch(heard);
    await vi.waitUntil(() => heard.mock.calls.length > 0, 10_000);

    const pooled = testBoard({ home, settings: { database: pooler.url } });
    const elsewhere = testBoard({ settings: { database: direct } });
    const ids = await Promise.all(["a", "b", "c"].map((topic) => pooled.post({ topic, protocol: "review" })));
    await Promise.all(
      ids.flatMap((id) => ["ada", "bo", "cy"].map((agent) => pooled.respond(agent, id, "align"))),
    );
    for (const id of ids) expect((await pooled.show(id)).status).toBe("closed");
    for (const topic of ["d", "e"]) {
      heard.mockClear();
      await elsewhere.post({ topic });
      await vi.waitUntil(() => heard.mock.calls.length > 0, 10_000);
    }
    expect(pooler.log()).not.toMatch(/WARNING|ERROR/);
  });
});

it.each([
  ["statement mode", { pool_mode: "statement" }, (url) => url, "pool_mode"],
  ["a wrong password", {}, (url) => url.replace("s3cret", "wrong"), "Check the user, password"],
  [
    "a database that it does not list",
    {},
    (url) => url.replace("/board", "/other"),
    "Check the user, password",
  ],
])("names the remedy when PgBouncer refuses for %s", async (_, settings, change, remedy) => {
  const pooler = await startPgBouncer(databaseFor(tempDir()), settings);
  await expect(openPostgres(change(pooler.url))).rejects.toMatchObject({
    code: "database_refused",
    message: expect.stringContaining(remedy),
  });
});
