import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { DAY, MINUTE, NOON_MS, testBoard } from "../../test/support/board.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import { readDetail } from "../account/views/detail.ts";
import { wakeCourier } from "./wake-courier.ts";
import { WakeFailure } from "./waker.ts";

const SECOND = 1000;
const AGENTS = ["ada", "bo", "cy", "di"];

/** Agents whose turns last until the test ends them. Rounds take 20 seconds, and "pat" is passive. */
function team({ concurrency = 1, settings = {}, agents = AGENTS, narrow = {} } = {}) {
  const world = testBoard({
    settings: { roundTimeout: "20s", agents: { pat: {}, lead: {} }, ...settings },
    hostAgents: agents,
  });
  const [turns, busy] = [[], []];
  const courier = wakeCourier(world.board, {
    name: "test",
    concurrency,
    agents: () => agents,
    busy: () => [...busy],
    wake: (wake, signal) =>
      new Promise((resolve, reject) => {
        turns.push({ ...wake, resolve, reject });
        if (signal.aborted) reject(new Error("Stopped"));
        signal.addEventListener("abort", () => reject(new Error("Stopped")));
      }),
    tell: async () => undefined,
  });
  let [inHand, ended, posts] = [0, 0, 0];
  const worker = world.worker([
    {
      ...courier,
      scope: (tx) => courier.scope(tx).then((scope) => scope && { ...scope, ...narrow }),
      async deliver(delivery, lease) {
        inHand += 1;
        return courier.deliver(delivery, lease).finally(() => (inHand -= 1));
      },
    },
  ]);
  onTestFinished(() => worker.stop());
  const unreleased = () =>
    world.board.store.read(({ db }) =>
      db.selectFrom("outbox").select("id").where("lease_owner", "is not", null).execute(),
    );
  /** Until every delivery is either in a turn or recorded. */
  async function rest() {
    do await nextTurn();
    while (inHand !== turns.length - ended || (await unreleased()).length !== inHand);
  }
  async function pass(seconds = 0) {
    for (let left = seconds; ; left -= 5) {
      do await rest();
      while ((await worker.pass()) > 0);
      if (left <= 0) return;
      world.advance(Math.min(left, 5) * SECOND);
    }
  }
  async function end(turn, how) {
    ended += 1;
    if (how instanceof Error) turn.reject(how);
    else turn.resolve(how);
    await pass();
  }
  async function answer(turn) {
    await world[turn.tool.replace("bulletin_", "")](turn.agentId, turn.bulletinId, "align");
    await end(turn, {});
  }
  const post = (subscribers, more = {}) =>
    world.post({ topic: `Plan ${(posts += 1)}?`, protocol: "majority", subscribers, ...more }, "operator");
  const unheard = (seq, reader = { kind: "agent", id: "lead" }) =>
    world.board.store.read(async (tx) => (await readDetail(tx, await loadBulletin(tx, seq), reader)).unheard);
  return { ...world, worker, turns, busy, pass, end, answer, post, unheard };
}

const secondsTo = (time) => (Date.parse(time) - NOON_MS) / SECOND;
const OPERATOR = { kind: "operator", id: "operator" };

describe("time in the queue", () => {
  it("moves the deadline in whichever process applies it, and a late wake gets a whole round", async () => {
    const world = team();
    await world.post("ada", { roundTimeout: "1h" });
    const id = await world.post("bo");
    await world.pass(15);
    world.advance(5 * SECOND);
    const other = testBoard({ home: world.home });
    other.clock.nowMs = world.clock.nowMs;
    expect(secondsTo((await other.show(id)).deadline)).toBe(40);

    await world.pass(15);
    await world.answer(world.turns[0]);
    const [, late] = world.turns;
    expect([late.timeLeftMs, secondsTo(late.bulletin.deadline)]).toEqual([20 * SECOND, 55]);
    await world.pass(19);
    expect((await world.show(id)).waitingOn).toBe("subscribers");
    await world.pass(1);
    expect((await world.show(id)).escalation.reason).toBe("absent");
    expect(world.turns).toHaveLength(2);
  });

  it("moves it by an hour at most, and never past the bulletin's own timeout", async () => {
    const world = team({ settings: { roundTimeout: "30m" } });
    await world.post("ada", { roundTimeout: "1d" });
    const [long, short] = [await world.post("bo"), await world.post("cy", { timeout: "40m" })];
    async function runUntil(minute) {
      world.clock.nowMs = NOON_MS + minute * MINUTE - SECOND;
      await world.pass(1);
    }
    await world.pass();
    for (const minute of [30, 40]) await runUntil(minute);
    expect((await world.show(short)).resolution).toBe("stale");
    await runUntil(60);
    expect((await world.show(long)).waitingOn).toBe("subscribers");
    await runUntil(90);
    expect((await world.show(long)).escalation.reason).toBe("absent");
    expect(await world.unheard(2)).toMatchObject([{ agentId: "bo", cause: "queued" }]);
  });

  it.each([
    ["the pause", {}, (world) => world.ok("operator", "pause"), /pause/],
    ["the cap", { settings: { maxWakesPerDay: 1 } }, () => undefined, /daily cap/],
    ["a stopped worker", {}, (world) => world.worker.stop(), /No worker/],
    ["a dead worker", {}, (world) => world.advance(31 * SECOND), /No worker/],
    ["a worker that serves another bulletin", { narrow: { bulletinSeq: 1 } }, () => undefined, /No worker/],
  ])("is not time held by %s, which is still said afterwards", async (_name, options, hold, why) => {
    const world = team(options);
    await world.post("ada", { roundTimeout: "1h" });
    const bulletinId = await world.post("bo,pat");
    await world.pass();
    await hold(world);
    world.advance(20 * SECOND);
    expect((await world.show(bulletinId)).escalation.reason).toBe("absent");
    await world.ok("operator", "resume");
    world.advance(8 * DAY);
    expect(await world.show(bulletinId)).toMatchObject({
      resolution: "stale",
      unheard: [{ agentId: "bo", cause: "held", why: expect.stringMatching(why) }],
    });
  });

  it("is kept through a pause that comes after it", async () => {
    const world = team();
    await world.post("ada", { roundTimeout: "1h" });
    await world.post("bo");
    await world.pass(15);
    await world.ok("operator", "pause");
    await world.answer(world.turns[0]);
    await world.pass(4);
    await world.ok("operator", "resume");
    await world.pass();
    expect(world.turns[1].timeLeftMs).toBe(16 * SECOND);
  });

  it("does not include a pause that ended before the deadline", async () => {
    const world = team();
    await world.ok("operator", "pause");
    await world.post("ada");
    await world.pass(15);
    await world.ok("operator", "resume");
    await world.pass();
    expect(world.turns[0].timeLeftMs).toBe(5 * SECOND);
  });
});

describe("a round whose wakes have failed", () => {
  const start = async (subscribers, settings = {}) => {
    const world = team({ concurrency: 8, settings: { maxWakes: 1, ...settings } });
    const id = await world.post(subscribers);
    await world.pass();
    return { world, id };
  };

  it("ends once nobody else is silent, and only operators get the failure's text", async () => {
    const { world, id } = await start("ada,bo,pat");
    await world.end(world.turns[0], new Error("503 from /srv/private"));
    await world.end(world.turns[1], new WakeFailure("It printed: I oppose", { output: "I oppose" }));
    expect((await world.show(id)).waitingOn).toBe("subscribers");
    await world.respond("pat", id, "align");
    await world.pass();
    const { escalation, unheard } = await world.show(id, "pat");
    expect(escalation.reason).toBe("absent");
    expect(unheard).toEqual([
      { agentId: "ada", cause: "failing", why: "Its wake failed with an error." },
      { agentId: "bo", cause: "failing", why: "No answer could be read from what it said." },
    ]);
    expect((await world.unheard(1, OPERATOR))[0].why).toBe(
      "Its wake failed with an error. 503 from /srv/private.",
    );

    await world.ok("operator", "retry", { bulletinId: id });
    await world.pass();
    expect((await world.unheard(1)).map(({ agentId }) => agentId)).toEqual(["ada", "bo"]);
    for (const turn of world.turns.slice(2)) await world.answer(turn);
    expect((await world.show(id)).resolution).toBe("majority");
  });

  it("goes on if a turn merely ended", async () => {
    const { world, id } = await start("ada");
    await world.end(world.turns[0], {});
    expect((await world.show(id)).waitingOn).toBe("subscribers");
  });

  it("goes on for a webhook that took an earlier wake to answer later", async () => {
    const { world, id } = await start("ada", { maxWakes: 2 });
    await world.end(world.turns[0], { answersLater: true });
    await world.pass(5);
    await world.end(world.turns[1], new Error("409"));
    expect((await world.ok("operator", "outbox")).dead).toHaveLength(1);
    expect((await world.show(id)).waitingOn).toBe("subscribers");
  });

  it("goes on if the last wake was cut short by its worker", async () => {
    const { world, id } = await start("ada");
    await world.worker.finish(AbortSignal.abort());
    await world.worker.pass();
    expect((await world.show(id)).waitingOn).toBe("subscribers");
    expect((await world.unheard(1))[0].why).toMatch(/cut short/);
  });
});

it("says who is working, queued, busy or behind a broken waker", async () => {
  const world = team({ settings: { agents: { pat: {}, rex: { comand: ["x"] } } } });
  world.busy.push("cy");
  await world.post("ada,bo,cy,pat,rex");
  await world.pass();
  expect((await world.unheard(1)).map(({ agentId, cause }) => `${agentId} ${cause}`)).toEqual([
    "ada working",
    "bo queued",
    "cy busy",
    "rex failing",
  ]);
});

describe("slots", () => {
  it("go to urgent bulletins, then critiques, then the oldest", async () => {
    const world = team();
    const [first, second] = [await world.post("ada"), await world.post("bo")];
    const critiqued = await world.post("cy", { protocol: "consensus" });
    await world.respond("cy", critiqued, "align");
    const urgent = await world.post("di", { urgent: true });
    await world.pass();
    for (const turn of world.turns) await world.answer(turn);
    expect(world.turns.map(({ bulletinId }) => bulletinId)).toEqual([urgent, critiqued, first, second]);
  });

  it("are left for a quick agent by three that hang", async () => {
    const world = team({ concurrency: 8 });
    for (const name of ["ada", "bo", "cy"]) for (let count = 0; count < 9; count += 1) await world.post(name);
    await world.pass();
    const id = await world.post("di");
    await world.pass();
    expect(
      world.turns
        .map(({ agentId }) => agentId)
        .toSorted()
        .join(" "),
    ).toBe("ada ada ada ada bo bo cy di");
    await world.answer(world.turns.at(-1));
    expect((await world.show(id)).resolution).toBe("majority");
  });

  it("all go to a waker's only agent", async () => {
    const world = team({ concurrency: 3, agents: ["ada"] });
    for (let count = 0; count < 4; count += 1) await world.post("ada");
    await world.pass();
    expect(world.turns).toHaveLength(3);
  });
});

describe("a backlog", () => {
  it("spends nothing on what escalated, expired or is old news, until an operator retries", async () => {
    const world = team({ concurrency: 8 });
    await world.ok("operator", "pause");
    const bulletinId = await world.post("ada");
    await world.post("bo", { roundTimeout: "1d", timeout: "10m" });
    await world.post("cy", { protocol: "fyi", urgent: true });
    world.advance(61 * MINUTE);
    await world.post("di", { protocol: "fyi", urgent: true });
    await world.ok("operator", "resume");
    await world.pass();
    await world.ok("operator", "retry", { bulletinId });
    await world.pass();
    expect(world.turns.map(({ agentId }) => agentId)).toEqual(["di", "ada"]);
  });

  it("held by the cap is not claimed again until the cap is raised", async () => {
    const settings = { roundTimeout: "1d", maxWakesPerDay: 1 };
    const world = team({ concurrency: 8, settings });
    await world.post("ada,bo,cy");
    await world.pass();
    world.advance(10 * MINUTE);
    expect([await world.worker.pass(), world.turns.length]).toEqual([0, 1]);
    world.configure({ ...settings, maxWakesPerDay: 300 });
    await world.pass();
    expect(world.turns).toHaveLength(3);
  });
});

it("a worker that is finishing lets a running wake end, and starts no other", async () => {
  const world = team();
  const id = await world.post("ada");
  await world.post("bo");
  await world.pass();
  const finished = world.worker.finish(new AbortController().signal);
  await world.pass(5);
  await world.answer(world.turns[0]);
  await finished;
  expect([(await world.show(id)).resolution, world.turns.length]).toEqual(["majority", 1]);
  expect((await world.ok("operator", "timeline", { bulletinId: id })).wakes).toMatchObject([
    { failure: null },
  ]);
});
