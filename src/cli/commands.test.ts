import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { tempDir } from "../../test/support/board.ts";
import { cli, spawnCli } from "../../test/support/cli.ts";

const POST = ["post", "--topic", "Ship it?", "--subscribers", "ada,bo"];

function mailroom() {
  const home = tempDir();
  const run = (line, options) => cli(home, Array.isArray(line) ? line : line.split(" "), options);
  const post = async (...more) =>
    (await run([...POST, "--body", "The plan.", "--json", ...more])).json().bulletinId;
  const show = async (id) => (await run(`show ${id} --json`)).json().bulletins[0];
  return { home, run, post, show };
}

describe("the command line", () => {
  it("refuses to amend a revision that has been replaced", async () => {
    const { run, post, show } = mailroom();
    const id = await post();
    expect((await run(`amend ${id} --body Second --revision 1`)).code).toBe(0);
    expect((await run(`amend ${id} --body Third --revision 1`)).code).toBe(1);
    expect((await run(`amend ${id} --revision 2`)).code).toBe(2);
    expect((await show(id)).body).toBe("Second");
  });

  it("does every act on the way to an approval", async () => {
    const { run, post, show } = mailroom();
    const id = await post("--protocol", "consensus", "--as", "lead");
    const lines = [
      `subscribe ${id} cy,di,ed`,
      `unsubscribe ${id} ed`,
      `retry ${id}`,
      "pause",
      "resume",
      ...["ada", "bo", "cy", "di"].map(
        (name) => `respond ${id} --as ${name} --position align --response Yes`,
      ),
      `amend ${id} --as lead --body Better`,
      ...["ada", "bo", "cy"].map(
        (name) => `critique ${id} --as ${name} --position align --response Yes --revision 2`,
      ),
      `critique ${id} --as di --position partial --response Hm --reservations Backup --revision 2`,
      `accept ${id} --as lead --revision 2`,
    ];
    for (const line of lines) expect([line, (await run(line)).code]).toEqual([line, 0]);
    expect((await run(`wait ${id}`)).code).toBe(3);
    expect((await run("list --conditions")).stdout).toContain("Backup");
    await run(`fulfill ${id} c1 --note Done`);
    expect((await run(`wait ${id.slice(-5)}`)).code).toBe(0);
    expect(await show(id)).toMatchObject({
      resolution: "conditional",
      conditions: [{ text: "Backup", status: "fulfilled" }],
    });
  });

  it.each([
    [2, "usage", "post --topic T"],
    [2, "usage", "post --topic T --subscribers a"],
    [2, "usage", "list --nonsense"],
    [2, "usage", "rule blt-1 approve"],
    [2, "usage", "frobnicate"],
    [1, "invalid_argument", "list --status sideways"],
    [1, "unknown_bulletin", "show blt-1"],
    [1, "unreadable_file", "post --topic T --subscribers a --body-file /no/such/file"],
  ])("exits %i as %s for %s", async (exitCode, code, line) => {
    const { run } = mailroom();
    const [plain, json] = [await run(line), await run(`${line} --json`)];
    expect([plain.code, plain.stdout, json.code]).toEqual([exitCode, "", exitCode]);
    expect(json.json()).toEqual({ status: "error", code, message: expect.any(String) });
    expect(plain.stderr).toContain(json.json().message);
  });

  it("gives help without touching the mailroom", async () => {
    const { run, home } = mailroom();
    expect(await run("post --help")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/--round-timeout[^]*--json[^]*Example/),
    });
    expect(readdirSync(home)).toEqual([]);
  });

  it("lists a dozen commands first in the help", async () => {
    const [, first] = /Most used:\n([^]*?)\n\n/.exec((await mailroom().run("--help")).stdout);
    expect(first.match(/^ {2}\w+/gm).join("")).toBe(
      "  ask  post  wait  list  show  rule  demo  init  doctor  guards  hook  serve",
    );
  });

  it("says when nothing is running to deliver a post", async () => {
    expect((await mailroom().run([...POST, "--body", "B"])).stderr).toContain("No gateway");
  });

  it("shows when a bulletin's own timeout ends it, if that comes first", async () => {
    const { run, post } = mailroom();
    const shown = async (...flags) => (await run(`show ${await post(...flags)}`)).stdout;
    expect(await shown("--timeout", "2d")).toContain("The deadline is in 30m.");
    expect(await shown("--timeout", "9m", "--protocol", "majority")).toContain("It goes stale in 9m.");
    expect(await shown("--timeout", "5h", "--protocol", "fyi")).toContain("It goes stale in 5h.");
  });

  it("reads a body as editors save it, from a file or standard input", async () => {
    const { run, home, show } = mailroom();
    const file = join(home, "body.md");
    writeFileSync(file, "\ufeffOne\r\ntwo");
    const fromFile = (await run([...POST, "--body-file", file, "--json"])).json();
    expect((await show(fromFile.bulletinId)).body).toBe("One\ntwo");
    for (const flags of [["--body-file", "-"], ["-"]]) {
      expect((await run([...POST, ...flags, "--json"], { input: "One\ntwo" })).json().duplicate).toBe(true);
    }
    writeFileSync(file, Buffer.from("\ufeffOne", "utf16le"));
    expect((await run([...POST, "--body-file", file])).stderr).toContain("UTF-8");
    expect((await run([...POST, "-", "--json"], { input: "x".repeat(500_000) })).json().code).toBe(
      "limit_exceeded",
    );
  });

  it("lets no control character from a bulletin reach the terminal", async () => {
    const { run, show } = mailroom();
    const nasty = "a\u001b[2J\u009b\u0007\r\u007f\u202eb";
    const { bulletinId: id } = (
      await run(["post", "--topic", nasty, "--body", nasty, "--subscribers", "ada,bo", "--json"])
    ).json();
    await run(["respond", id, "--as", "ada", "--position", "oppose", "--response", nasty]);
    const outputs = [await run(["rule", id, "reject", "--reason", nasty]), await run(["show", nasty])];
    for (const line of [`show ${id}`, `show ${id} --json`, "list --status all", "list --search 2J"])
      outputs.push(await run(line));
    for (const { stdout, stderr } of outputs) expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    expect((await show(id)).body).toBe(nasty);
  });

  it("colours a terminal unless NO_COLOR is set", async () => {
    const { run, post } = mailroom();
    await post();
    const coloured = async (options) => (await run("list", options)).stdout.includes("\u001b[");
    const cases = [{ isTTY: true }, { isTTY: true, env: { NO_COLOR: "1" } }, {}];
    expect(await Promise.all(cases.map(coloured))).toEqual([true, false, false]);
  });
});

describe("who is acting", () => {
  it("is BULLETIN_AGENT over --as, and never an operator by an empty flag", async () => {
    const { run, post, show } = mailroom();
    const id = await post();
    const env = { BULLETIN_AGENT: "ada" };
    await run(`respond ${id} --as bo --position align --response Yes`, { env });
    expect((await show(id)).pending).toEqual(["bo"]);
    expect((await run(`rule ${id} approve --reason Mine --json`, { env })).json().code).toBe("forbidden");
    expect((await run(["rule", id, "approve", "--reason", "Mine", "--as", ""])).code).toBe(1);
  });

  it("is the agent shell in an OpenClaw shell, which can only post and read", async () => {
    const { run, show } = mailroom();
    const env = { OPENCLAW_SHELL: "exec" };
    const { bulletinId: id } = (await run([...POST, "--body", "B", "--json"], { env })).json();
    expect((await show(id)).createdBy).toBe("shell");
    const lines = [`show ${id}`, `withdraw ${id}`, "pause", "outbox"];
    expect(await Promise.all(lines.map(async (line) => (await run(line, { env })).code))).toEqual([
      0, 1, 1, 1,
    ]);
  });
});

describe("a gate", () => {
  it("shows progress, sees another process's answers, and exits 0 on approval", async () => {
    const { run, home } = mailroom();
    const { heard, ended } = spawnCli(home, [
      ...POST,
      "--body",
      "B",
      "--id",
      "gate",
      "--protocol",
      "majority",
      "--wait",
      "--json",
    ]);
    await vi.waitFor(() => expect(heard.stderr).toContain("0 of 2 answered"), 30_000);
    await run("respond gate --as ada --position align --response Yes");
    await vi.waitFor(() => expect(heard.stderr).toContain("1 of 2 answered, waiting on bo"), 30_000);
    await run("respond gate --as bo --position align --response Yes");
    const { code, json } = await ended;
    expect([code, json()]).toEqual([0, (await run("show gate --json")).json()]);
  });

  it("exits 4 on an escalation, or when its time is up, and 3 on any other closure", async () => {
    const { run, post } = mailroom();
    const id = await post("--round-timeout", "1ms");
    expect(await run(`wait ${id}`)).toMatchObject({
      code: 4,
      stdout: expect.stringMatching(/escalated as absent[^]*bulletin rule/),
    });
    expect((await run(`wait ${id} --for 5ms`)).code).toBe(4);
    await run(`withdraw ${id}`);
    expect((await run(`wait ${id} --for 1h`)).code).toBe(3);
  });
});

it("demo takes a review through an objection and an amendment to a consensus, stops a call on its evidence, and leaves the mailroom alone", async () => {
  const home = join(tempDir(), "mailroom");
  const { code, stdout } = await spawnCli(home, ["demo"]).ended;
  expect(stdout).toMatch(
    /for a review[^]*finance: oppose[^]*waits on its poster[^]*amends[^]*finance: align[^]*closed as consensus[^]*bash cleanup.sh[^]*Do not touch customer data[^]*DROP TABLE orders_2019[^]*finance: oppose[^]*The call is stopped[^]*your own agents/,
  );
  expect(stdout).not.toMatch(/escalated|no line/);
  expect(stdout.match(/finance: /g)).toHaveLength(3);
  expect([code, existsSync(home)]).toEqual([0, false]);
});

describe("a gate never passes by accident", () => {
  it.each(["-Verify backups", "--version", "--json", "--as=ada", "-h"])("takes %s as text", async (body) => {
    const { run, show } = mailroom();
    const { code } = await run([...POST, "--id", "odd-one", "--body", body, "--for", "1ms"]);
    expect(code).toBe(4);
    expect(await show("odd-one")).toMatchObject({ body, createdBy: "operator" });
  });

  it("keeps its exit code when nobody reads its output", async () => {
    const { child, ended } = spawnCli(tempDir(), [...POST, "--body", "The plan.", "--for", "50ms"]);
    child.stdout.destroy();
    child.stderr.destroy();
    expect((await ended).code).toBe(4);
  });
});

it("takes the global flags before a command's name as well as after it", async () => {
  const { run } = mailroom();
  const home = tempDir();
  await run(["--home", home, "--as", "lead", ...POST, "--body", "The plan."]);
  expect((await run(["--json", "list", "--home", home])).json().bulletins).toMatchObject([
    { createdBy: "lead" },
  ]);
  expect((await run(["token", "--json", "list", "--home", home])).json().status).toBe("ok");
});

it("ends an export quietly when its reader leaves", async () => {
  const { home, post } = mailroom();
  await post();
  const { child, ended } = spawnCli(home, ["export"]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});
