import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tempDir } from "../../../test/support/board.ts";
import { makeRepository } from "../../../test/support/repository.ts";
import { withoutLinks } from "./without-links.ts";

it("copies a repository's own files without running a program that the repository names", async () => {
  const { dir, env, git, write } = makeRepository({ "pay.js": "1\n", ".gitignore": "ignored.js\n" });
  const outside = tempDir();
  const mark = join(outside, "ran");
  write({ "ignored.js": "2\n" });
  symlinkSync(outside, join(dir, "out"));
  git("config", "core.fsmonitor", `touch '${mark}'; false`);

  const run = { env, limitMs: 60_000, signal: new AbortController().signal, mask: (text) => text };
  const copy = await withoutLinks(dir, join(tempDir(), "copy"), run);

  expect(readdirSync(copy).toSorted()).toEqual([".gitignore", "pay.js"]);
  expect(existsSync(mark)).toBe(false);
});
