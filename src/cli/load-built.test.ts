import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { tempDir } from "../../test/support/board.ts";
import { builtFile } from "../../test/support/cli.ts";

const saying = (word) => `exports.main = async () => (console.log(require("./${word}.js")), 0);`;

/** The built command, with chunks of the test's own and an empty home. */
function installed() {
  const home = tempDir();
  mkdirSync(join(home, "chunks"));
  cpSync(builtFile(), join(home, "cli.js"));
  const write = (name, code) => writeFileSync(join(home, "chunks", `${name}.js`), code);
  write("main", saying("word"));
  write("word", 'module.exports = "old";');
  const folder = join(home, ".cache/bulletin-tools/compiled");
  const options = { env: { HOME: home }, extendEnv: false, reject: false };
  const run = () => execa(process.execPath, [join(home, "cli.js"), "list"], options);
  const cache = () => join(folder, readdirSync(folder)[0]);
  /** A cache that was not used is replaced. */
  async function isUsed() {
    const { ino } = statSync(cache());
    expect(await run()).toMatchObject({ exitCode: 0, stdout: "old", stderr: "" });
    return statSync(cache()).ino === ino;
  }
  return { home, folder, write, run, cache, isUsed };
}

it("keeps compiled code for this user alone, and never runs it once its chunk has changed", async () => {
  const t = installed();
  await t.run();
  expect([t.folder, t.cache()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(await t.isUsed()).toBe(true);
  // V8 itself compares only the length.
  t.write("word", 'module.exports = "new";');
  expect((await t.run()).stdout).toBe("new");
});

it("replaces a cache that is damaged, empty or open to others", async () => {
  const t = installed();
  await t.run();
  const bytes = readFileSync(t.cache());
  for (const damaged of [bytes.fill(7, bytes.length - 100), ""]) {
    writeFileSync(t.cache(), damaged);
    expect(await t.isUsed()).toBe(false);
  }
  chmodSync(t.cache(), 0o666);
  expect(await t.isUsed()).toBe(false);
});

it("runs without a cache where its folder is shared or cannot be made", async () => {
  const [shared, blocked] = [installed(), installed()];
  mkdirSync(shared.folder, { recursive: true });
  chmodSync(shared.folder, 0o777);
  writeFileSync(join(blocked.home, ".cache"), "");
  for (const t of [shared, blocked])
    expect(await t.run()).toMatchObject({ exitCode: 0, stdout: "old", stderr: "" });
  expect(readdirSync(shared.folder)).toEqual([]);
});

it("names the function, file and line in a stack from cached code", async () => {
  const t = installed();
  t.write("word", "\nmodule.exports = (function explode() { return new Error().stack; })();");
  await t.run();
  expect((await t.run()).stdout).toContain(`at explode (${join(t.home, "chunks/word.js")}:2:`);
});

it("does not exit 0 from a command that never finished", async () => {
  const t = installed();
  t.write("main", "exports.main = () => new Promise(() => {});");
  expect((await t.run()).exitCode).toBe(13);
});
