import { expect, it } from "vitest";
import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { MINUTE, testBoard } from "../support/board.ts";

const update = (world, bulletinId, action, more = {}, who = "lead") =>
  world.ok(who, "update", { bulletinId, action, ...more });
const offered = async (world) =>
  [...(await world.ok("lead", "list")).content.matchAll(/"(accept|amend|contest|withdraw)"/g)].map(
    ([, act]) => act,
  );

async function readWakes(world, agent) {
  const prompts = [];
  const wake = async ({ prompt }) => (prompts.push(prompt), { answersLater: true });
  await world
    .worker(couriersFor(world.board, { name: "test", concurrency: 1, agents: () => [agent], wake }))
    .drain();
  return prompts;
}

it("offers a review's poster only the acts that would succeed", async () => {
  const world = testBoard();
  const id = await world.post({ protocol: "review", subscribers: ["ada"] });
  await world.respond("ada", id, "oppose");
  expect(await offered(world)).toEqual(["amend", "contest", "withdraw"]);
  await update(world, id, "contest", { note: "It is safe." });
  await world.critique("ada", id, "partial");
  expect(await offered(world)).toEqual(["accept", "amend", "withdraw"]);
  for (const revision of [2, 3, 4]) {
    await update(world, id, "amend", { body: `Plan ${revision}.` });
    await world.respond("ada", id, "partial", { revision });
  }
  expect(await offered(world)).toEqual(["accept", "contest", "withdraw"]);
});

it("says whether an unresolved review ran out of amendments or of time", async () => {
  const world = testBoard();
  const [spent, ignored] = [
    await world.post({ protocol: "review", subscribers: ["ada"] }),
    await world.post({ protocol: "review", subscribers: ["ada"], topic: "Other" }),
  ];
  for (const id of [spent, ignored]) await world.respond("ada", id, "oppose");
  for (const revision of [2, 3, 4]) {
    await update(world, spent, "amend", { body: `Plan ${revision}.` });
    await world.respond("ada", spent, "oppose", { revision });
  }
  world.advance(30 * MINUTE);
  expect((await world.show(spent)).outcome).toMatch(
    /after 3 amendments: the objection of ada\. .*no amendment left[^]*\+ Plan 2\.[^]*\+ Plan 4\./,
  );
  expect((await world.show(ignored)).outcome).toContain("did not answer in time");
});

it("names no author of a precedent while the responses are under aliases", async () => {
  const world = testBoard();
  const objection = { response: "The zebra table is still read." };
  const ask = async () => {
    const id = await world.post({ protocol: "review", subscribers: ["ada", "bo"] });
    await world.respond("ada", id, "oppose", objection);
    await world.respond("bo", id, "align");
    return id;
  };
  await update(world, await ask(), "withdraw");
  await update(world, await ask(), "contest", { note: "It is not." });
  const [prompt] = await readWakes(world, "bo");
  expect(prompt.match(/zebra/g)).toHaveLength(2);
  expect(prompt).not.toMatch(/\bada\b/);
});

it("keeps a rejection among the precedents, however often its text was repeated", async () => {
  const world = testBoard();
  const question = {
    topic: "Drop the legacy orders table?",
    body: "Drop the legacy orders table tonight.",
    subscribers: ["ada"],
  };
  const first = await world.post(question);
  await world.ok("operator", "rule", { bulletinId: first, verdict: "reject", reason: "Archive it first." });
  for (let repeat = 0; repeat < 4; repeat += 1) await update(world, await world.post(question), "withdraw");
  await world.post({ ...question, body: "Drop the legacy orders table tomorrow." });
  expect(await readWakes(world, "ada")).toEqual([expect.stringContaining("Archive it first.")]);
});
