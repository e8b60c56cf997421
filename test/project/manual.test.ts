import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { tempDir } from "../support/board.ts";
import { builtFile } from "../support/cli.ts";

const root = join(import.meta.dirname, "../..");
const read = (path) => readFileSync(join(root, path), "utf8");
const readme = read("README.md");
const [first, , byHand] = [...readme.matchAll(/```sh\n([^]*?)```/g)].map(([, script]) => script);
const pages = readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));

it("CI runs the README's first commands as they are written", () => {
  const steps = first
    .trim()
    .split("\n")
    .map((line) => `step ${line.replace(/ *#.*/, "")}`);
  expect(read(".ci/run").split("\n")).toEqual(expect.arrayContaining(steps));
});

it("the README's session in a shell ends in an approval that keeps the objection", () => {
  const dir = tempDir();
  const script = `set -e; bulletin() { "$NODE" "$CLI" "$@"; }\n${byHand}`;
  const env = {
    PATH: process.env.PATH,
    NODE: process.execPath,
    CLI: builtFile(),
    TMPDIR: dir,
    OPENCLAW_STATE_DIR: dir,
  };
  const output = execFileSync("bash", ["-c", script], { env, encoding: "utf8", stdio: "pipe" });
  expect(output).toMatch(/escalated: split[^]*closed as manual[^]*Nobody is on call/);
});

it.each(["README.md", ...pages])(
  "%s names only files, headings, scripts and a version that exist",
  (page) => {
    const text = read(page);
    const anchorsOf = (path) =>
      [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
    const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(
      ([, file, anchor]) => {
        const path = file ? join(dirname(page), file) : page;
        return !existsSync(join(root, path)) || (anchor && !anchorsOf(path).includes(anchor));
      },
    );
    expect(broken.map(([link]) => link)).toEqual([]);
    const scripts = [...text.matchAll(/npm run ([\w:-]+)/g)].map(([, name]) => name);
    expect(scripts.filter((name) => !(name in manifest.scripts))).toEqual([]);
    expect(text.replaceAll(`-${manifest.version}.tgz`, "")).not.toMatch(/bulletin-tools-\d/);
  },
);

it("the README's table leads to every page", () => {
  expect(pages.filter((page) => !readme.includes(`](${page})`))).toEqual([]);
});
