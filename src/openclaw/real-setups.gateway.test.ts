import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { createBoard } from "../board/open/create-board.ts";
import { loadHostedAgents, replaceHostedAgents } from "../store/workers.ts";
import { HOST_PACKAGE } from "../../test/support/gateway/host.ts";
import { USAGE } from "../../test/support/gateway/model.ts";
import { answer, viaCatalog } from "../../test/support/gateway/scripts.ts";
import { AGENTS } from "../../test/support/gateway/team.ts";
import { useOwnGateway } from "../../test/support/gateway/use-gateway.ts";

const RULE = "Never approve a migration without a backup.";
const PRICE = { input: 2, output: 10, cacheRead: 0, cacheWrite: 0 };

let model, gateway, team;

function withStore(home, use) {
  const board = createBoard({ home, env: {} });
  return use(board.store).finally(() => board.close());
}

useOwnGateway((started) => ({ model, gateway, team } = started), {
  plugins: [
    join(import.meta.dirname, "../../test/support/gateway/strict-runtime"),
    join(import.meta.dirname, "../../test/support/gateway/chat-plugin/signal"),
  ],
  config: {
    session: { scope: "global" },
    channels: { signal: { enabled: true } },
    memory: { search: { provider: "none" } },
    agents: { entries: { sec: { models: { "scripted/sec": { agentRuntime: { id: "strict" } } } } } },
    models: {
      providers: {
        scripted: { models: AGENTS.map((id) => ({ id, name: id, ...(id === "db" && { cost: PRICE }) })) },
      },
    },
  },
  async prepare({ stateDir }) {
    const template = await readFile(join(HOST_PACKAGE, "docs/reference/templates/AGENTS.md"), "utf8");
    const seeded = template.replace(/^---.*?---\s*/s, "");
    const write = (agent, name, text) => writeFile(join(stateDir, "workspaces", agent, name), text);
    await write("db", "AGENTS.md", `${seeded}\n## Migrations\n\n${RULE}\n`);
    await write("db", "MEMORY.md", "The replica lags by 40 seconds.\n");
    await write("ops", "AGENTS.md", seeded);
    await write("ops", "RUNBOOK.md", "Deploy on Tuesdays.");
    await write("sec", "AGENTS.md", RULE);

    await mkdir(join(stateDir, "mailroom"));
    await withStore(join(stateDir, "mailroom"), (store) =>
      store.write(async (tx) => {
        await replaceHostedAgents(tx, `old-container:${stateDir}`, ["db", "retired"]);
        await replaceHostedAgents(tx, `another-machine:${stateDir}`, ["far"]);
      }),
    );
  },
});

async function listWakeSessions() {
  const { stdout } = await gateway.openclaw("sessions", "--all-agents", "--json");
  return JSON.parse(stdout)
    .sessions.map(({ key }) => key)
    .filter((key) => key.includes(":bulletin:"));
}

describe("a focused wake", () => {
  it("has the agent's own rules, and none of the host's template", async () => {
    const id = await team.post("Migrate", { subscribers: ["db", "ops"] });
    await team.outcome(id);
    const [db, ops] = ["db", "ops"].map((name) => team.wakes(id).find(({ agent }) => agent === name));

    expect(db.system).toContain(`## Migrations\n\n${RULE}`);
    expect(db.system + ops.system).not.toContain("Red Lines");
    expect(ops.system).not.toContain("AGENTS.md");
  });

  it("can search its memory in the way that its prompt says", async () => {
    let wake, found;
    model.script = (request) => {
      if (request.agent !== "db") return answer(request);
      found = request.toolResult;
      if (wake) return answer(wake);
      wake = request;
      return viaCatalog(JSON.parse(/\{"id".*\}/.exec(request.system)[0]).id, { query: "replica" });
    };
    await team.outcome(await team.post("Read from the standby"));

    expect(found).toContain("lags by 40 seconds");
  });

  it("has the files that wakeFiles names", async () => {
    await gateway.writeSettings({ wakeFiles: ["RUNBOOK.md"] });
    const id = await team.post("Deploy", { subscribers: ["ops"] });
    await team.outcome(id);
    await gateway.writeSettings({});

    expect(team.wakes(id)[0].system).toMatch(/^Deploy on Tuesdays\.\n\nYou are the agent ops/);
  });

  it("on a runtime that cannot narrow tools has none, and a long objection in its reply counts", async () => {
    const response = `There is no backup. ${"It matters. ".repeat(400)}The end.`;
    model.script = (request) =>
      request.agent === "sec" ? JSON.stringify({ position: "oppose", response }) : answer(request);
    const id = await team.post("Migrate now", { subscribers: ["sec"] });
    await team.outcome(id);

    const { stdout } = await gateway.bulletin("show", id, "--json");
    expect(stdout).toContain(response);
    expect(team.wakes(id)).toMatchObject([{ tools: [], system: expect.stringContaining(RULE) }]);
    await gateway.turn("sec", "Hello.", "agent:sec:chat");
    expect(model.requests.at(-1).tools).toEqual(["shell"]);
  });
});

describe('under session.scope "global"', () => {
  it("wakes stay out of the shared conversation, and the outcome reaches it and its chat", async () => {
    await gateway.turn("db", "The safe's code is 4711.");
    const post = { topic: "Go global", body: "Now.", subscribers: ["db"], protocol: "majority" };
    model.script = (request) => {
      if (request.prompt.includes("You posted this")) return "The team agrees.";
      return request.prompt.includes("Ask db") ? { tool: "bulletin_post", args: post } : answer(request);
    };
    const params = {
      agentId: "lead",
      sessionKey: "agent:lead:main",
      message: "Ask db.",
      channel: "signal",
      to: "+15550001",
      deliver: true,
      idempotencyKey: "ask",
    };
    await gateway.openclaw("gateway", "call", "agent", "--params", JSON.stringify(params));
    const posted = () => model.requests.findLast(({ agent, toolResult }) => agent === "lead" && toolResult);
    await expect.poll(posted).toBeDefined();
    const id = JSON.parse(posted().toolResult).bulletinId;

    expect(await team.outcome(id)).toMatchObject({
      agent: "lead",
      transcript: expect.stringContaining("Ask db."),
    });
    expect(team.wakes(id)[0].transcript).not.toMatch(/4711|Ask db/);
    await expect
      .poll(() => readFile(join(gateway.stateDir, "sent.jsonl"), "utf8"))
      .toContain("The team agrees.");
  });
});

describe("what a gateway leaves behind", () => {
  it("is no wake's session, though each wake's tokens are on record", async () => {
    const id = await team.post("Count the cost");
    await team.outcome(id);
    await team.settled();

    await expect.poll(listWakeSessions).toEqual([]);
    expect((await team.show(id)).record).toMatchObject({
      tokens: USAGE.total_tokens,
      models: [{ model: "scripted/db" }],
    });
  });

  it("is its agents under an id from its state folder, in place of those under a former hostname", async () => {
    const id = (await readFile(join(gateway.stateDir, "bulletin-gateway-id"), "utf8")).trim();
    const list = async (host) =>
      (await withStore(gateway.mailroom, (store) => store.read((tx) => loadHostedAgents(tx, host))))
        .map((agent) => agent.id)
        .toSorted();

    expect(await list(id)).toEqual(AGENTS.toSorted());
    expect(await list()).toEqual([...AGENTS, "far"].toSorted());
  });

  it("comes back whole from the host's archive, through a backup that was made first", async () => {
    const id = await team.post("Keep me", { protocol: "fyi" });
    const folder = await mkdtemp(join(tmpdir(), "bulletin-backup-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const [archive, target] = [join(folder, "host.tar.gz"), join(folder, "restored")];
    await gateway.bulletin("backup");
    await gateway.openclaw("backup", "create", "--output", archive);
    await gateway.openclaw("backup", "restore", archive, "--target", target);

    const files = await readdir(target, { recursive: true });
    const backups = files.filter((path) => /mailroom\/backups\/bulletins-.*\.db$/.test(path));
    expect(backups).toHaveLength(1);
    const backup = join(target, backups[0]);
    const home = join(backup, "../..");
    // The host copies the live file byte for byte, so it may be torn.
    await writeFile(join(home, "bulletins/bulletins.db"), "torn");
    await gateway.bulletin("restore", backup, "--home", home);
    expect((await gateway.bulletin("show", id, "--home", home)).stdout).toContain("Keep me");
  });
});
