import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sqlitePath } from "../board/open/open-store.ts";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

describe("bulletin backup", () => {
  it("copies a live board as of its last commit, and the copy restores", async () => {
    const t = testBoard({ engine: "sqlite" });
    const id = await t.post({ protocol: "majority", topic: "Adopt zebras?" });
    await t.respond("ada", id, "align");
    const before = await t.show(id);
    const { path } = await t.board.store.write(async (tx) => {
      await tx.db.updateTable("answers").set({ body: "not yet committed" }).execute();
      return (await cli(t.home, ["backup", "--json"])).json();
    });
    await t.post({ topic: "After the backup" });
    await t.board.close();
    // Windows has no such permission bits.
    expect(process.platform === "win32" ? 0 : statSync(path).mode & 0o077).toBe(0);

    expect((await cli(t.home, ["restore", path])).code).toBe(0);
    const restored = testBoard({ engine: "sqlite", home: t.home });
    expect(await restored.show(id)).toEqual(before);
    expect((await restored.ok("operator", "list", { status: "all" })).count).toBe(1);
    expect((await restored.ok("operator", "list", { search: "zebra" })).count).toBe(1);
    await restored.respond("bo", id, "align");
    expect((await restored.show(id)).resolution).toBe("majority");
  });

  it("gives a SQLite file that opens as the same board, whatever the engine", async () => {
    const [t, home] = [testBoard(), tempDir()];
    const id = await t.post();
    await t.respond("ada", id, "partial");
    expect((await cli(t.home, ["backup", sqlitePath(home)])).code).toBe(0);
    expect(readdirSync(join(home, "bulletins"))).toEqual(["bulletins.db"]);
    expect(await testBoard({ engine: "sqlite", home }).show(id)).toEqual(await t.show(id));
  });

  it("takes a file or a folder, and never overwrites or leaves half a copy", async () => {
    const [t, folder] = [testBoard({ engine: "sqlite" }), tempDir()];
    const backup = async (...args) => (await cli(t.home, ["backup", "--json", ...args])).json();
    expect((await backup()).code).toBe("no_board");
    await t.post();
    const file = join(folder, "it's a copy.db");
    expect((await backup(file)).path).toBe(file);
    expect((await backup(file)).code).toBe("file_exists");
    expect((await backup(join(file, "below.db"))).code).toBe("backup_failed");
    expect((await backup("--as", "ada")).code).toBe("forbidden");
    await backup(folder);
    expect(readdirSync(folder).sort()).toEqual([
      expect.stringMatching(/^bulletins-.*Z\.db$/),
      "it's a copy.db",
    ]);
  });
});
