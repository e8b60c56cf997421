import { existsSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, expect, it } from "vitest";
import { tempDir } from "../../../test/support/board.ts";
import { makeRepository } from "../../../test/support/repository.ts";
import { offerFiles } from "./readable-files.ts";

const offer = (folder, env) => offerFiles(folder, join(tempDir(), "copy"), env, new AbortController().signal);

const listFiles = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => relative(folder, join(parentPath, name)))
    .toSorted();

describe("the files offered to an assistant", () => {
  it("are a repository's ordinary ones, found without running a program that it names", async () => {
    const { dir, env, git, write } = makeRepository({
      "src/pay.js": "1\n",
      "src/tls.key": "2\n",
      "src/vault.txt": "3\n",
      ".gitattributes": "vault* filter=crypt\n",
      ".gitignore": "*.log\n",
    });
    const outside = tempDir();
    const mark = join(outside, "ran");
    write({ "new.js": "", "src/a.log": "", "added.log": "", ".env": "", big: Buffer.alloc(11 * 2 ** 20) });
    git("add", "--force", "added.log");
    write({ "inner/.gitignore": "local\n", "inner/local": "", "inner/lib.js": "" });
    git("init", "inner");
    const links = { out: outside, toLog: "src/a.log", toEnv: ".env", toGit: ".git/config", toNew: "new.js" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dir, name));
    for (const key of ["core.fsmonitor", "filter.crypt.clean"]) git("config", key, `touch '${mark}'; false`);

    expect(listFiles(await offer(dir, env))).toEqual([
      ".gitattributes",
      ".gitignore",
      "added.log",
      "inner/.gitignore",
      "inner/lib.js",
      "new.js",
      "src/pay.js",
      "toNew",
    ]);
    expect(listFiles(await offer(join(dir, "src"), env))).toEqual(["pay.js"]);
    expect(existsSync(mark)).toBe(false);
  });

  it("are none if git cannot say what is ignored", async () => {
    const { dir, env, write } = makeRepository();
    write({ ".git/index": "broken" });
    await expect(offer(dir, env)).rejects.toThrow(/Git could not list/);
  });

  it("stay where they are in a plain folder, until it holds a secret file", async () => {
    const folder = realpathSync(tempDir());
    writeFileSync(join(folder, "plan.txt"), "");
    expect(await offer(folder, {})).toBe(folder);
    writeFileSync(join(folder, ".env"), "");
    expect(listFiles(await offer(folder, {}))).toEqual(["plan.txt"]);
  });
});
