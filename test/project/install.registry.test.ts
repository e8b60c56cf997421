import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { execa } from "execa";
import { afterAll, beforeAll, expect, it } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "bulletin-package-"));
const repository = join(scratch, "repository");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
let tarball;

// A repository of the work tree as it is now, so that the test needs no commit and leaves dist/ alone.
beforeAll(async () => {
  const { stdout } = await execa("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: root,
  });
  for (const file of stdout.split("\0")) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(repository, file));
  }
  const run = execa({ cwd: repository });
  await run`git init`;
  await run`git add .`;
  await run`git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -m snapshot`;
  symlinkSync(join(root, "node_modules"), join(repository, "node_modules"), "junction");
  await run`npm pack --pack-destination ${scratch}`;
  tarball = join(scratch, `${manifest.name}-${manifest.version}.tgz`);
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

it("packs what runs and its manual, and nothing else", async () => {
  const { stdout } = await execa({ lines: true })`tar -tzf ${tarball}`;
  const files = stdout.map((path) => path.replace(/^package\//, ""));
  const needed = [
    ...Object.values(manifest.bin),
    ...manifest.openclaw.extensions,
    "openclaw.plugin.json",
    "README.md",
    "CHANGELOG.md",
    "LICENSE",
    ...["kysely", "typebox", "preact"].map((bundled) => `dist/licenses/${bundled}.txt`),
  ];
  expect(files).toEqual(expect.arrayContaining(needed.map((path) => path.replace(/^\.\//, ""))));
  const allowed =
    /^(dist\/|docs\/|examples\/|skills\/|(package\.json|openclaw\.plugin\.json|README\.md|CHANGELOG\.md|LICENSE)$)/;
  expect(files.filter((path) => !allowed.test(path) || /\.(test\.|map$)/.test(path))).toEqual([]);
  expect(files.filter((path) => /^docs\/(architecture|contributing)/.test(path))).toEqual([]);

  const linked = files
    .filter((path) => path.endsWith(".md"))
    .flatMap((page) =>
      [...readFileSync(join(repository, page), "utf8").matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, file]) =>
        join(dirname(page), file),
      ),
    );
  expect(linked).toContain("docs/guarantees.md");
  expect(linked.filter((path) => !files.includes(path))).toEqual([]);
});

it.each([
  // The host runs no install scripts, so the tarball must need none.
  ["the tarball", () => [tarball, "--ignore-scripts"]],
  ["a git URL", () => [`git+${pathToFileURL(repository)}`]],
])(`runs on Node ${process.versions.node} once installed from %s`, async (_, source) => {
  const project = mkdtempSync(join(scratch, "project-"));
  const stateDir = join(project, "state");
  mkdirSync(stateDir);
  writeFileSync(join(project, "package.json"), '{ "private": true }');
  const run = execa({
    cwd: project,
    env: { OPENCLAW_STATE_DIR: stateDir, BULLETIN_HOME: "", NO_COLOR: "1" },
  });
  await run`npm install --no-audit --no-fund --prefer-offline ${source()}`;
  expect(existsSync(join(project, "node_modules/openclaw"))).toBe(false);

  const command = (name, ...args) => run(join(project, "node_modules/.bin", name), args);
  expect(await command("bulletin", "demo")).toMatchObject({
    stdout: expect.stringContaining("consensus"),
    stderr: "",
  });
  await command("bulletin", "init");
  await command(
    "bulletin-post",
    "--topic",
    "Zebras?",
    "--body",
    "B",
    "--subscribers",
    "ada",
    "--id",
    "first",
  );
  const found = JSON.parse((await command("bulletin", "list", "--search", "zebra", "--json")).stdout);
  expect(found.bulletins).toMatchObject([{ id: "first" }]);
  expect((await command("bulletin", "backup")).stdout).toContain("Backed up");
  expect((await command("bulletin", "doctor")).stdout).toContain("0 errors");
});
