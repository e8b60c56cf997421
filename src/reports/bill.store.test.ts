import { describe, expect, it, onTestFinished } from "vitest";
import { outsideWakers } from "../agents/outside.ts";
import { KEY, startModelServer } from "../../test/support/models/server.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { WakeFailure } from "../delivery/waker.ts";
import { DAY, MINUTE, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

const USAGE = { inputTokens: 1000, outputTokens: 50, cost: 0.1 };
const UNKNOWN = { inputTokens: null, outputTokens: null, cost: null };

/** Agents are woken one at a time. Each answers as `positions` says, and reports what `report` gives. */
function team({ settings = {}, positions = {}, report = () => ({ model: "a/big", usage: USAGE }) } = {}) {
  const t = testBoard({ settings: { roundTimeout: "3d", escalationChannel: "9", ...settings } });
  const [woken, told] = [[], []];
  const waker = {
    name: "test",
    concurrency: 1,
    agents: () => ["lead", "ada", "bo", "cy"],
    async wake({ agentId, tool, bulletinId, revision }, _signal, charge) {
      woken.push(agentId);
      const spent = report(agentId);
      await charge(spent);
      const position = agentId in positions ? positions[agentId] : "align";
      if (position) await t[tool.replace("bulletin_", "")](agentId, bulletinId, position, { revision });
      return spent;
    },
    async tell(notice) {
      told.push(notice);
      return report(notice.agentId);
    },
  };
  const worker = t.worker(couriersFor(t.board, waker));
  return { ...t, woken, told, worker };
}

describe("the bill", () => {
  it("is on the bulletin, its wakes, its outcome, its export and the statistics", async () => {
    const t = team();
    const bulletinId = await t.post({ protocol: "review" });
    await t.worker.drain();
    const usage = { inputTokens: 3000, outputTokens: 150, cost: 0.3 };
    expect(await t.show(bulletinId)).toMatchObject({
      usage,
      unmetered: { cost: 0 },
      record: { tokens: 3150 },
    });
    expect((await t.ok("operator", "timeline", { bulletinId })).wakes[0].usage).toEqual(USAGE);
    expect(t.told.at(-1).text).toContain("Spent: 3,000 tokens in and 150 out, $0.30.");
    expect((await t.show(bulletinId)).outcome).toContain("All 3 voters ran on one model, a/big");
    expect(await t.ok("bo", "stats")).toMatchObject({ total: { usage }, days: [{ usage }] });
    expect(await t.ok("operator", "overview")).toMatchObject({ costToday: 0.3, unmeteredToday: 0 });
    expect((await cli(t.home, ["export", "--format", "csv"])).stdout).toContain(",3000,150,0.3,0,0");
    expect((await cli(t.home, ["stats"])).stdout).toMatch(/^all +1 +3 +3,150 +\$0\.30$/m);
  });

  it.each([[undefined], [UNKNOWN], [{ inputTokens: -1, outputTokens: Number.NaN, cost: 1e300 }]])(
    "is null where nothing is known: %j",
    async (usage) => {
      const t = team({ report: () => ({ usage }) });
      const id = await t.post({ protocol: "review" });
      await t.worker.drain();
      const shown = await t.show(id);
      expect(shown).toMatchObject({ approved: true, usage: UNKNOWN, unmetered: { cost: 3 } });
      expect(shown.outcome).not.toMatch(/Spent|one model/);
    },
  );

  it("does not let a part pass for the whole, and knows one model behind two providers", async () => {
    const free = { model: "router/a/Big", usage: { ...USAGE, cost: null } };
    const t = team({ report: (agentId) => (agentId === "cy" ? free : { model: "a/big", usage: USAGE }) });
    const id = await t.post({ protocol: "review" });
    await t.worker.drain();
    const { outcome, usage, unmetered } = await t.show(id);
    expect([usage.cost, unmetered.cost, unmetered.inputTokens]).toEqual([0.2, 1, 0]);
    expect(outcome).toContain("at least $0.20 (the cost of 1 wake is unknown)");
    expect(outcome).toContain("ran on one model");
    expect((await cli(t.home, ["stats"])).stdout).toContain("at least $0.20");
  });

  it("counts a failed wake, and a poster's turn", async () => {
    const t = team({
      positions: { ada: "oppose" },
      report(agentId) {
        if (agentId === "bo") throw new WakeFailure("Cut off", { usage: USAGE, retry: "never" });
        return { usage: USAGE };
      },
    });
    const failed = await t.post({ subscribers: ["bo"] });
    const opposed = await t.post({ protocol: "review", subscribers: ["ada"], body: "Another." });
    await t.worker.drain();
    expect((await t.show(failed)).usage).toEqual(USAGE);
    expect(await t.show(opposed)).toMatchObject({ waitingOn: "poster", usage: { cost: 0.2 } });
  });

  it.each([
    ["sealed", { sealed: true, anonymous: false }, "discussion"],
    ["aliased", { sealed: false, anonymous: true }, "critique"],
  ])("tells an agent nothing of how long %s answers are", async (_, settings, round) => {
    const t = team({ settings });
    const id = await t.post({ protocol: "consensus", subscribers: ["ada", "di"] }, "operator");
    if (round === "critique") await t.respond("di", id, "oppose");
    await t.worker.drain();
    expect(await t.show(id, "di")).toMatchObject({ round, usage: UNKNOWN, record: { tokens: null } });
    const seen = [await t.ok("di", "stats"), await t.ok("di", "export")];
    expect(JSON.stringify(seen)).not.toMatch(/(okens|cost)":(1000|1050|50|2000|2100|100|0\.\d)\b/);
    expect((await t.show(id)).usage.cost).toBeGreaterThan(0);
    await t.ok("operator", "rule", { bulletinId: id, verdict: "reject", reason: "No." });
    expect((await t.show(id, "di")).usage).toEqual((await t.show(id)).usage);
  });
});

describe("maxCostPerDay", () => {
  const commands = Object.fromEntries(["ada", "bo", "cy"].map((id) => [id, { command: ["true"] }]));

  async function reachCap() {
    const t = team({ settings: { maxCostPerDay: "$0.20", maxWakes: 1, agents: commands } });
    const id = await t.post({ protocol: "review" });
    await t.worker.drain();
    t.advance(10 * MINUTE);
    expect([await t.worker.pass(), t.woken.length]).toEqual([0, 2]);
    return { t, id };
  }

  it("holds wakes, with one alert and a cause, until the cost is a day old", async () => {
    const { t, id } = await reachCap();
    expect((await t.show(id)).unheard).toMatchObject([
      { cause: "held", why: expect.stringContaining("maxCostPerDay") },
    ]);
    expect((await t.ok("operator", "outbox")).pending.filter(({ kind }) => kind === "alert")).toHaveLength(1);
    t.advance(DAY);
    await t.worker.drain();
    expect((await t.show(id)).approved).toBe(true);
  });

  it.each([[{ maxCostPerDay: 1 }], [{}]])("lets them go when the settings become %j", async (settings) => {
    const { t, id } = await reachCap();
    t.configure(settings);
    await t.worker.drain();
    expect((await t.show(id)).approved).toBe(true);
  });

  /** Seventeen seats, whose every reply costs `cost`. */
  async function askMany(cost) {
    const usage = { input: cost * 1e6, output: 0 };
    const server = await startModelServer(() => ({ text: '{"position":"align","response":"Fine."}', usage }));
    onTestFinished(server.close);
    const seat = { model: "ollama/qwen3", baseUrl: server.url, apiKey: KEY, price: { input: 1, output: 1 } };
    const seats = Object.fromEntries(Array.from({ length: 17 }, (_, at) => [`seat${at}`, seat]));
    const t = testBoard({ settings: { maxCostPerDay: 1, agents: { lead: {}, ...seats } } });
    await t.post({ subscribers: Object.keys(seats), protocol: "consensus" });
    const worker = t.worker(couriersFor(t.board, ...outsideWakers(t.board, {})));
    for (let step = 0; step < 4; step++) {
      await worker.drain();
      t.advance(1000);
    }
    return { spent: (await t.ok("operator", "overview")).costToday, requests: server.requests.length };
  }

  it.each([1.1, 0.3])(
    "is passed by one wake at most when many seats at $%d are due at once",
    async (cost) => {
      const { spent } = await askMany(cost);
      expect(spent).toBeGreaterThanOrEqual(1);
      expect(spent).toBeLessThan(1 + cost);
    },
  );

  it("lets cheap seats all answer", async () => {
    expect((await askMany(0.002)).requests).toBe(34);
  });

  it("is explained by doctor, which names the seats that it cannot count", async () => {
    const agents = {
      ...commands,
      listed: { model: "openai/gpt-4o", apiKey: "dummy" },
      priced: { model: "ollama/qwen3", price: { input: 0, output: 0 } },
      local: { model: "ollama/qwen3" },
      unlisted: { model: "openai/not-in-the-table", apiKey: "dummy" },
    };
    const t = team({
      settings: { maxCostPerDay: 0.1, agents },
      report: (id) => (id === "ada" ? {} : { usage: USAGE }),
    });
    await t.post({ protocol: "review" });
    await t.worker.drain();
    const { stdout } = await cli(t.home, ["doctor"]);
    expect(stdout.match(/(?<=What )\w+(?= costs cannot be known)/g)).toEqual([
      "ada",
      "bo",
      "cy",
      "local",
      "unlisted",
    ]);
    expect(stdout).toContain("which reaches maxCostPerDay");
    expect(stdout).toContain("wakes of ada revealed no cost");
  });
});
