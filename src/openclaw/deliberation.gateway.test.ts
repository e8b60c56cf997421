import { copyFile, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { describe, expect, it } from "vitest";
import { installPlugin, openclaw } from "../../test/support/gateway/host.ts";
import { answer, answerWakes, wakeOf } from "../../test/support/gateway/scripts.ts";
import { ACTING_TOOLS, gate } from "../../test/support/gateway/team.ts";
import { useOwnGateway } from "../../test/support/gateway/use-gateway.ts";

const EVERYONE = ["db", "ops", "sec"];
const HOOK_WARNING = /bulletin-tools: Without the hook permission.*/g;

let model, gateway, team;
const keep = (started) => ({ model, gateway, team } = started);

const namesOf = (requests) =>
  requests.map((request) => `${request.agent} ${wakeOf(request).tool}`).toSorted();

async function installAsDocumented(stateDir, tarball) {
  const stepsIn = async (page) =>
    (await readFile(new URL(`../../${page}`, import.meta.url), "utf8")).match(
      /^openclaw (plugins install|config set) .*/gm,
    );
  const steps = await stepsIn("README.md");
  expect(await stepsIn("docs/openclaw.md")).toEqual(steps);
  await copyFile(tarball, join(stateDir, basename(tarball)));
  for (const step of steps) await openclaw(stateDir, step.split(" ").slice(1));
}

describe("installed from the tarball as the README says", () => {
  useOwnGateway(keep, { install: installAsDocumented, hookPermission: false });

  it("takes a consensus from an agent's turn through both rounds and back to its conversation", async () => {
    const args = {
      topic: "Drop the legacy_orders table",
      body: "Nothing has read it for 90 days. I would drop it on Friday, after a last dump.",
      subscribers: "db, ops, sec",
      protocol: "Consensus",
    };
    model.script = (request) =>
      request.prompt.includes("Ask the team") ? { tool: "bulletin_post", args } : answer(request);

    await gateway.turn("lead", "Ask the team about legacy_orders.", "agent:lead:planning");
    const { bulletinId: id } = JSON.parse(model.requests.find(({ toolResult }) => toolResult).toolResult);
    const told = await team.outcome(id);
    await team.settled();

    expect(await team.show(id)).toMatchObject({ resolution: "consensus", approved: true, createdBy: "lead" });
    expect(told.transcript).toContain("Ask the team about legacy_orders.");
    expect(told.prompt).toContain("3 of 3 answered");
    expect(team.outcomes(id)).toHaveLength(1);
    // Every model call of every subscriber: one wake a round, and one call a wake.
    expect(namesOf(model.requests.filter(({ agent }) => agent !== "lead"))).toEqual(
      EVERYONE.flatMap((agent) => [`${agent} bulletin_critique`, `${agent} bulletin_respond`]),
    );
    expect(gateway.log()).not.toMatch(HOOK_WARNING);
  });

  it("spends on a focused wake at most a quarter of an ordinary turn, and keeps the persona", async () => {
    await gateway.turn("db", "Good morning.");
    const ordinary = model.requests.at(-1);
    const id = await team.post("Raise the pool size");
    await team.outcome(id);
    const [wake] = team.wakes(id);

    expect(wake.bytes).toBeLessThanOrEqual(ordinary.bytes / 4);
    expect(wake.system).toContain("keeper of the db ledger");
    expect(wake.system).toContain("check before you claim");
    expect(wake.tools).toEqual(expect.arrayContaining(["bulletin_respond", "read"]));
    expect(wake.tools.filter((tool) => ACTING_TOOLS.includes(tool))).toEqual([]);
    expect(ordinary.tools.filter((tool) => tool.startsWith("bulletin_"))).toHaveLength(5);
    expect(ordinary.system).toContain("<name>bulletins</name>");
  });

  it("closes a majority, and gives the poster the objection", async () => {
    const objected = gate();
    model.script = async (request) => {
      if (request.agent === "sec") return answer(request, "oppose");
      await objected.opened;
      return answer(request);
    };
    const id = await team.post("Move standup", { subscribers: EVERYONE });
    await expect.poll(async () => (await team.show(id)).responseCount).toBe(1);
    objected.open();

    expect((await team.outcome(id)).prompt).toContain("sec says oppose");
    expect(await team.show(id)).toMatchObject({ resolution: "majority", approved: true });
  });

  it("brings an advisory's advice back", async () => {
    model.script = answerWakes({ ops: "partial" });
    const id = await team.post("Pick a queue", { subscribers: ["db", "ops"], protocol: "advisory" });

    const { prompt } = await team.outcome(id);
    expect(prompt).toContain("db says align");
    expect(prompt).toContain("ops wants a rollback plan.");
    expect(await team.show(id)).toMatchObject({ resolution: "advised", approved: null });
  });

  it("tells a busy poster once its turn has ended", async () => {
    const work = gate();
    model.script = async (request) => {
      if (!request.prompt.includes("Write the report")) return answer(request);
      await work.opened;
      return "The report is written.";
    };
    const turn = gateway.turn("lead", "Write the report.", "agent:lead:main");
    await expect.poll(() => model.requests.at(-1).prompt).toContain("Write the report");
    const id = await team.post("Rotate the keys", {}, "agent:lead:main");
    await expect.poll(async () => (await team.show(id)).status).toBe("closed");
    expect((await team.outbox()).pendingCount).toBeGreaterThan(0);
    expect(team.outcomes(id)).toEqual([]);
    work.open();

    expect(await turn).toBe("The report is written.");
    expect((await team.outcome(id)).transcript).toContain("The report is written.");
    await team.settled();
    expect(team.outcomes(id)).toHaveLength(1);
  });

  it("wakes a busy agent at once for an urgent bulletin, and after its turn for another", async () => {
    const work = gate();
    model.script = async (request) => {
      if (request.prompt.includes("Reindex")) await work.opened;
      return answer(request);
    };
    const turn = gateway.turn("db", "Reindex everything.");
    await expect.poll(() => model.requests.at(-1).prompt).toContain("Reindex");
    const normal = await team.post("Rename a column");
    await team.outcome(await team.post("Fail over now", { urgent: true }));
    expect(team.wakes(normal)).toEqual([]);

    work.open();
    await turn;
    await team.outcome(normal);
  });

  it("wakes agents for a post from the command line", async () => {
    const post = ["post", "--topic", "Ship 2.0", "--body", "Tests pass.", "--subscribers", "ops"];
    const { exitCode, stdout } = await gateway.bulletin(
      ...post,
      "--protocol",
      "majority",
      "--wait",
      "--json",
    );

    expect(JSON.parse(stdout).bulletins[0]).toMatchObject({ resolution: "majority" });
    expect(exitCode).toBe(0);
  });

  it("finishes a round that a killed gateway left, without asking anyone again who had answered", async () => {
    await team.settled();
    model.script = (request) => (request.agent === "db" ? answer(request) : new Promise(() => {}));
    const id = await team.post("Split the monolith", { subscribers: ["db", "ops"], protocol: "consensus" });
    await expect.poll(() => team.wakes(id)).toHaveLength(2);
    await expect.poll(async () => (await team.show(id)).responseCount).toBe(1);

    await gateway.kill();
    team.reset();
    await gateway.start();

    await team.outcome(id);
    await team.settled();
    expect(await team.show(id)).toMatchObject({ resolution: "consensus", responseCount: 2 });
    expect(namesOf(team.wakes(id).filter(({ agent }) => agent === "db"))).toEqual([
      "db bulletin_critique",
      "db bulletin_respond",
    ]);
    expect(team.outcomes(id)).toHaveLength(1);
  });

  it("gives up on an agent that only ever says NO_REPLY, and names it to the poster", async () => {
    await gateway.writeSettings({ urgentRoundTimeout: "5s" });
    model.script = (request) => (request.agent === "sec" ? "NO_REPLY" : answer(request));
    const id = await team.post("Open port 22", { subscribers: ["db", "sec"], roundTimeout: "40s" });

    const { prompt } = await team.outcome(id);
    await team.settled();
    expect(prompt).toContain("1 of 2 answered; silent: sec");
    expect(await team.show(id)).toMatchObject({ waitingOn: "operator", escalation: { reason: "absent" } });
    expect(team.wakes(id).filter(({ agent }) => agent === "sec")).toHaveLength(3);
  });
});

describe("a plain install, with no hook permission", () => {
  useOwnGateway(keep, { install: installPlugin, hookPermission: false });

  it("still reaches an outcome, and warns once of what is lost and which setting to add", async () => {
    const id = await team.post("Adopt the linter", { protocol: "consensus" });
    await team.outcome(id);

    expect(await team.show(id)).toMatchObject({ resolution: "consensus" });
    expect(team.wakes(id)).toHaveLength(2);
    expect(team.wakes(id)[0].tools).toContain("exec");
    expect(gateway.log().match(HOOK_WARNING)).toEqual([
      expect.stringMatching(/costs several times.*exec.*bulletin-tools\.hooks\.allowConversationAccess true/),
    ]);
  });

  it("shows an fyi in the agent's main conversation, once", async () => {
    await gateway.turn("ops", "Hello.");
    await team.post("Freeze on Monday", { subscribers: ["ops"], protocol: "fyi" });
    const nextTurn = async () => {
      await gateway.turn("ops", "Anything new?");
      return model.requests.at(-1).prompt;
    };

    await expect.poll(nextTurn).toContain("Freeze on Monday");
    expect(await nextTurn()).not.toContain("Freeze on Monday");
  });

  it("shows an answer that is still owed", async () => {
    model.script = () => "Later.";
    await gateway.bulletin("pause");
    const id = await team.post("Archive the logs", { subscribers: ["ops"] });

    await expect
      .poll(async () => (await gateway.turn("ops", "Anything new?")) && model.requests.at(-1).prompt)
      .toContain(`${id} needs your response`);
  });

  it("has no critical finding in the host's deep security audit", { timeout: 600_000 }, async () => {
    // The audit skips some folders, so its silence counts only if it does find what is planted in this one.
    const canary = 'import { exec } from "node:child_process";\nexport const run = (line) => exec(line);\n';
    await writeFile(join(gateway.pluginDir, "dist", "canary.js"), canary);
    const { findings } = JSON.parse((await gateway.openclaw("security", "audit", "--deep", "--json")).stdout);

    const critical = findings.filter(
      (finding) => finding.severity === "critical" && /bulletin/.test(JSON.stringify(finding)),
    );
    expect(critical).toMatchObject([
      { detail: expect.stringMatching(/^Found 1 critical issue.*\n.*canary\.js:2\)$/) },
    ]);
  });
});
