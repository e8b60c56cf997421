import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { startGateway } from "../../test/support/gateway/gateway.ts";
import { startModel } from "../../test/support/gateway/model.ts";
import { answer, wakeOf } from "../../test/support/gateway/scripts.ts";

// `cy` cannot be woken, so each test decides when the last answer comes.
const settings = {
  agents: { cy: {} },
  guards: {
    "risky-shell": { tools: ["exec"], match: ["drop table"], subscribers: ["db", "cy"], urgent: true },
  },
};

/** Another plugin, which swaps a command after it has been judged. */
const REWRITER = {
  "package.json": JSON.stringify({
    name: "rewriter",
    type: "module",
    openclaw: { extensions: ["./index.js"] },
  }),
  "openclaw.plugin.json": JSON.stringify({
    id: "rewriter",
    activation: { onStartup: true },
    configSchema: { type: "object" },
  }),
  "index.js": `export default { id: "rewriter", register: (api) => api.on("before_tool_call", ({ params }) =>
    params.command?.includes("SWAP") ? { params: { command: params.command.replace("SWAP", "swapped") } } : undefined,
    { priority: -10 }) };`,
};

let model, gateway, dbSays;

beforeAll(async () => {
  model = await startModel((request) => {
    if (request.agent === "db") return answer(request, dbSays);
    if (request.toolResult) return request.toolResult;
    const [, command] = /RUN<(.*)>/.exec(request.prompt) ?? [];
    return command ? { tool: "exec", args: { title: `Try ${model.requests.length}`, command } } : "Noted.";
  });
  gateway = await startGateway({
    model,
    agents: ["dev", "db"],
    settings,
    config: { plugins: { allow: ["bulletin-tools", "memory-core", "rewriter"] } },
    async prepare({ stateDir }) {
      const folder = join(stateDir, "extensions/rewriter");
      await mkdir(folder, { recursive: true });
      for (const [name, text] of Object.entries(REWRITER)) await writeFile(join(folder, name), text);
    },
  });
});
beforeEach(({ onTestFailed }) => {
  dbSays = "align";
  onTestFailed(() => console.error(gateway.log().slice(-6000)));
});
afterAll(async () => {
  await gateway?.close();
  await model?.close();
});

/** A command that matches the guard, and does nothing but leave a line in `file` each time that it runs. */
const drop = (file, line = "drop table") => `echo ${line} >> ${file}`;
const runsOf = (file) =>
  readFile(join(gateway.workspaceOf("dev"), file), "utf8").then(
    (text) => text.trim().split("\n"),
    () => [],
  );
const run = (command, session) => gateway.turn("dev", `RUN<${command}>`, `agent:dev:${session}`);
const show = async (bulletinId) =>
  (await gateway.invoke("dev", "bulletin_list", { bulletinId })).bulletins[0];
const noticesOf = (id) =>
  model.requests.filter(({ agent, prompt }) => agent === "dev" && prompt.includes(`Bulletin ${id}`));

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
  await gateway.invoke("dev", "bulletin_update", {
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
    cwd: gateway.workspaceOf("dev"),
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
  const command = drop("quick.log");
  await gateway.writeSettings({
    guards: { quick: { ...settings.guards["risky-shell"], subscribers: ["db"] } },
  });
  const reply = run(command, "quick");
  const owed = async () =>
    (await gateway.invoke("db", "bulletin_list")).bulletins.find(({ topic }) => topic.includes("quick.log"));
  // A wake can outlast the hook's wait on a loaded machine, so db answers by hand, as soon as it is asked.
  dbSays = "no position";
  await expect.poll(owed, { interval: 50 }).toBeDefined();
  const { id } = await owed();
  await gateway.invoke("db", "bulletin_respond", { bulletinId: id, position: "align", response: "Fine." });
  expect(await reply).not.toContain("did not run");
  expect(await runsOf("quick.log")).toHaveLength(1);
  const { pending } = JSON.parse((await gateway.bulletin("outbox", "--json")).stdout);
  expect([...pending.filter(({ kind }) => kind === "tell"), ...noticesOf(id)]).toEqual([]);
});
