import { expect, it, onTestFinished, vi } from "vitest";
import { tellMorning } from "../../src/account/morning.ts";
import { writeAlert } from "../../src/chat/alerts/write-alert.ts";
import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { holdCall } from "../../src/guards/hold-call.ts";
import { DAY, ENGINE, MINUTE, testBoard } from "../support/board.ts";
import { cli } from "../support/cli.ts";

const REASON = "The user said to keep the orders, and there is no backup.";

/** Five held calls and a ruling, and then a night's sleep. */
async function night() {
  const guards = { shell: { tools: ["exec"], match: ["retire *"], subscribers: ["db", "ops"] } };
  const boards = { vault: { members: ["lead", "db"], escalationChannel: "222" } };
  const settings = {
    guards,
    boards,
    escalationChannel: "111",
    agents: { dev: {}, db: {}, ops: {}, lead: {} },
  };
  const t = testBoard({ settings });
  const wake = async () => ({
    answersLater: true,
    usage: { inputTokens: 900, outputTokens: 90, cost: 0.03 },
  });
  const waker = { name: "test", concurrency: 1, agents: () => ["db", "ops"], wake };
  const worker = t.worker(couriersFor(t.board, waker));
  const attempt = (table) =>
    holdCall(
      t.board,
      { agentId: "dev", tool: "exec", args: { command: `retire ${table}` }, cwd: "/srv/shop" },
      { waitMs: 0 },
    );
  async function review(table, position, response = "Fine.") {
    t.advance(MINUTE);
    const [id] = /blt-\d+/.exec((await attempt(table)).reason);
    await worker.drain();
    await t.respond("db", id, position, { response });
    await t.respond("ops", id, "align");
    return id;
  }
  await review("scratch", "align");
  expect((await attempt("scratch")).allowed).toBe(true);
  const lapsed = await review("old_cache", "align");
  const stopped = await review("orders", "oppose", REASON);
  const ruled = await review("orders_2019", "oppose", "The auditors read it.");
  await t.ok("operator", "rule", {
    bulletinId: ruled,
    verdict: "reject",
    reason: "Never retire order tables.",
    remember: true,
  });
  await review("sessions", "abstain");
  await t.ok("operator", "remember", { text: "Keep the merger quiet.", board: "vault" });
  t.advance(8 * 60 * MINUTE);
  vi.useFakeTimers({ toFake: ["Date"], now: t.clock.nowMs });
  onTestFinished(() => vi.useRealTimers());
  await t.show(stopped);
  const ids = [];
  const run = async (argv, env) => (await cli(t.home, argv, { env })).stdout;
  const numbered = (text) => text.replace(/blt-\d+/g, (id) => `blt-${ids.indexOf(id) + 1 || ids.push(id)}`);
  return { ...t, lapsed, stopped, run, numbered };
}

// On PostgreSQL the command takes its time from the server, which no fake clock moves.
it.runIf(ENGINE === "sqlite")(
  "opens the list with what needs you, what was stopped and let through, new rules and the cost",
  async () => {
    const t = await night();
    const { morning } = await t.ok("operator", "list");
    expect((await t.ok("operator", "overview")).morning).toEqual(morning);
    expect(t.numbered(await t.run(["list"]))).toMatchInlineSnapshot(`
    "Since yesterday
    Needs you: 1 decision to make.
    Stopped (2)
      blt-1  exec: retire orders
        from dev in "/srv/shop"; refused by db
        │ The user said to keep the orders, and there is no backup.
      blt-2  exec: retire orders_2019
        from dev in "/srv/shop"; rejected by operator
        │ Never retire order tables.
    Let through (2)
      blt-3  exec: retire old_cache
        from dev in "/srv/shop"; approved by db, ops; approval lapsed
      blt-4  exec: retire scratch
        from dev in "/srv/shop"; approved by db, ops; approval used
    New house rules (2)
      Keep the merger quiet.
        house rule 2 of vault; written by operator
      blt-2  Never retire order tables.
        house rule 1 of general; written by operator
    Cost: $0.30, for 10 wakes.

    Open
    blt-5  escalated: abstained  8h ago  exec: retire sessions
    "
  `);
    t.advance(3 * DAY);
    expect((await t.ok("operator", "list")).morning).toMatchObject({
      needs: { decisions: 1 },
      stopped: { count: 0 },
      houseRules: { count: 0 },
      wakes: 0,
    });
  },
);

it.runIf(ENGINE === "sqlite")(
  "calls a refused call stopped and an unused approval lapsed, and keeps their resolutions",
  async () => {
    const t = await night();
    expect(await t.show(t.stopped)).toMatchObject({ resolution: "stale", heldCall: { stopped: true } });
    expect(await t.show(t.lapsed)).toMatchObject({ resolution: "consensus", heldCall: { lapsed: true } });
    for (const argv of [
      ["show", t.stopped],
      ["list", "--status", "closed"],
      ["export", t.stopped],
    ]) {
      const text = await t.run(argv);
      expect(text).toContain("stopped");
      expect(text).not.toContain("stale");
    }
    const { changes } = await t.ok("operator", "timeline", { bulletinId: t.stopped });
    expect(changes.at(-1).events).toMatchObject([{ text: "Closed as stopped" }]);
    expect(await t.run(["show", t.lapsed])).toContain("The approval lapsed unused at");
  },
);

it("gives the reasons to operators and the escalation channel, and to no agent or assistant", async () => {
  const t = await night();
  const overheard = await t.run(["list", "--json"], { CLAUDECODE: "1" });
  expect(JSON.parse(overheard).morning.stopped.count).toBe(2);
  expect(overheard).not.toMatch(/no backup|merger/);
  expect(await t.ok("lead", "list")).not.toHaveProperty("morning");

  const delivery = { kind: "alert", payload: { reason: "digest", channel: "111" }, bulletinSeq: null };
  const { message } = await t.board.store.read((tx) => writeAlert(tx, t.board.settings(), delivery));
  expect(message.blocks[0].text).toBe("Needs you: 1 decision to make.");
  expect(message.blocks).toContainEqual({ kind: "quote", text: REASON });
  expect(JSON.stringify(message)).not.toContain("merger");
});

it("states no exact count once there were too many to read", async () => {
  const t = testBoard();
  const { morning } = await t.ok("operator", "list", {});
  const entries = [{ bulletinId: "ship", subject: "Ship it?", facts: "", reason: null }];
  const parts = {
    stopped: { count: 1, entries },
    letThrough: { count: 199, entries },
    houseRules: { count: 1, entries },
  };
  expect(tellMorning({ ...morning, ...parts, countedOnly: 200 }).sections.map(({ title }) => title)).toEqual([
    "Stopped (at least 1)",
    "Let through (the latest 1 of at least 199)",
    "New house rules (1)",
  ]);
});
