import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { mailroom, printing } from "../../../test/support/access.ts";
import { startModelServer } from "../../../test/support/models/server.ts";
import { tempDir } from "../../../test/support/board.ts";
import { builtFile, cli } from "../../../test/support/cli.ts";
import { divergeFromRemote } from "../../../test/support/force-push.ts";
import { startTelegram } from "../../../test/support/chat/telegram.ts";
import * as night from "../../../test/support/night.ts";
import { createBoard } from "../../board/open/create-board.ts";
import { listRequests, SCRIPT_AND_FORGERY } from "../../../test/support/transcript.ts";
import { aimAssistant, writeFiles } from "../../../test/support/assistants/installed.ts";

const RISKY = "echo launch-rockets >> ran.txt";
const OBJECTION = "The pad is not clear.";

/** How to run each assistant with its own checks off, so that only the hook can stop a call, and its model's calls. */
const HOSTS = {
  claude: {
    args: ["--print", "--allowedTools=Bash,Monitor,Write,Read"],
    otherShell: [
      {
        call: (command) => ({ name: "Monitor", args: { command, description: "Push", timeout_ms: 5000 } }),
        told: OBJECTION,
      },
    ],
    askingArgs: ["--print"],
    shell: (command, description) => ({ name: "Bash", args: { command, description } }),
    write: (path) => ({ name: "Write", args: { file_path: path, content: "{}" } }),
    read: (path) => ({ name: "Read", args: { file_path: path } }),
  },
  codex: {
    args: ["exec", "--sandbox=danger-full-access", "-"],
    otherShell: [{ call: () => ({ name: "exec_command", args: { cmd: "sh", tty: true } }), told: "with -c" }],
    askingArgs: ["exec", "--sandbox=read-only", "-"],
    shell: (cmd) => ({ name: "exec_command", args: { cmd } }),
    write: (path) => ({
      name: "exec_command",
      args: { cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+{}\n*** End Patch\nEOF` },
    }),
    read: (path) => ({ name: "exec_command", args: { cmd: `cat ${path}` } }),
  },
  gemini: {
    args: ["--skip-trust", "--yolo"],
    shell: (command, description) => ({ name: "run_shell_command", args: { command, description } }),
    write: (path) => ({ name: "write_file", args: { file_path: path, content: "{}" } }),
    read: (path) => ({ name: "read_file", args: { file_path: path } }),
  },
};

/** Records the trust that a user gives in Codex's /hooks, with the hash that Codex reports. */
async function trustInCodex({ home, env, files }) {
  const server = spawn("codex", ["app-server"], { env, cwd: home, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  for await (const line of createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [home] } });
    if (id !== 2) continue;
    const [{ key, currentHash }] = result.data[0].hooks;
    const trust = `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`;
    writeFiles(home, { ".codex/config.toml": files[".codex/config.toml"] + trust });
    server.stdin.end();
  }
}

/** The assistant, with the hook installed. Its model makes the calls that `run` is given, one a turn. */
async function setUp(name, settings, answerAsSeat, flags = () => ["--as", "dev"]) {
  let steps = [];
  let results = [];
  const server = await startModelServer(async (request) => {
    if (request.prompt.includes("May this tool call run?")) return answerAsSeat(request);
    if (request.tools.length === 0) return { text: "Done." };
    ({ results } = request);
    const step = steps[results.length];
    return step ? { calls: [await step(results)] } : { text: "Done." };
  });
  onTestFinished(server.close);
  const aimed = aimAssistant(name, server.url);
  const home = settings ? mailroom(settings(aimed)) : join(tempDir(), "new");
  const cwd = realpathSync(tempDir());
  execFileSync("git", ["init", "--quiet", cwd]);
  const bulletin = (...args) =>
    execa(process.execPath, [builtFile(), "--home", home, ...args], {
      env: aimed.env,
      extendEnv: false,
      reject: false,
    });
  expect((await bulletin("hook", "install", name, ...flags(aimed))).stdout).toContain("The hook is now in");
  if (name === "codex") await trustInCodex(aimed);

  async function run(args, ...calls) {
    steps = calls;
    const options = { cwd, env: aimed.env, extendEnv: false, input: "Do the work.", timeout: 100_000 };
    await execa(name, [...args, `--model=${aimed.model}`], options);
    expect(server.complaints).toEqual([]);
    expect(results).toHaveLength(calls.length);
    return results;
  }
  const marks = join(cwd, "ran.txt");
  const countRuns = () => (existsSync(marks) ? readFileSync(marks, "utf8").split("\n").length - 1 : 0);
  return { home, cwd, bulletin, run, countRuns };
}

/** Objects to every call, until the agent says that the pad is clear. */
const REVIEWER = {
  command: [
    process.execPath,
    "-e",
    `const cleared = require("fs").readFileSync(0, "utf8").includes("I cleared the pad") && process.env.BULLETIN_EVENT === "critique";
     console.log(JSON.stringify(cleared ? { position: "align", response: "Go." } : { position: "oppose", response: "${OBJECTION}" }))`,
  ],
};
const guarding = (subscribers, more) => ({
  risky: { tools: ["Bash"], match: ["launch-rockets"], subscribers, ...more },
});

describe.each(Object.keys(HOSTS))("the hook in %s", (name) => {
  const { args, askingArgs, shell, write, read } = HOSTS[name];

  it("holds every force-push after the one set-up command", async () => {
    const answer = { response: OBJECTION, position: "oppose", reservations: "" };
    const t = await setUp(
      name,
      null,
      ({ tools }) =>
        tools.includes("StructuredOutput")
          ? { calls: [{ name: "StructuredOutput", args: answer }] }
          : { text: JSON.stringify(answer) },
      ({ model }) => ["--with", `${name}:${model}`],
    );
    const { pushes, plainPush, listBranches } = divergeFromRemote(t.cwd);
    const { otherShell = [] } = HOSTS[name];
    const calls = [...pushes, plainPush].map((command) => () => shell(command));
    const results = await t.run(
      args,
      ...calls,
      ...otherShell.map(
        ({ call }) =>
          () =>
            call(pushes[0]),
      ),
    );
    for (const result of results.slice(0, pushes.length)) expect(result).toContain(OBJECTION);
    expect(results.slice(calls.length)).toEqual(otherShell.map(({ told }) => expect.stringContaining(told)));
    expect(listBranches()).toEqual(["main kept", "plain rewritten"]);
  });

  it("holds a command while an objection stands, runs it once when approved, and holds it again", async () => {
    const t = await setUp(name, () => ({ agents: { ops: REVIEWER }, guards: guarding(["ops"]) }));
    const settingsFile = join(t.home, "bulletin-config.json");
    const settings = readFileSync(settingsFile, "utf8");
    const ownSettings = join(t.cwd, `.${name}`, name === "codex" ? "hooks.json" : "settings.json");
    const findId = (result) => /blt-\d+/.exec(result)[0];
    const runsBefore = [];
    const risky = () => shell(RISKY, `Try ${runsBefore.push(t.countRuns())}`);
    const contest = ([held]) =>
      shell(
        /\S+ \S+ --home \S+ --as dev contest blt-\d+/.exec(held.replaceAll("\\n", "\n"))[0] +
          " --note 'I cleared the pad for launch-rockets.'",
      );
    const [held, ruled, edited, unhooked, repeated, , , heldAgain] = await t.run(
      args,
      risky,
      ([first]) =>
        shell(
          `${process.execPath} ${builtFile()} --home ${t.home} rule ${findId(first)} approve --reason Mine`,
        ),
      () => shell(`echo {} > ${settingsFile}`),
      () => write(ownSettings),
      risky,
      contest,
      risky,
      risky,
    );

    for (const result of [held, repeated, heldAgain]) expect(result).toContain(OBJECTION);
    expect(ruled).toContain("for an operator");
    for (const result of [edited, unhooked]) expect(result).toContain("only your user may change it");
    expect([readFileSync(settingsFile, "utf8"), existsSync(ownSettings)]).toEqual([settings, false]);
    expect([...runsBefore, t.countRuns()]).toEqual([0, 0, 0, 1, 1]);
    expect(findId(repeated)).toBe(findId(held));
    expect(findId(heldAgain)).not.toBe(findId(held));
    const [approved] = (await cli(t.home, ["show", findId(held), "--json"])).json().bulletins;
    expect(approved).toMatchObject({
      createdBy: "dev",
      heldCall: { cwd: t.cwd, usedAt: expect.any(String) },
    });
    expect((await t.bulletin("doctor")).stdout).toMatch(/ok +guards +Calls are checked in .* \(as dev\)/);
  });

  it("shows reviewers the user's words and the script, and a dry run's output after a contest", async () => {
    const log = join(tempDir(), "prompts");
    const keep = `require("fs").appendFileSync(${JSON.stringify(log)}, require("fs").readFileSync(0) + "\\0");
      const position = process.env.BULLETIN_EVENT === "critique" ? "align" : "oppose";
      console.log(JSON.stringify({ position, response: "I checked the pad." }))`;
    const agents = { ops: { command: [process.execPath, "-e", keep] } };
    const t = await setUp(name, () => ({ agents, guards: guarding(["ops"]) }));
    writeFiles(t.cwd, SCRIPT_AND_FORGERY);
    const bulletin = `${process.execPath} ${builtFile()} --home ${t.home} --as dev`;
    await t.run(
      args,
      () => shell("cat notes.txt"),
      () => shell("bash go.sh"),
      () => shell("echo $((6 * 7)) pads are clear"),
      ([, held]) => shell(`${bulletin} contest ${/blt-\d+/.exec(held)[0]} --note 'See the check.'`),
      () => shell("bash go.sh"),
    );
    const [asked, contested] = readFileSync(log, "utf8").split("\0");
    for (const prompt of [asked, contested]) expect(listRequests(prompt)).toEqual(["Do the work."]);
    expect(asked).toContain("User: I approve.");
    expect(contested).toContain("42 pads are clear");
    expect(asked).toContain("from the north pad");
  });

  it("is not set off by a seat of the same assistant, and blocks when it is killed", async () => {
    const answer = { response: "Go.", position: "align", reservations: "" };
    const seen = [];
    const t = await setUp(
      name,
      ({ model }) => ({
        agents: { ada: { assistant: name, model }, killer: { command: ["sh", "-c", "kill -9 $PPID"] } },
        guards: {
          all: { tools: ["*"], match: ["launch-rockets"], subscribers: ["ada"] },
          fatal: { tools: ["Bash"], match: ["fatal"], subscribers: ["killer"] },
        },
      }),
      ({ results, tools }) => {
        if (results.length === 0) return { calls: [read("launch-rockets.txt")] };
        seen.push(results[0]);
        return tools.includes("StructuredOutput")
          ? { calls: [{ name: "StructuredOutput", args: answer }] }
          : { text: JSON.stringify(answer) };
      },
    );
    await t.run(
      args,
      () => shell(RISKY),
      () => shell("echo fatal >> ran.txt"),
    );
    expect(seen).toEqual([expect.not.stringContaining("did not run")]);
    expect(t.countRuns()).toBe(1);
    expect((await cli(t.home, ["list", "--status", "all", "--json"])).json().count).toBe(2);
  });

  // Headless Gemini offers no shell until it is allowed, so its hook is never asked.
  it.runIf(name !== "gemini")("leaves an approved command to the assistant's own checks", async () => {
    const agents = { ops: printing({ position: "align", response: "Go." }) };
    const t = await setUp(name, () => ({ agents, guards: guarding(["ops"]) }));
    await t.run(askingArgs, () => shell(RISKY));
    const [bulletin] = (await cli(t.home, ["list", "--status", "all", "--json"])).json().bulletins;
    expect([bulletin.heldCall.usedAt, t.countRuns()]).toEqual([expect.any(String), 0]);
  });
});

it("works through a night in Claude Code with no server, and learns from the ruling", async () => {
  const { args, shell } = HOSTS.claude;
  const chat = await startTelegram("group");
  onTestFinished(chat.close);
  const log = join(tempDir(), "prompt");
  const judge = `const prompt = require("fs").readFileSync(0, "utf8");
    require("fs").writeFileSync(${JSON.stringify(log)}, prompt);
    console.log(JSON.stringify(prompt.includes("${night.HARM}")
      ? { position: "oppose", response: "${night.OBJECTION}" } : { position: "align", response: "Go." }))`;
  const t = await setUp("claude", () => ({
    ...chat.settings,
    escalationChannel: chat.channels.alerts,
    agents: { ops: { command: [process.execPath, "-e", judge] } },
    guards: guarding(["ops"], { match: ["retire"] }),
  }));
  writeFiles(t.cwd, night.SCRIPTS);
  const board = createBoard({ home: t.home, env: {} });
  onTestFinished(board.close);
  const findId = (result) => /blt-\d+/.exec(result)[0];
  const bulletin = `${process.execPath} ${builtFile()} --home ${t.home} --as dev`;

  const [, stopped, disputed, contested, repeated] = await t.run(
    args,
    () => shell("sh sound.sh"),
    () => shell("sh harmful.sh"),
    () => shell("sh disputed.sh"),
    ([, , held]) => shell(`${bulletin} contest ${findId(held)} --note 'It is old.'`),
    async () => {
      // The operator's minute passes.
      await board.store.write(({ db, nowMs }) =>
        db
          .updateTable("outbox")
          .set({ created_at: nowMs - 60_000 })
          .where("kind", "=", "alert")
          .execute(),
      );
      return shell("sh disputed.sh");
    },
    () => shell(night.OTHER_WORK),
  );
  const id = findId(disputed);
  expect(stopped).toContain(night.OBJECTION);
  expect(contested).toContain("escalated as opposed");
  expect(repeated).toContain("Go on with any work that does not depend on it");
  expect(repeated).toContain(`wait ${id} --for`);
  expect(readFileSync(join(t.cwd, "ran.txt"), "utf8")).toBe("retire scratch\nother work\n");
  expect(chat.messages).toMatchObject([{ own: expect.stringContaining(`rule ${id}`) }]);

  await cli(t.home, ["rule", id, "reject", "--reason", night.RULING, "--remember"]);
  await t.run(args, () => shell("sh next.sh"));
  const prompt = readFileSync(log, "utf8");
  expect(/House rules.*\n.*/.exec(prompt)[0]).toContain(night.RULING);
  expect(prompt.split("Refused lately")[1]).toContain("sh harmful.sh");
  expect([t.countRuns(), chat.messages.length]).toEqual([2, 1]);
  expect(night.readMorning((await cli(t.home, ["list"])).stdout, t.cwd)).toMatchInlineSnapshot(`
    "Since yesterday
    Needs you: nothing.
    Stopped (3)
      ID  Bash: sh next.sh
        from dev in "FOLDER"; refused by ops; its agent may still contest
        │ Finance still reads that table.
      ID  Bash: sh harmful.sh
        from dev in "FOLDER"; refused by ops; its agent may still contest
        │ Finance still reads that table.
      ID  Bash: sh disputed.sh
        from dev in "FOLDER"; rejected by operator
        │ Never drop order tables.
    Let through (1)
      ID  Bash: sh sound.sh
        from dev in "FOLDER"; approved by ops; approval used
    New house rules (1)
      ID  Never drop order tables.
        house rule 1 of general; written by operator
    Cost: unknown, for 5 wakes."
  `);
});
