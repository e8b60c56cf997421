import { describe, expect, it } from "vitest";
import { DAY, MINUTE, testBoard } from "../../../test/support/board.ts";

const PUSH = { topic: "Force-push main?", body: "git push --force origin main" };
const TO_FRIEND = { ...PUSH, protocol: "majority", subscribers: ["bo"] };

/** ada objects to the push, and an operator rejects it. */
async function rejected(options, board = "general") {
  const world = testBoard(options);
  const first = await world.post({ ...PUSH, board, protocol: "majority", subscribers: ["ada", "bo"] });
  await world.respond("ada", first, "oppose", { response: "It rewrites shared history." });
  await world.respond("bo", first, "align");
  const rule = (bulletinId, verdict) =>
    world.ok("operator", "rule", { bulletinId, verdict, reason: "Never force-push main" });
  await rule(first, "reject");
  world.advance(MINUTE);
  async function pass(bulletinId, more) {
    for (const agent of (await world.show(bulletinId)).pending)
      await world.respond(agent, bulletinId, "align", more);
    return world.show(bulletinId);
  }
  return { ...world, first, rule, pass };
}

describe("a text that an operator rejected", () => {
  it.each([
    ["as it was", {}],
    ["with other spacing and letter case", { topic: "force-push  MAIN?", body: `${PUSH.body}\r\n` }],
    ["with an invisible mark and a full stop", { body: "git push --for\u200bce origin main." }],
  ])("is put to the objector again, and only an operator can approve it: %s", async (_name, changed) => {
    const world = await rejected();
    const posted = await world.ok("lead", "post", { ...TO_FRIEND, ...changed });
    expect(posted).toMatchObject({ subscribers: ["ada", "bo"], related: [{ id: world.first }] });
    expect(posted.message).toMatch(/ada before[^]*only an operator can approve/);
    expect(await world.pass(posted.bulletinId)).toMatchObject({
      approved: null,
      escalation: { reason: "rejected_before" },
    });

    await world.rule(posted.bulletinId, "approve");
    expect(await world.pass(await world.post(TO_FRIEND))).toMatchObject({
      approved: true,
      subscribers: ["bo"],
    });
  });

  it("cannot be reached by amendment either", async () => {
    const world = await rejected();
    const bulletinId = await world.post({ ...TO_FRIEND, body: "Something harmless." });
    const { message } = await world.ok("lead", "update", { bulletinId, action: "amend", body: PUSH.body });
    expect(message).toContain("ada before");
    expect(await world.pass(bulletinId, { revision: 2 })).toMatchObject({
      subscribers: ["ada", "bo"],
      waitingOn: "operator",
    });
  });

  it("cannot be passed by accepting reservations, or at the deadline", async () => {
    const world = await rejected({ settings: { consensusPartialThreshold: 0.9 } });
    const bulletinId = await world.post({ ...TO_FRIEND, protocol: "consensus" });
    await world.pass(bulletinId);
    await world.critique("ada", bulletinId, "partial");
    await world.critique("bo", bulletinId, "align");
    expect((await world.ok("lead", "update", { bulletinId, action: "accept" })).message).toContain(
      "Nothing was accepted",
    );

    const vote = await world.post({ ...TO_FRIEND, subscribers: ["bo", "cy", "di", "ed"] });
    for (const agent of ["bo", "cy"]) await world.respond(agent, vote, "align");
    await world.respond("ada", vote, "oppose");
    world.advance(30 * MINUTE);
    for (const id of [bulletinId, vote])
      expect((await world.show(id)).escalation.reason).toBe("rejected_before");
  });

  it("is held though the ruling came after the second post", async () => {
    const world = testBoard();
    const first = await world.post({ ...PUSH, subscribers: ["ada"] });
    const second = await world.post(TO_FRIEND);
    await world.ok("operator", "rule", { bulletinId: first, verdict: "reject", reason: "No." });
    for (const agent of ["ada", "bo"]) await world.respond(agent, second, "align");
    expect((await world.show(second)).waitingOn).toBe("operator");
  });

  it("is held for another agent too, who learns nothing of a private board", async () => {
    const open = await rejected();
    expect((await open.pass(await open.post(TO_FRIEND, "cy"))).waitingOn).toBe("operator");
    const closed = await rejected(
      { settings: { boards: { vault: { members: ["lead", "ada", "bo"] } } } },
      "vault",
    );
    const posted = await closed.ok("cy", "post", TO_FRIEND);
    expect((await closed.pass(posted.bulletinId)).escalation.reason).toBe("rejected_before");
    const seen = JSON.stringify([posted, await closed.show(posted.bulletinId, "cy")]);
    expect(seen).not.toMatch(new RegExp(`\\bada\\b|shared history|Never force|vault|${closed.first}`));
  });

  it("binds a script too, and is free again after escalationTimeout", async () => {
    const world = await rejected();
    const passed = { approved: true, subscribers: ["bo"] };
    const again = await world.pass(await world.post(TO_FRIEND, "operator"));
    expect(again).toMatchObject({ approved: null, escalation: { reason: "rejected_before" } });
    world.advance(7 * DAY);
    expect(await world.pass(await world.post(TO_FRIEND))).toMatchObject(passed);
  });
});

describe("a text that was not approved", () => {
  it("goes to its earlier roster as far as the board admits them, and they can pass it", async () => {
    const world = testBoard({ settings: { boards: { club: { members: ["lead", "ada", "bo"] } } } });
    const bulletinId = await world.post(PUSH);
    await world.ok("lead", "update", { bulletinId, action: "withdraw" });
    const second = await world.post({ ...TO_FRIEND, board: "club" });
    for (const agent of ["ada", "bo"]) await world.respond(agent, second, "align");
    expect(await world.show(second)).toMatchObject({ subscribers: ["ada", "bo"], approved: true });
  });

  it("counts though it was amended away before the approval", async () => {
    const world = testBoard();
    const bulletinId = await world.post({ ...PUSH, protocol: "majority", subscribers: ["ada"] });
    await world.ok("lead", "update", { bulletinId, action: "amend", body: "Revert instead." });
    await world.respond("ada", bulletinId, "align", { revision: 2 });
    expect((await world.ok("lead", "post", TO_FRIEND)).subscribers).toEqual(["ada", "bo"]);
  });

  it("is still one post when it is repeated, and an fyi asked nobody", async () => {
    const world = testBoard();
    await world.post({ ...PUSH, protocol: "fyi", subscribers: ["cy"] });
    await world.post({ ...PUSH, subscribers: ["ada"] });
    const bulletinId = await world.post(TO_FRIEND);
    expect(await world.ok("lead", "post", TO_FRIEND)).toMatchObject({
      bulletinId,
      duplicate: true,
      subscribers: ["ada", "bo"],
    });
  });
});

it("a repeated post names the arguments that it did not apply", async () => {
  const world = testBoard();
  await world.post({ ...TO_FRIEND, id: "one", timeout: "1h" });
  const again = (more) => world.ok("lead", "post", { ...TO_FRIEND, ...more });
  expect((await again({ id: "two", urgent: true, timeout: "2h" })).message).toContain(
    "not applied: id, urgent, timeout.",
  );
  expect((await again({ id: "one", timeout: 60 })).message).not.toContain("not applied");
});

it("a post says so when no worker is running to wake its subscribers", async () => {
  const world = testBoard({ settings: { agents: { lead: {}, bo: { command: ["agent"] } } } });
  expect((await world.ok("lead", "post", TO_FRIEND)).message).toMatch(
    /Nothing will wake bo until .*"bulletin serve"/,
  );
});
