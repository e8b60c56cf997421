import { expect, it } from "vitest";
import { readBriefing } from "../../src/board/read/agenda.ts";
import { appendNotices } from "../../src/account/agenda.ts";
import { createNoticeCarrier } from "../../src/agents/carry-notices.ts";
import { chatRig, ownOf, quotedOf } from "../support/chat/rig.ts";
import { startHostChannel } from "../support/chat/host.ts";
import { DAY, testBoard } from "../support/board.ts";

async function approveWithConditions(world, more = {}) {
  const bulletinId = await world.post({ protocol: "review", urgent: true });
  for (const [agent, position] of Object.entries({ ada: "oppose", bo: "partial", cy: "align" }))
    await world.respond(agent, bulletinId, position);
  await world.ok("operator", "rule", {
    bulletinId,
    verdict: "approve",
    reason: "Worth it.",
    withConditions: true,
    ...more,
  });
  return bulletinId;
}
const fulfil = (world, bulletinId) =>
  world.ok("operator", "update", {
    bulletinId,
    action: "fulfill",
    conditionId: "c1",
    note: "Snapshot taken.",
  });

const NEXT_TURNS = {
  async "an OpenClaw agent"({ board }, agent) {
    const briefing = await readBriefing(board, agent);
    await briefing?.markSeen();
    return briefing?.text ?? "";
  },
  "a command or a webhook": ({ board }, agent) =>
    createNoticeCarrier(board)(agent, async (notices, arrived) => (arrived(), appendNotices("", notices))),
  "an MCP or HTTP caller": async (world, agent) =>
    (await world.ok(agent, "list")).content.replace("You owe nothing.", ""),
};

it.each(Object.entries(NEXT_TURNS))(
  "tells %s once of the outcome, and of its condition",
  async (_kind, turn) => {
    const world = testBoard();
    const id = await approveWithConditions(world);
    for (const agent of ["ada", "bo"])
      expect(await turn(world, agent)).toMatch(/closed as manual[^]*Worth it\./);
    for (const agent of ["ada", "bo", "cy"]) expect(await turn(world, agent)).toBe("");
    await fulfil(world, id);
    expect(await turn(world, "bo")).toMatch(/"operator" fulfilled c1[^]*Snapshot taken\./);
    for (const agent of ["ada", "bo"]) expect(await turn(world, agent)).toBe("");
  },
);

it("keeps news that comes during the turn in which the outcome is shown", async () => {
  const world = testBoard();
  const id = await approveWithConditions(world);
  const briefing = await readBriefing(world.board, "bo");
  world.advance(1000);
  await fulfil(world, id);
  await briefing.markSeen();
  expect((await readBriefing(world.board, "bo")).text).toContain("Snapshot taken.");
});

it("reminds the poster of a condition at each turn for a week, and in its list until it is met", async () => {
  const world = testBoard();
  const id = await approveWithConditions(world);
  expect((await readBriefing(world.board, "lead")).text).toContain("bo's reservation");
  world.advance(7 * DAY);
  expect(await readBriefing(world.board, "lead")).toBeNull();
  expect((await world.ok("lead", "list")).content).toContain("bo's reservation");
  await fulfil(world, id);
  expect((await world.ok("lead", "list")).count).toBe(0);
});

it("puts open conditions in the digest, and not a dispute on an operator's own review", async () => {
  const rig = await chatRig(() => startHostChannel("signal"));
  const id = await approveWithConditions(rig, { conditions: ["After 18:00."] });
  const own = await rig.post({ protocol: "review", topic: "Mine", subscribers: ["ada"] }, "operator");
  await rig.respond("ada", own, "oppose");
  await rig.ok("operator", "update", { bulletinId: own, action: "contest", note: "It is safe." });
  await rig.critique("ada", own, "oppose");
  rig.advance(DAY);
  await rig.deliver();
  const digest = rig.inChannel("alerts");
  expect(quotedOf(digest)).toMatch(/bo's reservation[^]*After 18:00\./);
  expect(ownOf(digest)).toContain(`/bulletin fulfill ${id} c2`);
  expect(ownOf(digest)).not.toContain("Mine");
});

it("lists for an operator what was decided since yesterday, whenever it was posted", async () => {
  const world = testBoard();
  const [old, fresh] = [
    await world.post({ protocol: "fyi" }),
    await world.post({ protocol: "fyi", topic: "New" }),
  ];
  const reject = (bulletinId) =>
    world.ok("operator", "rule", { bulletinId, verdict: "reject", reason: "No." });
  await reject(old);
  world.advance(2 * DAY);
  await reject(fresh);
  world.advance(DAY);
  expect(await world.ok("operator", "list")).toMatchObject({ count: 0, decided: [{ id: fresh }] });
});
