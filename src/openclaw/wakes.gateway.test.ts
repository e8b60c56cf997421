import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { USAGE } from "../../test/support/gateway/model.ts";
import { viaCatalog, answer } from "../../test/support/gateway/scripts.ts";
import { ACTING_TOOLS } from "../../test/support/gateway/team.ts";
import { useGateway } from "../../test/support/gateway/use-gateway.ts";

const SETTINGS = { boards: { hands: { wakeMode: "full" } } };

let model, gateway, team;
useGateway((started) => ({ model, gateway, team } = started), SETTINGS);

/** Has `db` make these calls when it is next woken, then answer. Gives their results as they come. */
function beforeAnswering(...calls) {
  const results = [];
  let wake;
  model.script = (request) => {
    if (request.agent !== "db" || (wake && !request.toolResult)) return answer(request);
    if (wake) results.push(request.toolResult);
    wake ??= request;
    return calls[results.length] ?? answer(wake);
  };
  return results;
}

describe("a focused wake", () => {
  it("can read, and can neither write nor execute, directly or through the catalogue", async () => {
    const made = join(gateway.workspaceOf("db"), "made.txt");
    await writeFile(join(gateway.workspaceOf("db"), "notes.md"), "The replica lags by 40 seconds.");
    const results = beforeAnswering(
      { tool: "read", args: { path: "notes.md" } },
      { tool: "write", args: { path: made, content: "x" } },
      viaCatalog("exec", { command: `touch ${made}` }),
    );
    await team.outcome(await team.post("Read from the replica"));

    expect(results).toHaveLength(3);
    expect(results[0]).toContain("The replica lags by 40 seconds.");
    expect(existsSync(made)).toBe(false);
  });

  it("can read the bulletin and post a child of it", async () => {
    const child = { topic: "Disk is short", body: "80% full.", subscribers: ["sec"], protocol: "fyi" };
    const results = beforeAnswering({ tool: "bulletin_list", args: {} }, viaCatalog("bulletin_post", child));
    const id = await team.post("Add an index");
    await team.outcome(id);

    expect(results[0]).toContain("Add an index");
    const { bulletins } = await gateway.invoke("db", "bulletin_list", { status: "open" });
    expect(bulletins).toMatchObject([{ topic: "Disk is short", createdBy: "db", parentId: id }]);
  });

  it("goes on after a refused answer, which comes as a coded error", async () => {
    const results = beforeAnswering({
      tool: "bulletin_respond",
      args: { bulletinId: "x", response: "Hm.", position: "maybe" },
    });
    const id = await team.post("Vacuum nightly");
    await team.outcome(id);

    expect(results[0]).toMatch(/invalid_argument.*position.*align/s);
    expect(team.wakes(id)).toHaveLength(1);
  });
});

describe("the outcome", () => {
  it("is passed on to the chat that the poster's conversation belongs to", async () => {
    const sessionKey = "agent:lead:signal:direct:+15550001";
    const params = {
      sessionKey,
      message: "Hello.",
      channel: "signal",
      to: "+15550001",
      deliver: true,
      idempotencyKey: "hello",
    };
    await gateway.openclaw("gateway", "call", "agent", "--params", JSON.stringify(params));
    const sent = () => readFile(join(gateway.stateDir, "sent.jsonl"), "utf8");
    await expect.poll(sent).toContain("Noted.");

    model.script = (request) => (request.agent === "lead" ? "The team agrees." : answer(request));
    await team.post("Buy the domain", {}, sessionKey);

    await expect.poll(sent).toContain('"to":"+15550001","text":"The team agrees."');
  });

  it("is given again when the poster's turn on it fails", async () => {
    model.script = (request) => (request.agent === "lead" ? { httpStatus: 400 } : answer(request));
    const id = await team.post("Tell me twice");
    await expect.poll(gateway.log).toContain("lead could not be told the outcome");
    const failed = team.outcomes(id).length;

    team.reset();
    await team.settled();
    expect(team.outcomes(id).length).toBeGreaterThan(failed);
    expect((await team.outbox()).deadCount).toBe(0);
  });
});

describe("any wake", () => {
  it("is recorded with its model and its tokens", async () => {
    const id = await team.post("Count the cost");
    await team.outcome(id);
    await team.settled();

    expect((await team.show(id)).record).toMatchObject({
      wakes: 1,
      tokens: USAGE.total_tokens,
      models: [{ model: "scripted/db", agents: ["db"] }],
    });
  });

  it("keeps the agent's own tools on a board with full wakes, but not the rights of the turn that posted", async () => {
    const args = {
      topic: "Run it",
      body: "Try it.",
      subscribers: ["db"],
      protocol: "majority",
      board: "hands",
    };
    model.script = (request) =>
      request.prompt.includes("Ask db") ? { tool: "bulletin_post", args } : answer(request);
    await gateway.turn("lead", "Ask db.", "agent:lead:by-owner");
    const id = JSON.parse(
      model.requests.findLast(({ agent, toolResult }) => agent === "lead" && toolResult).toolResult,
    ).bulletinId;
    await team.outcome(id);

    expect(team.wakes(id)[0].tools).toContain("exec");
    expect(await gateway.ownerRights(id)).toEqual([false]);
    expect(await gateway.ownerRights("by-owner")).toEqual([true, false]);
  });
});

describe("an agent's next turn", () => {
  it("shows an fyi once, which cost no model call", async () => {
    const id = await team.post("Freeze on Monday", { subscribers: ["ops"], protocol: "fyi" });
    await team.settled();
    expect(team.wakes(id)).toEqual([]);

    await gateway.turn("ops", "Hello.", "agent:ops:first");
    expect(model.requests.at(-1).prompt).toContain("Freeze on Monday");
    await gateway.turn("ops", "Hello again.", "agent:ops:second");
    expect(model.requests.at(-1).prompt).not.toContain("Freeze on Monday");
  });

  it("shows an owed answer until it is given, and the turn goes on after it", async () => {
    await gateway.bulletin("pause");
    const id = await team.post("Archive the logs", { subscribers: ["ops"] });

    expect(await gateway.turn("ops", "Hello.", "agent:ops:third")).toBe("Noted.");
    await gateway.bulletin("resume");
    await team.outcome(id);
    await gateway.turn("ops", "Hello.", "agent:ops:fourth");
    expect(model.requests.at(-1).prompt).not.toContain(id);
  });
});

describe("waking from outside", () => {
  const woken = (task) =>
    expect.poll(() => model.requests.filter(({ prompt }) => prompt.includes(task))).toHaveLength(1);

  it("POST /bulletin/wake starts a turn", async () => {
    const response = await gateway.post("/bulletin/wake", {
      agentId: "sec",
      task: "Check the certs.",
      label: "certs",
    });

    expect(await response.json()).toEqual({
      ok: true,
      payload: { status: "accepted", runId: expect.any(String), sessionKey: "agent:sec:bulletin:certs" },
    });
    await woken("Check the certs.");
    expect(await gateway.ownerRights("bulletin:certs")).toEqual([false]);
  });

  it.each([
    [
      "no task",
      { agentId: "sec" },
      400,
      { code: "INVALID_PARAMS", message: expect.stringContaining("task") },
    ],
    ["null", "null", 400, { code: "INVALID_PARAMS", message: expect.stringContaining("agentId") }],
    [
      "an unknown agent",
      { agentId: "nobody", task: "x" },
      400,
      { code: "WAKE_FAILED", message: expect.stringContaining("nobody") },
    ],
    ["bad JSON", "{", 400, expect.stringContaining("JSON")],
    ["over 1 MB", { agentId: "sec", task: "x".repeat(1 << 20) }, 413, expect.stringContaining("1 MB")],
  ])("the route refuses %s", async (_, body, status, error) => {
    const response = await gateway.post("/bulletin/wake", body);
    expect([response.status, await response.json()]).toEqual([status, { ok: false, error }]);
  });

  it("the route needs POST and the gateway's token", async () => {
    const get = await fetch(`${gateway.url}/bulletin/wake`, {
      headers: { authorization: `Bearer ${gateway.token}` },
    });
    expect([get.status, await get.json()]).toEqual([405, { ok: false, error: expect.any(String) }]);
    const body = { agentId: "sec", task: "x" };
    expect((await gateway.post("/bulletin/wake", body, { authorization: "Bearer wrong" })).status).toBe(401);
  });

  it("the gateway method starts a turn, without its caller's rights", async () => {
    const params = JSON.stringify({ agentId: "sec", task: "Check the firewall.", label: "firewall" });
    const { stdout } = await gateway.openclaw(
      "gateway",
      "call",
      "bulletin_wake",
      "--params",
      params,
      "--json",
    );

    expect(JSON.parse(stdout)).toMatchObject({
      status: "accepted",
      sessionKey: "agent:sec:bulletin:firewall",
    });
    await woken("Check the firewall.");
    expect(await gateway.ownerRights("bulletin:firewall")).toEqual([false]);
  });
});

describe("when subagent.run() does not work", () => {
  beforeEach(async () => {
    await team.settled();
    await gateway.writeSettings({ ...SETTINGS, maxWakes: 1 });
  });
  afterAll(async () => {
    await gateway.breakSubagent("none");
    await gateway.writeSettings(SETTINGS);
  });

  it("wakes through the plugin's own route, without the owner's rights", async () => {
    await gateway.breakSubagent("throws outside a request");
    const id = await team.post("Use the route", { board: "hands" });

    expect((await team.outcome(id)).prompt).toContain("1 of 1 answered");
    expect(team.wakes(id)).toHaveLength(1);
    expect(await gateway.ownerRights(id)).toEqual([false]);
  });

  it("wakes through chat completions with the tools narrowed, and tells the poster by heartbeat", async () => {
    await gateway.breakSubagent("missing");
    const id = await team.post("Use completions");

    expect((await team.outcome(id)).prompt).toContain("1 of 1 answered");
    await team.settled();
    expect(team.outcomes(id)).toHaveLength(1);
    expect(team.wakes(id)).toHaveLength(1);
    expect(await gateway.ownerRights(id)).toEqual([true]);
    expect(team.wakes(id)[0].tools.filter((tool) => ACTING_TOOLS.includes(tool))).toEqual([]);
  });

  it("leaves a full wake undone rather than lend it the owner's rights", async () => {
    await gateway.breakSubagent("missing");
    const id = await team.post("Use nothing", { board: "hands" });

    await expect.poll(gateway.log).toMatch(/Dead letter.*Could not wake db.*owner's rights/);
    expect(team.wakes(id)).toEqual([]);
  });
});

describe("the host's settings", () => {
  async function setHookPermission(allowConversationAccess) {
    const from = gateway.log().length;
    await gateway.configure({
      plugins: { entries: { "bulletin-tools": { hooks: { allowConversationAccess } } } },
    });
    await vi.waitUntil(() => gateway.log().includes("hot reload applied", from), 150_000);
  }

  it("withdrawing the hook permission takes effect without a restart", async () => {
    await team.settled();
    onTestFinished(() => setHookPermission(true));
    await setHookPermission(false);
    await expect.poll(gateway.log).toContain("Without the hook permission");
    const id = await team.post("After the reload");
    await team.outcome(id);

    expect(team.wakes(id)).toHaveLength(1);
    expect(team.wakes(id)[0].tools).toContain("exec");
  });
});
