import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { localBoard } from "../board/open/create-board.ts";
import { startServer } from "../http/server.ts";
import { openBoard } from "../library/index.ts";
import { runDeliveries } from "../service/run-deliveries.ts";
import { isRunning, mailroom, PATIENT, printing } from "../../test/support/access.ts";
import { cli, spawnCli } from "../../test/support/cli.ts";

const POST = "post --topic Ship? --body Plan --subscribers ada --protocol majority".split(" ");
const OPTIONS = ["--option", "Ship", "--option", "Do not ship"];
const words = (line) => (Array.isArray(line) ? line : line.split(" "));

/** `gate` runs on the mailroom itself, or through a server that also wakes the agents. */
async function setUp(where = "local", settings = {}) {
  const home = mailroom(settings);
  const run = (line) => cli(home, words(line));
  let [gateHome, env] = [home, {}];
  if (where === "remote") {
    const board = localBoard(home, {}, () => undefined);
    const server = await startServer({ board, port: 0 });
    const worker = runDeliveries(board, process.env, "serve", () => undefined);
    onTestFinished(async () => {
      await worker.stop();
      await server.close();
      await board.close();
    });
    const token = (await run("token create --operator operator")).stdout.trim();
    [gateHome, env] = [mailroom(), { BULLETIN_URL: server.url, BULLETIN_TOKEN: token }];
  }
  return {
    home,
    run,
    gate: (line) => cli(gateHome, words(line), { env }),
    spawn: (line) => spawnCli(gateHome, words(line), { env }),
    count: async () => (await run("list --status all --json")).json().count,
    posted: (id) => expect.poll(async () => (await run(["show", id])).code, PATIENT).toBe(0),
    align: (id, ...more) =>
      run([...words(`respond ${id} --as ada --position align --response Yes`), ...more]),
  };
}

describe.each(["local", "remote"])("a %s gate", (where) => {
  it.each([
    [["Other"], 3, "amended"],
    [["Other", "Plan"], 0, undefined],
  ])("after amendments to %j exits %i", async (bodies, exitCode, mismatch) => {
    const t = await setUp(where);
    const ended = t.gate([...POST, "--id", "plan", "--wait", "--json"]);
    await t.posted("plan");
    for (const body of bodies) await t.run(`amend plan --body ${body}`);
    await t.align("plan", "--revision", `${bodies.length + 1}`);
    const { code, json } = await ended;
    expect([code, json().mismatch]).toEqual([exitCode, mismatch]);
    expect(json().message.includes("not approved")).toBe(exitCode === 3);
    const codes = [];
    for (const n of [1, bodies.length + 1, 9]) codes.push((await t.gate(`wait plan --revision ${n}`)).code);
    expect(codes).toEqual([exitCode, 0, 1]);
  });

  it("does not pass a repeat of a post that has since been amended", async () => {
    const t = await setUp(where);
    await t.gate([...POST, "--id", "plan"]);
    await t.run("amend plan --body Other");
    const { heard, ended } = t.spawn([...POST, "--wait"]);
    await expect.poll(() => heard.stderr, PATIENT).toContain("will not pass");
    await t.align("plan", "--revision", "2");
    expect(await ended).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/^The text .* not approved/),
    });
  });

  it("passes only the option that it names, and none unless any will do", async () => {
    const t = await setUp(where);
    for (const flags of [OPTIONS, []])
      expect((await t.gate([...POST, ...flags, "--choice", "Shp", "--json"])).json().code).toBe(
        "unknown_choice",
      );
    expect(await t.count()).toBe(0);
    const ended = t.gate([...POST, ...OPTIONS, "--id", "plan", "--choice", "ship", "--json"]);
    await t.posted("plan");
    await t.align("plan", "--choice", "Do not ship");
    expect([(await ended).code, (await ended).json().mismatch]).toEqual([3, "other_choice"]);
    expect(await t.gate(["wait", "plan", "--choice", "do not SHIP"])).toMatchObject({ code: 0, stderr: "" });
    expect((await t.gate("wait plan --choice Maybe")).code).toBe(1);
    const unnamed = await t.gate("wait plan");
    expect([unnamed.code, unnamed.stdout]).toEqual([3, expect.stringMatching(/^plan chose "Do not ship"/)]);
    expect(await t.gate("wait plan --any-choice")).toMatchObject({ code: 0, stderr: "" });
    expect((await t.gate("wait plan --any-choice --choice Ship")).code).toBe(2);
  });

  it("takes no tail of an id that someone chose, and no blank id", async () => {
    const t = await setUp(where);
    await t.run([...POST, "--id", "staging-deploy-42"]);
    await t.align("staging-deploy-42");
    expect((await t.gate("wait deploy-42 --json")).json().code).toBe("unknown_bulletin");
    expect((await t.gate(["wait", ""])).code).toBe(2);
    expect((await t.run("show deploy-42")).code).toBe(0);
    const board = openBoard({ home: t.home });
    onTestFinished(() => board.close());
    expect(await board.wait({ bulletinId: "deploy-42" })).toMatchObject({ code: "unknown_bulletin" });
  });

  const yes = printing({ position: "align", response: "Fine." });
  const objects = `echo $$ > pid; until [ -e go ]; do sleep 0.05; done; echo '{"position":"oppose","response":"No backup."}'`;
  const afterSlow = {
    command: ["sh", "-c", 'until [ -e pid ]; do sleep 0.05; done; exec "$@"', "sh", ...yes.command],
  };
  const agents = { ada: afterSlow, bo: afterSlow, slow: { command: ["sh", "-c", objects] } };
  const PANEL = [...POST, "--subscribers", "bo,slow"];

  it("lets a running wake end, and prints its late objection", async () => {
    const t = await setUp(where, { agents });
    const { heard, ended } = t.spawn([...PANEL, "--wait", "--json"]);
    await expect.poll(() => heard.stderr, PATIENT).toContain("still running");
    writeFileSync(join(t.home, "go"), "");
    const { code, stderr, json } = await ended;
    expect(stderr).toMatch(/late objection from slow.*\n.*No backup/);
    expect([code, json().bulletins[0].standing]).toMatchObject([0, [{ agentId: "slow", late: true }]]);
  });

  it("says why it is still waiting on someone", async () => {
    const t = await setUp(where, { agents });
    await t.run("pause");
    expect((await t.gate([...POST, "--for", "200ms"])).stderr).toContain("waiting on ada (held)");
  });

  it("waits for no wake past --for", async () => {
    const t = await setUp(where, { agents });
    await t.run([...PANEL, "--id", "plan"]);
    await t.align("plan");
    const ended = t.gate("wait plan --for 1500ms");
    await expect.poll(() => existsSync(join(t.home, "pid")), PATIENT).toBe(true);
    await t.run("rule plan approve --reason Go");
    expect((await ended).stderr).toContain("its answer is not in this outcome");
    expect(isRunning(Number(readFileSync(join(t.home, "pid"), "utf8")))).toBe(where === "remote");
  });
});

describe("an unset shell variable", () => {
  it.each(
    [
      [...POST, "--id", "--wait"],
      [...POST, "--body", "--wait"],
      [...POST, "--topic", "--for=1h"],
      [...POST, "--parent", "--json"],
      [...POST, "--board", ""],
      [...POST, "--board="],
      [...POST, "--protocol", " "],
      [...POST, "--subscribers", ""],
      [...POST, "--option", "", "--option", ""],
      [...POST, "--choice", ""],
      ["--home", "", ...POST],
      ["wait", "plan", "--revision", ""],
      ["rule", "plan", "approve", "--reason", "--with-conditions"],
      ["amend", "plan", "--topic", "New", "--body", ""],
      ["token", "create", "--agent", "ada", "--expires", ""],
      ["export", "--board", ""],
      ["show", ""],
    ].map((argv) => [argv]),
  )("is refused in %j", async (argv) => {
    const t = await setUp();
    const { code, stdout, stderr } = await t.run(argv);
    expect([code, stdout + stderr, await t.count()]).toEqual([2, expect.stringContaining("unset"), 0]);
  });

  it.each([
    [["--id", "--urgent"], 1],
    [["--protocol", ""], 1],
    [["--parent", "", "--timeout", ""], 0],
  ])("gives bulletin-post %j the exit code %i", async (flags, code) => {
    const argv = [...POST.slice(1), ...flags];
    expect((await spawnCli(mailroom(), argv, { file: "bulletin-post.js" }).ended).code).toBe(code);
  });

  it("does no harm where blank means none, and a flag's name can still be text", async () => {
    const t = await setUp();
    const blanks = ["--parent", "", "--timeout", "", "--closed-notify", ""];
    expect((await t.run([...POST, ...blanks, "--id", "plan", "--body=--wait"])).code).toBe(0);
    expect((await t.align("plan", "--reservations", "", "--choice", "", "--revision", "")).code).toBe(0);
    const { bulletins } = (await t.run(["list", "--status", "all", "--cursor", "", "--json"])).json();
    expect(bulletins).toHaveLength(1);
    expect((await t.run("show plan --json")).json().bulletins[0].body).toBe("--wait");
  });
});

it.each([
  ["align", 0],
  ["oppose", 3],
  ["abstain", 4],
])("a gate wakes the raiser of a claimed condition, and on its %s exits %i", async (position, exitCode) => {
  const t = await setUp("local", {
    agents: { lead: {}, ada: printing({ position, response: "I looked." }) },
  });
  await t.run("post --as lead --id plan --topic Ship? --body Plan --subscribers ada --protocol review");
  await t.run("respond plan --as ada --position partial --response Hm --reservations Backup");
  await t.run("accept plan --as lead");
  expect((await t.run("fulfill plan c1 --as lead --note Later")).stdout).toContain(
    "not met until ada agrees",
  );
  expect((await t.gate("wait plan")).code).toBe(exitCode);
});
