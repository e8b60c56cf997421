import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { tempDir } from "../support/board.ts";
import { builtFile } from "../support/cli.ts";

const root = join(import.meta.dirname, "../..");
const read = (path) => readFileSync(join(root, path), "utf8");
const readme = read("README.md");
const [, first] = /```sh\n([^]*?)```/.exec(readme);
const pages = readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));

it("CI runs the README's first commands as they are written", () => {
  const steps = first
    .trim()
    .split("\n")
    .map((line) => `step ${line.replace(/ *#.*/, "")}`);
  expect(read(".ci/run").split(/\n */)).toEqual(expect.arrayContaining(steps));
});

const SESSION = /^(`{3,})console\n([^]*?)^\1$/gm;
const SETTINGS = /```json5\n\/\/ ([\w-]+\.json)\n([^]*?)```/g;
const splitSteps = (session) =>
  session
    .split(/^\$ /m)
    .slice(1)
    .map((step) => /^(?<command>.*)\n(?<output>[^]*)/.exec(step).groups);
const maskTimes = (output) => output.replace(/\b\d+s\b/g, "0s");

/** Runs a page's commands in one shell, on a mailroom with the page's settings, and gives each one's output. */
async function runExamples(text) {
  const dir = tempDir();
  for (const [, name, settings] of text.matchAll(SETTINGS)) writeFileSync(join(dir, name), settings);
  const steps = [...text.matchAll(SESSION)].flatMap(([, , session]) => splitSteps(session));
  // Marks the end of each output, and keeps the exit code for a command that reads it.
  const script = steps.map(({ command }) => `${command}\ncode=$?; printf '\\0'; (exit $code)`).join("\n");
  const env = { PATH: process.env.PATH, NODE: process.execPath, CLI: builtFile(), USER: "dana" };
  const { stdout } = await execa(
    "bash",
    ["-c", `exec 2>&1; bulletin() { "$NODE" "$CLI" "$@"; }\n${script}`],
    {
      cwd: dir,
      env: { ...env, TMPDIR: dir, OPENCLAW_STATE_DIR: dir, BULLETIN_HOME: dir },
      extendEnv: false,
      reject: false,
    },
  );
  return stdout.split("\0");
}

// After a change of wording, `npx vitest run manual --update` rewrites the outputs.
it.each(["README.md", ...pages].filter((page) => read(page).includes("```console")))(
  "%s shows what its commands print",
  async (page) => {
    const text = read(page);
    const outputs = await runExamples(text);
    const rerun = text.replace(SESSION, (_block, _fence, session) => {
      const steps = splitSteps(session).map(({ command, output }) => {
        const printed = outputs.shift();
        return `$ ${command}\n${maskTimes(printed) === maskTimes(output) ? output : printed}`;
      });
      const fence = steps.some((step) => step.includes("```")) ? "````" : "```";
      return `${fence}console\n${steps.join("")}${fence}`;
    });
    await expect(rerun).toMatchFileSnapshot(join(root, page));
  },
);

const isShipped = (path) =>
  !manifest.files.includes(`!${path}`) &&
  ["README.md", "LICENSE", ...manifest.files].some((entry) => `${path}/`.startsWith(`${entry}/`));

it.each(["README.md", "CHANGELOG.md", ...pages])(
  "%s names only files that its reader has, and headings, scripts and a version that exist",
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
        return (
          (isShipped(page) && !isShipped(path)) ||
          !existsSync(join(root, path)) ||
          (anchor && !anchorsOf(path).includes(anchor))
        );
      },
    );
    expect(broken.map(([link]) => link)).toEqual([]);
    const scripts = [...text.matchAll(/npm run ([\w:-]+)/g)].map(([, name]) => name);
    expect(scripts.filter((name) => !(name in manifest.scripts))).toEqual([]);
    expect(text.replaceAll(`-${manifest.version}.tgz`, "")).not.toMatch(/bulletin-tools-\d/);
  },
);

it("the README links to every shipped page, and names the others", () => {
  expect(pages.filter((page) => !readme.includes(isShipped(page) ? `](${page})` : page))).toEqual([]);
});

it("lists each of doctor's codes under its check", () => {
  const sources = readdirSync(join(root, "src/doctor")).map((name) => read(`src/doctor/${name}`));
  const raised = [...sources.join("").matchAll(/\b(?:error|warning)\)?\(\s*"(\w+)",\s*"(\w+)"/g)];
  const manual = read("docs/operations.md");
  const unlisted = raised.filter(
    ([, check, code]) => !new RegExp(`^\\| \`${check}\` .*\`${code}\``, "m").test(manual),
  );
  expect(raised.length).toBeGreaterThan(30);
  expect(unlisted.map(([, , code]) => code)).toEqual([]);
});
