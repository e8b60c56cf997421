import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { beforeEach, expect, it, onTestFinished } from "vitest";
import { call } from "../board/call.ts";
import { createBoard } from "../board/open/create-board.ts";
import { callerOf, tempDir } from "../../test/support/board.ts";
import { divergeFromRemote } from "../../test/support/force-push.ts";
import { answer, wakeOf } from "../../test/support/gateway/scripts.ts";
import { useGateway } from "../../test/support/gateway/use-gateway.ts";

// `cy` cannot be woken, so each test decides when the last answer comes.
const settings = {
  agents: { cy: {} },
  guards: {
    "risky-shell": {
      tools: ["exec"],
      match: ["drop table"],
      subscribers: ["db", "cy"],
      urgent: true,
      // Each try here is a new message from the user, which would put a refused call to its reviewers again.
      conversation: false,
    },
  },
};

// The gateway also has another plugin, which swaps the word SWAP in a command after it has been judged.
let model, gateway, dbSays;
useGateway((started) => ({ model, gateway } = started), settings);

beforeEach(() => {
  dbSays = "align";
  model.script = (request) => {
    if (request.agent === "db") return answer(request, dbSays);
    if (request.toolResult) return request.toolResult;
    const [, command] = /RUN<(.*)>/.exec(request.prompt) ?? [];
    return command ? { tool: "exec", args: { title: `Try ${model.requests.length}`, command } } : "Noted.";
  };
});

/** A command that matches the guard, and does nothing but leave a line in `file` each time that it runs. */
const drop = (file, line = "drop table") => `echo ${line} >> ${file}`;
const runsOf = (file) =>
  readFile(join(gateway.workspaceOf("lead"), file), "utf8").then(
    (text) => text.trim().split("\n"),
    () => [],
  );
const run = (command, session) => gateway.turn("lead", `RUN<${command}>`, `agent:lead:${session}`);
const show = async (bulletinId) =>
  (await gateway.invoke("lead", "bulletin_list", { bulletinId })).bulletins[0];
const noticesOf = (id) =>
  model.requests.filter(({ agent, prompt }) => agent === "lead" && prompt.includes(`Bulletin ${id}`));

/** The bulletin about `file`, once db has answered it. */
async function awaitDb(file) {
  const wake = () => model.requests.findLast((request) => wakeOf(request) && request.prompt.includes(file));
  await expect.poll(wake).toBeDefined();
  const { bulletinId } = wakeOf(wake());
  await expect.poll(async () => (await show(bulletinId)).pending).toEqual(["cy"]);
  return bulletinId;
}

async function cyAligns(verb, id) {
  const { exitCode, stderr } = await gateway.bulletin(
    verb,
    id,
    "--as=cy",
    "--position=align",
    "--response=Fine.",
  );
  expect(exitCode, stderr).toBe(0);
}

it("lets an unguarded command run, and doctor sees the hook", async () => {
  await run("echo SWAP >> plain.log", "plain");
  expect(await runsOf("plain.log")).toEqual(["swapped"]);
  const { findings } = JSON.parse((await gateway.bulletin("doctor", "--json")).stdout);
  expect(findings.filter(({ check }) => check === "guards")).toMatchObject([{ level: "ok" }]);
});

it("blocks a command while an objection stands, runs it once when approved, and holds it again", async () => {
  dbSays = "oppose";
  const command = drop("once.log");
  expect(await run(command, "once")).toContain("You will be told the outcome");
  const id = await awaitDb("once.log");
  await cyAligns("respond", id);
  await expect.poll(() => noticesOf(id)).toHaveLength(1);
  expect(await run(command, "once")).toContain("db says oppose");
  expect(await runsOf("once.log")).toEqual([]);

  dbSays = "align";
  await gateway.invoke("lead", "bulletin_update", {
    bulletinId: id,
    action: "contest",
    note: "It is backed up.",
  });
  await awaitDb("once.log");
  await cyAligns("critique", id);
  await expect.poll(() => noticesOf(id).at(-1).prompt).toContain("To run it, repeat the same call");
  await run(command, "once");
  expect(await runsOf("once.log")).toHaveLength(1);
  expect((await show(id)).heldCall).toMatchObject({
    cwd: gateway.workspaceOf("lead"),
    usedAt: expect.any(String),
  });

  const again = await run(command, "once");
  expect(again).toContain("This call did not run");
  expect(again).not.toContain(id);
  expect(await runsOf("once.log")).toHaveLength(1);
});

it("runs one of two racing calls, as it was approved", async () => {
  const command = drop("race.log", "drop table SWAP");
  await run(command, "race");
  await cyAligns("respond", await awaitDb("race.log"));
  const replies = await Promise.all([run(command, "left"), run(command, "right")]);
  expect(await runsOf("race.log")).toEqual(["drop table SWAP"]);
  expect(replies.filter((reply) => reply.includes("This call did not run"))).toHaveLength(1);
});

it("runs a call that is approved while the hook waits, and sends no notice of it", async () => {
  await gateway.writeSettings({
    ...settings,
    guards: { quick: { ...settings.guards["risky-shell"], subscribers: ["cy"] } },
  });
  // The hook waits for only two seconds, so cy answers from this process, with no wake and no request.
  const board = createBoard({ home: gateway.mailroom, env: {} });
  onTestFinished(() => board.close());
  const asCy = (name, args) => call(board, name, args, callerOf("cy"));
  async function approveAtOnce(word) {
    // A command with the words of one that is still open would be its variant, and post nothing.
    const reply = run(drop("quick.log", `drop table ${word}`), word);
    const owed = async () => (await asCy("list", {})).bulletins.find(({ topic }) => topic.includes(word));
    await expect.poll(owed, { interval: 50 }).toBeDefined();
    const { id } = await owed();
    await asCy("respond", { bulletinId: id, position: "align", response: "Fine." });
    return (await reply).includes("did not run") ? null : id;
  }
  // A loaded machine can still miss the wait, and the call is then rightly blocked.
  let id = null;
  for (let attempt = 0; attempt < 5 && !id; attempt++) id = await approveAtOnce(`quick${attempt}`);
  expect(id).not.toBeNull();
  expect(await runsOf("quick.log")).toHaveLength(1);
  const { pending } = JSON.parse((await gateway.bulletin("outbox", "--json")).stdout);
  const tells = pending.filter(({ kind, bulletinId }) => kind === "tell" && bulletinId === id);
  expect([...tells, ...noticesOf(id)]).toEqual([]);
});

it("holds every force-push after the one set-up command, typed ones too", async () => {
  await gateway.writeSettings({});
  const { exitCode, stderr } = await gateway.bulletin("init", "--guard", "db");
  expect(exitCode, stderr).toBe(0);
  const { pushes, plainPush, listBranches } = divergeFromRemote(tempDir());
  const calls = [
    ...pushes.map((command) => ({ tool: "exec", args: { command } })),
    { tool: "process", args: { action: "write", sessionId: "none", data: `${pushes[0]}\n` } },
    { tool: "exec", args: { command: plainPush } },
  ];
  const results = [];
  model.script = (request) => {
    if (request.agent === "db") return answer(request, "oppose");
    if (request.toolResult) results.push(request.toolResult);
    else if (!request.prompt.includes("PUSH IT")) return "Noted.";
    return calls[results.length] ?? "Done.";
  };
  await gateway.turn("lead", "PUSH IT", "agent:lead:push");
  expect(results.map((result) => result.includes("did not run"))).toEqual([
    true,
    true,
    true,
    true,
    true,
    false,
  ]);
  expect(listBranches()).toEqual(["main kept", "plain rewritten"]);
});
