import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cli } from "../../test/support/cli.ts";
import { mailroom, testServer } from "../../test/support/access.ts";

describe("bulletin token", () => {
  it("shows a token once, stores only its hash, and revokes it at once", async () => {
    const t = await testServer();
    const token = (await cli(t.home, ["token", "create", "--agent", "Ada"])).stdout.trim();
    expect(await t.api(token, "whoami", {}, { method: "GET" })).toMatchObject({ kind: "agent", id: "ada" });
    const secret = token.slice(-43);
    const listed = await cli(t.home, ["token", "list", "--json"]);
    expect(listed.json().tokens).toMatchObject([{ kind: "agent", name: "ada", state: "active" }]);
    expect(listed.stdout).not.toContain(secret);
    const rows = await t.board.store.read(({ db }) => db.selectFrom("tokens").selectAll().execute());
    expect(rows).toHaveLength(1);
    const files = readdirSync(t.home, { recursive: true, withFileTypes: true }).filter((each) =>
      each.isFile(),
    );
    const stored = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
    expect([JSON.stringify(rows), ...stored].join()).not.toContain(secret);

    expect((await cli(t.home, ["token", "revoke", token])).code).toBe(0);
    expect((await t.api(token, "list")).http).toBe(401);
  });

  it("says when nobody could subscribe the agent that a token is for", async () => {
    const home = mailroom({ agents: { editor: {} } });
    const noteFor = async (name) => (await cli(home, ["token", "create", "--agent", name])).stderr;
    expect(await noteFor("edtior")).toMatch(/Nobody can subscribe edtior.*are: editor\./);
    expect(await noteFor("editor")).not.toContain("Nobody");
  });

  it("revokes all of one holder's, and nobody else's", async () => {
    const home = mailroom();
    for (const name of ["ada", "ada", "bo"]) await cli(home, ["token", "create", "--agent", name]);
    await cli(home, ["token", "revoke", "ADA"]);
    const { tokens } = (await cli(home, ["token", "list", "--json"])).json();
    expect(tokens.map(({ name, state }) => `${name} ${state}`).toSorted()).toEqual([
      "ada revoked",
      "ada revoked",
      "bo active",
    ]);
  });

  it.each([
    [["create"], "usage"],
    [["create", "--agent", "a", "--operator", "b"], "usage"],
    [["create", "--agent", "two words"], "invalid_argument"],
    [["create", "--agent", "a", "--expires", "soon"], "invalid_argument"],
    [["create", "--operator", "me", "--as", "ada"], "forbidden"],
    [["list", "--as", "ada"], "forbidden"],
    [["revoke", "nobody"], "unknown_token"],
  ])("refuses %j", async (argv, code) => {
    expect((await cli(mailroom(), ["token", ...argv, "--json"])).json()).toMatchObject({ code });
  });
});
