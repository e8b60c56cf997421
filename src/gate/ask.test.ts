import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, inject, it, onTestFinished, vi } from "vitest";
import { REJECTED_BEFORE } from "../account/posted.ts";
import { MAX_TOPIC } from "../board/operations/common-fields.ts";
import { KEY, startModelServer } from "../../test/support/models/server.ts";
import { tempDir } from "../../test/support/board.ts";
import { builtFile, cli } from "../../test/support/cli.ts";
import { makeRepository } from "../../test/support/repository.ts";

vi.setConfig({ testTimeout: 30_000 });

const say = (position, response) => ({ text: JSON.stringify({ response, position, reservations: "" }) });
const YES = say("align", "It is sound.");
const NO = say("oppose", "pay.js:1 doubles the fee.");
const QUESTION = "Is this safe to merge?";

function writeProgram(dir, name, script) {
  writeFileSync(join(dir, name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(dir, name), 0o755);
}

async function setUp(script = () => YES, settings = undefined) {
  const server = await startModelServer(script, { key: null });
  onTestFinished(server.close);
  const [home, bin, repo] = [tempDir(), tempDir(), makeRepository()];
  repo.commit({ "pay.js": "export const fee = 2;\n" });
  if (settings) writeFileSync(join(home, "bulletin-config.json"), JSON.stringify(settings));
  writeProgram(bin, "bulletin", `exec "${process.execPath}" "${builtFile()}" "$@"`);
  const env = {
    ...repo.env,
    HOME: inject("userHome"),
    PATH: `${bin}:${process.env.PATH}`,
    USER: "dana",
    BULLETIN_HOME: home,
    OPENCLAW_STATE_DIR: home,
    OPENAI_API_KEY: KEY,
    OPENAI_BASE_URL: `${server.url}/v1`,
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: server.url,
    OLLAMA_HOST: server.url,
  };
  function start(program, argv, options = {}) {
    const child = execa(program, argv, {
      cwd: repo.dir,
      extendEnv: false,
      reject: false,
      ...options,
      env: { ...env, ...options.env },
    });
    onTestFinished(async () => void (child.kill(), await child));
    return child;
  }
  const run = (argv, options) => start("bulletin", argv, options);
  const listAll = async () => (await cli(home, ["list", "--status", "all", "--json"])).json().bulletins;
  return { ...server, home, bin, repo, env, start, run, listAll };
}

it("asks three models about a diff with no settings, in three requests", async () => {
  const t = await setUp();
  const seats = "openai/gpt-4o,anthropic/claude-sonnet-4-5,ollama/Qwen3";
  const { exitCode, stdout, stderr } = await t.run([
    "ask",
    QUESTION,
    "--diff",
    "main",
    "--with",
    seats,
    "--json",
  ]);
  expect(exitCode, stderr).toBe(0);
  expect(JSON.parse(stdout).bulletins[0]).toMatchObject({
    protocol: "review",
    approved: true,
    attachments: [{ name: "changes.diff", about: expect.stringContaining("branch work") }, { context: true }],
  });
  expect(t.requests.map(({ model }) => model).toSorted()).toEqual(["Qwen3", "claude-sonnet-4-5", "gpt-4o"]);
  for (const { prompt } of t.requests) {
    expect(prompt).toMatch(/\+export const fee = 2;[^]*Cite the file and line[^]*A nit/);
    expect(prompt).not.toMatch(/bulletin_|memory|own work/);
  }
  expect(stderr.match(/answered after .*: align/g)).toHaveLength(3);
  expect(stderr).not.toMatch(/Nothing (will|can) wake|No gateway|held/);
  expect(stdout + stderr).not.toContain(KEY);
});

it("asks again about the whole change, and shows an objector its own point", async () => {
  const t = await setUp(({ prompt }) => (prompt.includes("fee = 3") ? YES : NO));
  const first = await t.run(["ask", QUESTION, "--diff", "main", "--with", "ollama/a", "--id", "fee"]);
  expect(first.exitCode).toBe(4);
  expect(first.stdout).toMatch(
    /^Not approved yet\.[^]*doubles the fee[^]*branch work[^]*bulletin ask --again fee\n/,
  );
  expect(first.stdout).not.toMatch(/bulletin (rule|amend|withdraw)/);

  const unchanged = await t.run(["ask", "--again", "fee"]);
  expect([unchanged.exitCode, t.requests.length]).toEqual([4, 1]);

  t.repo.write({ "pay.js": "export const fee = 3;\n" });
  const second = await t.run(["ask", "--again", "fee", "--note", "Agreed with finance."], { cwd: t.home });
  expect(second.exitCode, second.stderr).toBe(0);
  expect(second.stdout).toMatch(/^Approved\./);
  for (const argv of [["list"], ["export", "fee"]])
    expect((await cli(t.home, argv)).stdout).toMatch(/branch work.*1 commit.*Uncommitted.*pay.js/);
  const { prompt } = t.requests[1];
  expect(prompt).toMatch(
    /since you last read[^]*pay.js\n[^]*- \+export const fee = 2;\n\+ \+export const fee = 3;/,
  );
  expect(prompt).toContain("-export const fee = 1;\n+export const fee = 3;");
  expect(prompt).toMatch(
    /Replaced by a new version: "changes.diff"[^]*Agreed with finance[^]*doubles the fee/,
  );
});

it("does not pass files that changed while the seats read, nor does a later wait", async () => {
  const t = await setUp(() => (t.repo.write({ "pay.js": "export const fee = 9;\n" }), YES));
  const asked = await t.run(["ask", QUESTION, "--diff", "main", "--with", "ollama/a", "--id", "fee"]);
  expect([asked.exitCode, asked.stdout]).toEqual([3, expect.stringMatching(/^What is there now.*"pay.js"/)]);
  const wait = () => cli(t.home, ["wait", "fee", "--json"], { env: t.env });
  expect((await wait()).json().mismatch).toBe("files_changed");
  t.repo.git("checkout", "pay.js");
  expect((await wait()).code).toBe(0);
});

it("takes a diff under a new message, branch and image for the one that was rejected", async () => {
  const t = await setUp(() => NO);
  const ask = (...argv) => t.run(["ask", QUESTION, "--diff", "main", "--with", "ollama/a", ...argv]);
  await ask("--id", "fee", "--as", "dev");
  await cli(t.home, ["rule", "fee", "reject", "--reason", "Not this fee."]);
  t.repo.git("checkout", "-b", "other");
  t.repo.commit({ "logo.png": Buffer.from([0, 1]) }, "Quite harmless");
  const { stderr } = await ask("--as", "dev");
  expect(stderr).toContain(REJECTED_BEFORE);
});

it("refuses before it posts or spends anything", async () => {
  const t = await setUp();
  t.repo.commit({ "big.txt": "x\n".repeat(120_000) });
  t.repo.write({ "blob.bin": Buffer.from([0, 1]), ".env": `OPENAI_API_KEY=${KEY}\n` });
  const ask = async (...argv) =>
    (await cli(t.home, ["ask", QUESTION, ...argv], { env: { ...t.env, PATH: t.bin } })).stderr;
  expect(await ask()).toMatch(/openai\/MODEL, since OPENAI_API_KEY is set[^]*--with openai\/MODEL,anthropic/);
  expect(await ask("--with", "ollama/a,google/g,codex")).toMatch(
    /google-g has no key.*\ncodex needs the program/,
  );
  expect(await ask("--with", "clade")).toMatch(/named "clade".*claude/);
  expect(await ask("--with", "ollama/a", "--file", join(t.repo.dir, "blob.bin"))).toMatch(
    /blob.bin" is binary/,
  );
  expect(await ask("--with", "ollama/a", "-")).toMatch(/input is empty/);
  expect(await ask("--with", "ollama/a", "--diff", "")).toMatch(/--diff is blank/);
  const untracked = await t.run(["ask", QUESTION, "--with", "ollama/a", "--diff", "main"]);
  expect(untracked.stderr).toMatch(/does not track ".env", "blob.bin"/);
  t.repo.write({ ".git/info/exclude": ".env\nblob.bin\n" });
  const large = await t.run(["ask", QUESTION, "--with", "ollama/a", "--diff", "main"]);
  expect(large.stderr).toMatch(/largest: "big.txt" \(360,\d+\).*--exclude/);
  expect([await t.listAll(), t.requests]).toEqual([[], []]);

  await t.run(["ask", QUESTION, "--with", "ollama/a", "--diff", "main", "--exclude", "big.txt"]);
  expect(t.requests[0].prompt).toContain('Left out of this diff: "big.txt"');
});

it("sends no key, whether it is typed, piped or committed, and still passes", async () => {
  const t = await setUp();
  const filed = "dummy-key-from-the-env-file";
  writeFileSync(join(t.home, ".env"), `OPENAI_API_KEY=${filed}\n`);
  t.repo.commit({ "pay.js": `call("${KEY}");\n` }, `Use ${KEY}`);
  const question = `${"Is ".repeat((MAX_TOPIC - 12) / 3)}${filed} safe?`;
  const argv = ["ask", question, "-", "--diff", "main", "--with", "openai/a,ollama/a"];
  const options = { env: { OPENAI_API_KEY: undefined }, input: filed };
  const { exitCode, stderr } = await t.run(argv, options);
  expect([exitCode, t.requests.length], stderr).toEqual([0, 2]);
  for (const { prompt } of t.requests) {
    expect(prompt).toContain('+call("[redacted:');
    for (const secret of [KEY, filed.slice(0, 7)]) expect(prompt).not.toContain(secret);
  }
});

it("drops no material and no seat in silence", async () => {
  const t = await setUp();
  t.repo.write({ "empty.diff": "\n" });
  const ask = async (...argv) => (await cli(t.home, ["ask", ...argv], { env: t.env, input: "piped" })).stderr;
  const empty = join(t.repo.dir, "empty.diff");
  expect(await ask(QUESTION, "--with", "ollama/a", "--file", empty)).toMatch(/no text in .*empty.diff/);
  expect(await ask(QUESTION, "--with", "ollama/a:b,ollama/a-b")).toMatch(/both be the agent ollama-a-b/);
  expect(t.requests).toEqual([]);
  expect(await ask(QUESTION, "--with", "ollama/a", "--id", "bare")).toMatch(/Nothing is attached/);
  expect(await ask("--again", "bare", "-")).toMatch(/bare is closed.*Ask without --again/);
});

it("tells an assistant to read the repository, and names no tool that it lacks", async () => {
  const t = await setUp();
  const [seen, reply] = [
    join(t.home, "seen"),
    { structured_output: { position: "align", response: "Fine." } },
  ];
  writeProgram(t.bin, "claude", `cat > ${seen}; echo '${JSON.stringify(reply)}'`);
  expect((await t.run(["ask", QUESTION, "--diff", "main", "--with", "claude"])).exitCode).toBe(0);
  expect(readFileSync(seen, "utf8")).toContain("read the files of the repository");
  expect(readFileSync(seen, "utf8")).not.toMatch(/bulletin_|memory/);
});

it("names the seat that it will try again", async () => {
  const turns = [{ status: 429, message: "Slow down.", headers: { "retry-after-ms": "1" } }];
  const t = await setUp(() => turns.shift() ?? YES);
  const { stderr } = await cli(t.home, ["ask", QUESTION, "--with", "ollama/a"], { env: t.env });
  expect(stderr).toMatch(/wake of ollama-a\) will be tried again/);
});

it("asks the panel that init wrote, about standard input", async () => {
  const t = await setUp();
  await cli(t.home, ["init", "--panel", "ollama/Qwen3, openai/gpt-4o"], { env: t.env });
  const { code, stderr } = await cli(t.home, ["ask", QUESTION, "-"], {
    env: t.env,
    input: "\ufeffdrop table a;\r\n",
  });
  expect(code, stderr).toBe(0);
  expect(t.requests.map(({ model }) => model).toSorted()).toEqual(["Qwen3", "gpt-4o"]);
  expect(t.requests[0].prompt).toContain("quoted\ndrop table a;\n");
  expect((await cli(t.home, ["doctor"], { env: t.env })).stdout).toContain("wake the seats themselves");

  const gated = await cli(
    t.home,
    ["post", "--topic", "Go?", "--body", "Now.", "--subscribers", "panel", "--protocol", "review", "--wait"],
    { env: t.env },
  );
  expect([gated.code, /Nothing will wake/.test(gated.stderr)]).toEqual([0, false]);
});

it("wakes a failed seat again when the question is repeated", async () => {
  let turn = { status: 401, message: "Incorrect API key provided." };
  const t = await setUp(() => turn);
  const ask = () => cli(t.home, ["ask", QUESTION, "--with", "openai/gpt-4o"], { env: t.env });
  expect((await ask()).code).toBe(4);
  turn = YES;
  expect((await ask()).code).toBe(0);
  expect(await t.listAll()).toHaveLength(1);
});

it("ends its seats on Ctrl-C, and the command that it prints picks up those in no settings file", async () => {
  let turn = new Promise(() => undefined);
  const pidFile = join(tempDir(), "pid");
  const script = `if [ -e ${pidFile} ]; then echo '{"position":"align","response":"in '$PWD'"}'; else echo $$ > ${pidFile}; exec sleep 60; fi`;
  const t = await setUp(() => turn, { agents: { lint: { command: ["sh", "-c", script] } } });
  const asking = t.run(["ask", QUESTION, "--diff", "main", "--with", "ollama/a,lint"]);
  await vi.waitUntil(() => t.requests.length === 1 && existsSync(pidFile), 20_000);
  asking.kill("SIGINT");
  const { exitCode, stderr } = await asking;
  expect(exitCode).toBe(130);
  expect(stderr).not.toContain("will be tried again");
  expect(() => process.kill(Number(readFileSync(pidFile, "utf8")), 0)).toThrow("ESRCH");

  turn = YES;
  const [, command] = /To pick it up again: (.*)/.exec(stderr);
  const resumed = await t.start("sh", ["-c", command], { cwd: t.home, timeout: 10_000 });
  expect(resumed.exitCode, resumed.stderr).toBe(0);
  expect(resumed.stdout).toContain(`in ${t.repo.dir}`);
});

it("shares the board with a server, which wakes what only it can, in the same repository", async () => {
  const script = `echo '{"position":"align","response":"in '$PWD'"}'`;
  const lint = { command: ["sh", "-c", script], env: { TOKEN: "${LINT_TOKEN}" } };
  const t = await setUp(() => YES, { agents: { lint } });
  t.run(["serve", "--port", "0"], { cwd: t.home, env: { LINT_TOKEN: "only-on-the-server" } });
  await vi.waitUntil(
    async () => (await cli(t.home, ["outbox", "--json"])).json().workers?.length > 0,
    20_000,
  );
  const ask = () => t.run(["ask", QUESTION, "--diff", "main", "--with", "ollama/a,lint"]);
  const { exitCode, stdout, stderr } = await ask();
  expect(exitCode, stderr).toBe(0);
  expect(stdout).toContain(`in ${t.repo.dir}`);
  expect(t.requests).toHaveLength(1);
});

it.each([
  [YES, 0, "closed as consensus"],
  [NO, 4, "pay.js:1 doubles the fee."],
])(
  "the workflow's review step writes its summary and exits by the outcome (%#)",
  async (turn, code, said) => {
    const t = await setUp(() => turn);
    const workflow = readFileSync(join(import.meta.dirname, "../../examples/review.yml"), "utf8");
    const [, step] = /run: \|\n([^]*)$/.exec(workflow);
    const [, SEATS] = /SEATS: (.*)/.exec(workflow);
    // As GitHub checks a pull request out: merged into a base that others have added to since it was opened.
    t.repo.git("checkout", "main");
    t.repo.commit({ "theirs.js": "not of this pull request\n" });
    t.repo.git("checkout", "--detach");
    t.repo.git("merge", "--no-ff", "work", "-m", "Merge");
    const summary = join(tempDir(), "summary.md");
    const env = {
      SEATS,
      GITHUB_STEP_SUMMARY: summary,
      RUNNER_TEMP: tempDir(),
    };
    const { exitCode, stderr } = await t.start("bash", ["-e", "-c", step], { env });
    expect(exitCode, stderr).toBe(code);
    expect(readFileSync(summary, "utf8")).toMatch(/^# Is this[^]*Attached: "changes.diff"/);
    expect(readFileSync(summary, "utf8")).toContain(said);
    expect(t.requests[0].prompt).toContain("fee = 2");
    expect(t.requests[0].prompt).not.toContain("theirs.js");
  },
);

it("says that a note is not sent when nothing has changed", async () => {
  const t = await setUp(() => NO);
  await t.run(["ask", QUESTION, "--diff", "main", "--with", "ollama/qwen3", "--id", "fee"]);
  const { exitCode, stderr } = await t.run(["ask", "--again", "fee", "--note", "It is meant."]);
  expect(stderr).toMatch(/Your note was not sent.*bulletin contest fee/);
  expect([exitCode, t.requests.length]).toEqual([4, 1]);
});

it("wakes a seat that is in no settings for a contest", async () => {
  const t = await setUp(() => NO);
  await t.run(["ask", QUESTION, "--diff", "main", "--with", "ollama/qwen3", "--id", "fee"]);
  const { stdout } = await t.run(["contest", "fee", "--note", "It is meant."]);
  expect(stdout).not.toContain("Nothing will wake");
  expect(t.requests).toHaveLength(2);
});

it("does not pass when it is run again without a seat that objected, and does once that seat agrees", async () => {
  let answer = NO;
  const t = await setUp(() => answer);
  const askWith = (seats) => t.run(["ask", QUESTION, "--diff", "main", "--with", seats]);
  expect((await askWith("openai/gpt-4o")).exitCode).toBe(4);
  answer = YES;
  const { exitCode, stdout } = await askWith("ollama/qwen3");
  expect([exitCode, t.requests.length], stdout).toEqual([4, 1]);
  expect(stdout).toContain("doubles the fee");
  const both = await askWith("ollama/qwen3,openai/gpt-4o");
  expect(both.exitCode, both.stdout + both.stderr).toBe(0);
});
