import { Value } from "typebox/value";
import { describe, expect, it } from "vitest";
import { DAY, MINUTE, NOON_MS, testBoard } from "../../../test/support/board.ts";
import { readBriefing } from "../read/agenda.ts";
import { operations } from "./index.ts";

const POST = { topic: "Ship it?", body: "The plan.", subscribers: ["ada", "bo"] };
const idsOf = ({ bulletins }) => bulletins.map(({ id }) => id);
const woken = (id, causeId) => ({ actor: { kind: "agent", id }, causeId });

describe("post", () => {
  it("expands groups, keeps ids unique, and names who cannot be woken", async () => {
    const settings = { agents: { ext: {}, hook: { command: ["true"] } } };
    const world = testBoard({ settings, groups: { team: ["Ada", "ext"] }, hostAgents: ["lead", "ada"] });
    expect(await world.ok("lead", "post", { ...POST, subscribers: "TEAM" })).toMatchObject({
      bulletinId: `blt-${NOON_MS}`,
      subscribers: ["ada", "ext"],
      unreachable: ["ext"],
      duplicate: false,
    });
    expect(await world.ok("lead", "post", { ...POST, subscribers: "*" })).toMatchObject({
      bulletinId: `blt-${NOON_MS + 1}`,
      subscribers: ["ada", "ext", "hook"],
    });
  });

  it("returns the first while it is open, as first posted", async () => {
    const world = testBoard();
    const bulletinId = await world.post(POST);
    await world.ok("lead", "update", { bulletinId, action: "amend", body: "New." });
    expect(await world.ok("lead", "post", { ...POST, subscribers: "bo,ada" })).toMatchObject({
      bulletinId,
      duplicate: true,
      message: expect.stringMatching(/discussion round.*on revision 2, not on this text/),
    });
    expect(await world.post(POST, "cy")).not.toBe(bulletinId);
    await world.ok("lead", "update", { bulletinId, action: "withdraw" });
    expect((await world.ok("lead", "post", POST)).duplicate).toBe(false);
  });

  it("bounds an agent's posts in any hour", async () => {
    const world = testBoard({ settings: { maxPostsPerHour: 2 } });
    await world.post({ topic: "1" });
    world.advance(20 * MINUTE);
    await world.post({ topic: "2" });
    expect(await world.call("lead", "post", POST)).toMatchObject({
      code: "rate_limited",
      message: expect.stringContaining("40 minutes"),
    });
    await world.post({ topic: "2" });
    await world.post({}, "di");
    world.advance(40 * MINUTE);
    await world.post(POST);
  });

  it("makes a post from a wake a child of its cause, three deep at most", async () => {
    const world = testBoard();
    const root = await world.post();
    let parentId = root;
    for (const depth of [1, 2, 3]) {
      const child = await world.post({ topic: `Depth ${depth}`, parentId: root }, woken("di", parentId));
      expect((await world.show(child)).parentId).toBe(parentId);
      parentId = child;
    }
    expect((await world.call(woken("di", parentId), "post", { ...POST, parentId: root })).code).toBe(
      "too_deep",
    );
  });

  it("keeps the policy that it was posted under", async () => {
    const world = testBoard({ settings: { roundTimeout: "10m" } });
    const id = await world.post({ subscribers: "ada" });
    world.configure({ roundTimeout: "2h" });
    await world.respond("ada", id, "align");
    expect((await world.show(id)).deadline).toBe(new Date(NOON_MS + 10 * MINUTE).toISOString());
  });
});

describe("answers and acts", () => {
  it("say whether an answer counted, and give the current text when its revision is missing", async () => {
    const world = testBoard();
    const bulletinId = await world.post({ protocol: "majority" });
    await world.ok("lead", "update", { bulletinId, action: "amend", body: "The better plan." });
    const refused = await world.call("ada", "respond", { bulletinId, response: "Yes", position: "align" });
    expect(refused).toMatchObject({
      code: "revision_required",
      message: expect.stringContaining("The better plan."),
    });
    expect(await world.respond("ada", bulletinId, "align", { revision: 1 })).toMatchObject({
      counted: false,
      responseCount: 0,
    });
    expect(await world.respond("ada", bulletinId, "align", { revision: 2 })).toMatchObject({
      counted: true,
      responseCount: 1,
      subscriberCount: 3,
    });
  });

  it.each([
    ["ada", "You will be asked for your critique of revision 1."],
    ["bo", "read it with bulletin_list, then call bulletin_critique."],
  ])("promise a wake for the critique only if one can come: %s", async (name, advice) => {
    const world = testBoard({ hostAgents: ["ada"], settings: { agents: { bo: {} } } });
    const bulletinId = await world.post({ subscribers: name });
    expect((await world.respond(name, bulletinId, "align")).message).toContain(advice);
  });

  it("refuse a ruling on a version that has since changed", async () => {
    const world = testBoard();
    const bulletinId = await world.post();
    const { version } = await world.show(bulletinId);
    await world.respond("ada", bulletinId, "oppose");
    const ruling = { bulletinId, verdict: "approve", reason: "Go." };
    expect((await world.call("operator", "rule", { ...ruling, version })).code).toBe("changed");
    const { message } = await world.ok("operator", "rule", {
      ...ruling,
      version: (await world.show(bulletinId)).version,
    });
    expect(message).toMatch(
      /^blt-\d+ closed as manual \(ruled: \w+\)\. 1 of 3 answered; silent: bo, cy\.[^]*ada says oppose/,
    );
  });

  it("take a unique tail of an id, where an exact id wins", async () => {
    const world = testBoard();
    for (const id of ["one-7777", "two-7777", "o-7777"]) await world.post({ id, topic: id });
    const find = async (bulletinId) => {
      const result = await world.call("ada", "list", { bulletinId });
      return result.code ?? result.bulletins[0].id;
    };
    expect(await Promise.all(["E-7777", "o-7777", "7777", "777"].map(find))).toEqual([
      "one-7777",
      "o-7777",
      "ambiguous_id",
      "unknown_bulletin",
    ]);
  });
});

describe("lists", () => {
  it("page through what an agent posted or subscribes to, newest first", async () => {
    const world = testBoard();
    const ids = [
      await world.post({}, "di"),
      await world.post({ subscribers: "bo" }, "ada"),
      await world.post(),
    ];
    await world.post({ subscribers: "bo" });
    await world.ok("ada", "update", { bulletinId: ids[1], action: "withdraw" });
    const first = await world.ok("ada", "list", { status: "all", limit: 2 });
    const second = await world.ok("ada", "list", { status: "all", limit: 2, cursor: first.nextCursor });
    expect([...idsOf(first), ...idsOf(second), second.nextCursor, first.filter]).toEqual([
      ...ids.toReversed(),
      null,
      "all",
    ]);
    expect(idsOf(await world.ok("ada", "list", { status: "closed" }))).toEqual([ids[1]]);
    expect((await world.call("ada", "list", { status: "all", cursor: "x" })).code).toBe("invalid_argument");
  });

  it("put escalations first for an operator, having applied what is overdue", async () => {
    const world = testBoard();
    const older = await world.post({ urgent: true });
    const newer = await world.post({ topic: "Newer" });
    world.advance(5 * MINUTE);
    expect(idsOf(await world.ok("operator", "list"))).toEqual([older, newer]);
  });

  it("give an agent what it owes until it answers", async () => {
    const world = testBoard();
    const id = await world.post();
    expect(await world.ok("ada", "list")).toMatchObject({
      count: 1,
      content: expect.stringMatching(/The plan\.[^]*bulletin_respond/),
    });
    await world.respond("ada", id, "align");
    expect([(await world.ok("ada", "list")).count, await readBriefing(world.board, "ada")]).toEqual([
      0,
      null,
    ]);
  });

  it("put an fyi before an agent once, and not after a week", async () => {
    const world = testBoard();
    await world.post({ protocol: "fyi" });
    const briefing = await readBriefing(world.board, "ada");
    expect(briefing.text).toContain("The plan.");
    await briefing.markSeen();
    expect(await readBriefing(world.board, "ada")).toBeNull();
    expect((await world.ok("bo", "list")).content).toContain("The plan.");
    expect((await world.ok("bo", "list")).content).not.toContain("The plan.");
    world.advance(7 * DAY);
    expect(await readBriefing(world.board, "cy")).toBeNull();
  });
});

describe("wait", () => {
  it("returns when the bulletin ends, or says that the time ran out", async () => {
    const world = testBoard();
    const bulletinId = await world.post({ protocol: "majority", subscribers: "ada" });
    expect((await world.ok("lead", "wait", { bulletinId, timeout: "1ms" })).timedOut).toBe(true);
    const waiting = world.ok("lead", "wait", { bulletinId });
    await world.respond("ada", bulletinId, "align");
    expect(await waiting).toMatchObject({ timedOut: false, bulletins: [{ approved: true }] });
  });

  it("returns when an agent comes to owe something", async () => {
    const world = testBoard();
    const waiting = world.ok("ada", "wait");
    const id = await world.post();
    expect(idsOf(await waiting)).toEqual([id]);
  });
});

it("gives results that fit their published schemas", async () => {
  const world = testBoard();
  const bulletinId = await world.post({ subscribers: "ada,bo", protocol: "consensus" });
  const answer = { bulletinId, response: "Hm", position: "partial", reservations: "But" };
  const calls = [
    ["lead", "post", POST],
    ["ada", "respond", answer],
    ["operator", "retry", { bulletinId }],
    ["operator", "unsubscribe", { bulletinId, subscribers: "bo" }],
    ["ada", "critique", answer],
    [
      "operator",
      "rule",
      { bulletinId, verdict: "approve", reason: "Go", withConditions: true, remember: true },
    ],
    ["operator", "remember", {}],
    ["operator", "forget", { id: 1 }],
    ["lead", "update", { bulletinId, action: "fulfill", conditionId: "c1", note: "Done" }],
    ...[{ bulletinId }, {}, { status: "all" }, { search: "plan" }].map((args) => ["ada", "list", args]),
    ["lead", "wait", { bulletinId, timeout: "1ms" }],
    ["operator", "timeline", { bulletinId }],
    ["operator", "resend", { all: true }],
    ...["outbox", "pause", "resume"].map((name) => ["operator", name, {}]),
  ];
  for (const [who, name, args] of calls) {
    const result = await world.ok(who, name, args);
    expect([name, ...Value.Errors(await operations[name].resultSchema(), result)]).toEqual([name]);
  }
});
