import { describe, expect, it } from "vitest";
import { DAY, MINUTE, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";
import { listNextSteps } from "../account/next-steps.ts";
import { readReply, recordAnswer } from "../agents/replies/record.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { holdCall } from "../guards/hold-call.ts";

const hostAgents = ["lead", "ada", "bo", "cy"];
const guards = { push: { tools: ["exec"], match: ["git push*--force"], subscribers: ["ada", "bo"] } };
const CALL = {
  agentId: "lead",
  tool: "exec",
  args: { command: "git push --force" },
  cwd: "/repo",
  conversation: "chat",
};

function setUp(settings = {}) {
  const t = testBoard({ settings: { guards, ...settings }, hostAgents });
  const [told, woken, replies] = [[], [], {}];
  const waker = {
    name: "test",
    concurrency: 4,
    agents: () => hostAgents,
    tell: async ({ text }) => void told.push(text),
    // Commands, webhooks and seats all record their replies in this way.
    async wake(wake) {
      woken.push(wake);
      if (!replies[wake.agentId]) return {};
      const output = { text: JSON.stringify(replies[wake.agentId]), errors: "", cut: false, failure: null };
      await recordAnswer(t.board, wake, readReply(wake, [], output).answer, output);
      return {};
    },
  };
  const worker = t.worker(couriersFor(t.board, waker));
  const attempt = () => holdCall(t.board, CALL, { waitMs: 0 });
  const hold = async () => /blt-\d+/.exec((await attempt()).reason)[0];
  const rule = (bulletinId, verdict, more) =>
    t.call("operator", "rule", { bulletinId, verdict, reason: `I ${verdict}.`, ...more });
  const fulfill = (bulletinId, who = "lead", note = "Will do later.") =>
    t.call(who, "update", { bulletinId, action: "fulfill", conditionId: "c1", note });
  return {
    ...t,
    replies,
    hold,
    rule,
    fulfill,
    runs: async () => (await attempt()).allowed,
    tells: async () => (await worker.drain(), told.splice(0)),
    wakes: async () => (await worker.drain(), woken.splice(0)),
    async approvedCall() {
      const id = await hold();
      for (const agent of ["ada", "bo"]) await t.respond(agent, id, "align");
      return id;
    },
    async conditional(more = {}) {
      const bulletinId = await t.post({ protocol: "review", subscribers: ["ada"], ...more });
      await t.respond("ada", bulletinId, "partial", { reservations: "Check the backup." });
      await t.ok("lead", "update", { bulletinId, action: "accept" });
      return bulletinId;
    },
  };
}

describe("a more cautious answer", () => {
  it("counts in place of the first, which stays on record and under the seal", async () => {
    const t = setUp();
    const id = await t.post({ protocol: "review", subscribers: ["ada", "bo"] });
    for (const position of ["align", "partial", "oppose"])
      expect(await t.respond("ada", id, position)).toMatchObject({ counted: true, responseCount: 1 });
    expect(await t.show(id, "bo")).toMatchObject({ responses: [], sealedCount: 1 });
    await t.respond("bo", id, "align");
    const shown = await t.show(id);
    expect(shown).toMatchObject({ waitingOn: "poster", tally: { align: 1, partial: 0, oppose: 1 } });
    expect(shown.record.firstTally).toMatchObject({ align: 1, partial: 0, oppose: 1 });
    expect(shown.responses.map(({ body, replaced = false }) => [body, replaced])).toEqual([
      ["ada says align", true],
      ["ada says partial", true],
      ["ada says oppose", false],
      ["bo says align", false],
    ]);
    expect(shown.outcome).toContain("ada says oppose");
  });

  it.each(["oppose", "partial"])(
    "as a late %s, voids an unused approval, and the agent is told",
    async (position) => {
      const t = setUp();
      const id = await t.approvedCall();
      await t.tells();
      expect(await t.respond("ada", id, position)).toMatchObject({ counted: false });
      expect(await t.tells()).toEqual([expect.stringContaining(`ada says ${position}`)]);
      expect(await t.runs()).toBe(false);
    },
  );

  it("leaves a condition its own text", async () => {
    const t = setUp();
    const id = await t.conditional();
    await t.respond("ada", id, "oppose");
    expect((await t.show(id)).conditions).toMatchObject([{ text: "Check the backup." }]);
  });
});

describe("an align with reservations on a held call", () => {
  const HEDGED = { position: "align", response: "Fine.", reservations: "After the backup." };

  it.each([
    [HEDGED, "partial", false],
    [{ ...HEDGED, reservations: "" }, "align", true],
  ])("is sent back once, and %j is then a %s", async (second, position, runs) => {
    const t = setUp();
    const bulletinId = await t.hold();
    await t.respond("bo", bulletinId, "align");
    expect(await t.call("ada", "respond", { bulletinId, ...HEDGED })).toMatchObject({
      code: "position_required",
    });
    expect((await t.show(bulletinId)).pending).toEqual(["ada"]);
    expect(await t.ok("ada", "respond", { bulletinId, ...second })).toMatchObject({ position });
    expect(await t.runs()).toBe(runs);
  });

  it("is put to an agent without tools at its next wake", async () => {
    const t = setUp();
    t.replies.ada = HEDGED;
    const id = await t.hold();
    await t.respond("bo", id, "align");
    await t.wakes();
    t.advance(MINUTE);
    expect(await t.wakes()).toMatchObject([{ prompt: expect.stringContaining("leave reservations empty") }]);
    expect(await t.show(id)).toMatchObject({ waitingOn: "poster", standing: [{ position: "partial" }] });
  });
});

describe("a poster's fulfilment of another's condition", () => {
  it("is put to the raiser alone, whose align meets it, and the poster hears once", async () => {
    const t = setUp();
    const id = await t.conditional();
    const { claimId } = await t.fulfill(id, "lead", "I restored it.");
    expect(await t.fulfill(id)).toMatchObject({ changed: false, done: expect.stringContaining(claimId) });
    expect(await t.show(id)).toMatchObject({ approved: false, conditions: [{ claim: { status: "asked" } }] });
    expect(await t.ok("lead", "wait", { bulletinId: id, timeout: "1ms" })).toMatchObject({ timedOut: true });
    expect(await t.wakes()).toMatchObject([
      { agentId: "ada", prompt: expect.stringMatching(/Check the backup[^]*I restored it[^]*The plan/) },
    ]);
    await t.respond("ada", claimId, "align");
    expect(await t.show(id)).toMatchObject({
      approved: true,
      conditions: [{ fulfilledBy: "ada", note: "I restored it." }],
    });
    expect(await t.tells()).toEqual([expect.stringContaining(`${id} closed as conditional`)]);
  });

  it("goes back to the poster twice, and at the third refusal to an operator", async () => {
    const t = setUp();
    const id = await t.conditional();
    for (const position of ["oppose", "partial"]) {
      await t.respond("ada", (await t.fulfill(id, "lead", `Try for ${position}.`)).claimId, position);
      expect(await t.tells()).toEqual([expect.stringContaining(`c1 of ${id} is not met`)]);
    }
    const { claimId } = await t.fulfill(id);
    await t.respond("ada", claimId, "oppose");
    expect(await t.show(claimId)).toMatchObject({ escalation: { reason: "opposed" } });
    expect((await t.show(id)).approved).toBe(false);
    await t.rule(claimId, "approve");
    expect(await t.show(id)).toMatchObject({ approved: true, conditions: [{ fulfilledBy: "operator" }] });
  });

  it.each([
    ["abstained", (t, claimId) => t.respond("ada", claimId, "abstain")],
    ["absent", (t) => t.advance(31 * MINUTE)],
  ])("escalates as %s, cannot be withdrawn, and ends if nobody rules", async (reason, step) => {
    const t = setUp();
    const id = await t.conditional();
    const { claimId: bulletinId } = await t.fulfill(id);
    await step(t, bulletinId);
    expect(await t.show(bulletinId)).toMatchObject({ escalation: { reason } });
    for (const action of ["withdraw", "accept"])
      expect(await t.call("lead", "update", { bulletinId, action })).toMatchObject({ code: "forbidden" });
    t.advance(8 * DAY);
    expect(await t.show(id)).toMatchObject({
      approved: false,
      conditions: [{ claim: { status: "dropped" } }],
    });
    expect(await t.tells()).toEqual([expect.stringContaining(`${id} is not approved`)]);
  });

  it("uses up none of the hour's posts, and is no review in the statistics", async () => {
    const t = setUp({ maxPostsPerHour: 2 });
    await t.fulfill(await t.conditional());
    await t.post({ body: "Another." });
    expect(await t.call("lead", "post", { topic: "More?", body: "Yes.", subscribers: ["bo"] })).toMatchObject(
      { code: "rate_limited" },
    );
    const { protocols } = await t.ok("operator", "stats");
    expect(protocols.map(({ protocol }) => protocol)).toEqual(["advisory", "claim", "review"]);
  });

  it("is stopped by no limit on depth or rate", async () => {
    const t = setUp({ maxPostsPerHour: 4 });
    let parentId;
    for (const body of ["One", "Two", "Three"]) parentId = await t.post({ body, parentId });
    expect(await t.fulfill(await t.conditional({ parentId }))).toHaveProperty("claimId");
  });

  it.each([
    ["its raiser fulfils it", (t, id) => t.fulfill(id, "ada"), true],
    ["the approval is taken back", (t, id) => t.rule(id, "reject"), false],
  ])("is dropped when %s", async (_, step, approved) => {
    const t = setUp();
    const id = await t.conditional();
    const { claimId } = await t.fulfill(id);
    await step(t, id);
    expect(await t.wakes()).toEqual([]);
    expect(await t.tells()).toEqual([expect.stringContaining(`Bulletin ${id} closed`)]);
    await t.respond("ada", claimId, "align");
    expect([(await t.show(claimId)).resolution, (await t.show(id)).approved]).toEqual([
      "withdrawn",
      approved,
    ]);
  });

  it.each([
    ["align", { allowed: true }],
    ["oppose", { allowed: false, reason: expect.stringContaining("ada says oppose") }],
  ])("is waited for by a repeat of its held call, which hears an %s", async (position, expected) => {
    const t = setUp();
    const id = await t.hold();
    await t.respond("ada", id, "partial");
    await t.rule(id, "approve", { withConditions: true });
    await t.fulfill(id);
    const onHeld = (claimId) => void t.respond("ada", claimId, position);
    expect(await holdCall(t.board, CALL, { waitMs: MINUTE, onHeld })).toMatchObject(expected);
  });

  it("releases a held call only on the raiser's own word, which it can still take back", async () => {
    const t = setUp();
    const id = await t.hold();
    await t.respond("ada", id, "partial");
    await t.rule(id, "approve", { withConditions: true });
    const { claimId: bulletinId } = await t.fulfill(id);
    const shell = { actor: { kind: "agent", id: "ada" }, selfNamed: true };
    expect(await t.fulfill(id, shell)).toMatchObject({ code: "forbidden" });
    const yes = { bulletinId, position: "align", response: "Yes." };
    expect(await t.call(shell, "respond", yes)).toMatchObject({ code: "forbidden" });
    await t.ok("ada", "respond", yes);
    expect((await t.show(id)).heldCall.usableUntil).not.toBeNull();
    await t.respond("ada", bulletinId, "oppose");
    expect(await t.runs()).toBe(false);
  });
});

describe("an operator's rejection of an approval", () => {
  it("stops an unused held call, and binds its repeat", async () => {
    const t = setUp();
    const id = await t.approvedCall();
    await t.tells();
    expect(listNextSteps(await t.show(id))).toMatchObject([{ act: "rule", verdict: "reject" }]);
    expect([
      await t.rule(id, "reject"),
      await t.rule(id, "reject"),
      await t.rule(id, "approve"),
    ]).toMatchObject([{ changed: true }, { changed: false }, { code: "closed" }]);
    expect(await t.show(id)).toMatchObject({ resolution: "consensus", approved: false, verdict: "reject" });
    expect(await t.tells()).toEqual([expect.stringMatching(/took back[^]*I reject\./)]);
    expect(await t.runs()).toBe(false);
    t.advance(DAY);
    expect(await t.show(await t.approvedCall())).toMatchObject({ escalation: { reason: "rejected_before" } });
  });

  it("ends a bulletin's open conditions for good", async () => {
    const t = setUp();
    const id = await t.conditional();
    await t.rule(id, "reject");
    expect(await t.fulfill(id, "operator")).toMatchObject({ code: "closed" });
    const shown = await t.show(id);
    expect([shown, listNextSteps(shown)]).toMatchObject([{ approved: false, openConditions: 0 }, []]);
  });

  it("is refused once the approval has taken effect", async () => {
    const t = setUp();
    const ids = [await t.approvedCall(), await t.conditional()];
    expect([await t.runs(), (await t.fulfill(ids[1], "ada")).changed]).toEqual([true, true]);
    for (const id of ids) expect(await t.rule(id, "reject")).toMatchObject({ code: "closed" });
  });
});

it("a restore does not bring back an approval that was used after the backup", async () => {
  const t = setUp();
  const id = await t.approvedCall();
  const { path } = (await cli(t.home, ["backup", "--json"])).json();
  expect(await t.runs()).toBe(true);
  expect((await cli(t.home, ["restore", path])).code).toBe(0);
  expect((await t.show(id)).heldCall).toMatchObject({ usedAt: null, usableUntil: null });
  expect(await t.runs()).toBe(false);
});
