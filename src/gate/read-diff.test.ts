import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { readDiff } from "./read-diff.ts";
import { tempDir } from "../../test/support/board.ts";
import { makeRepository } from "../../test/support/repository.ts";

const listChanged = async ({ dir, env }, ref, excluded = []) =>
  (await readDiff(ref, excluded, dir, env)).parts.map(({ name }) => name);

it("holds what the branch changed, committed or not, and nothing that main did since", async () => {
  const repo = makeRepository();
  repo.commit({ "src/ü b.js": "committed\n" });
  repo.git("checkout", "main");
  repo.commit({ "later.js": "on main\n" });
  repo.git("checkout", "work");
  repo.write({ "pay.js": "export const fee = 2;\n", "new.js": "untracked\n" });
  repo.git("config", "diff.relative", "true");

  const { parts, untracked } = await readDiff("main", [], join(repo.dir, "src"), repo.env);
  expect(parts.map(({ name }) => name)).toEqual(["pay.js", "src/ü b.js"]);
  expect(parts[0].text).toContain("-export const fee = 1;\n+export const fee = 2;\n");
  expect(untracked).toEqual(["new.js"]);
  expect(await listChanged(repo, "HEAD")).toEqual(["pay.js"]);
  expect(await listChanged(repo, "main...work")).toEqual(["src/ü b.js"]);
  expect(await listChanged(repo, "main..work")).toEqual(["later.js", "src/ü b.js"]);
});

it("runs nothing that the repository names, and lets it hide no change", async () => {
  const repo = makeRepository({ "a.js": "old\n", "b.js": "old\n", "c.js": "old\n" });
  const ran = join(tempDir(), "ran");
  repo.write({
    ".git/info/attributes": "a.js diff=x filter=x=y\nb.js -diff\nc.js diff=t\n",
    "a.js": "newer\n",
    "b.js": "newer\n",
    "c.js": "newer\n",
  });
  for (const key of [
    "diff.external",
    "diff.x.command",
    "diff.t.textconv",
    "filter.x=y.clean",
    "core.fsmonitor",
  ])
    repo.git("config", key, `touch ${ran}; true`);
  repo.git("config", "filter.x=y.required", "true");

  const { parts } = await readDiff("main", [], repo.dir, repo.env);
  expect(parts.map(({ text }) => text.endsWith("-old\n+newer\n"))).toEqual([true, true, true]);
  expect(existsSync(ran)).toBe(false);
  repo.git("diff", "main", "--", "b.js");
  expect(existsSync(ran)).toBe(true);
});

it.each(["--output=FILE", "main..--output=FILE", "no-such-branch"])(
  "takes %s only as a name",
  async (ref) => {
    const repo = makeRepository();
    await expect(listChanged(repo, ref)).rejects.toThrow("Git knows no branch or commit");
    expect(repo.git("status", "--porcelain")).toBe("");
  },
);

it("refuses a binary change by name, until it is left out", async () => {
  const repo = makeRepository();
  repo.commit({ "logo.png": Buffer.from([137, 80, 0, 1]), "pay.js": "changed\n" });
  await expect(listChanged(repo, "main")).rejects.toThrow(/"logo.png" is binary.*--exclude/);
  expect(await listChanged(repo, "main", ["*.png"])).toEqual(["pay.js"]);
});

it("refuses to send a file that a path from this folder was meant to leave out", async () => {
  const repo = makeRepository();
  repo.commit({ "src/a.env": "private\n", "pay.js": "changed\n" });
  const inside = { ...repo, dir: join(repo.dir, "src") };
  for (const [from, path] of [
    [repo, "./src/a.env"],
    [repo, join(repo.dir, "src/a.env")],
    [inside, "a.env"],
  ])
    await expect(listChanged(from, "main", [path])).rejects.toThrow('would not leave out "src/a.env"');
  expect(await listChanged(inside, "main", ["src/a.env", "unchanged.lock"])).toEqual(["pay.js"]);
});

it("refuses an empty change, and names what git does not track", async () => {
  const repo = makeRepository();
  repo.write({ "new.js": "untracked\n" });
  await expect(listChanged(repo, "main")).rejects.toThrow(/no changes against main.*"new.js".*git add -N/);
});

it("works before the first commit, and says so outside a repository", async () => {
  const repo = makeRepository(null);
  repo.write({ "first.js": "one\n" });
  repo.git("add", "-N", "first.js");
  expect(await listChanged(repo, "HEAD")).toEqual(["first.js"]);
  await expect(listChanged({ ...repo, dir: tempDir() }, "HEAD")).rejects.toThrow("needs a git repository");
});
