import { describe, expect, it } from "vitest";
import { MINUTE, testBoard } from "../../../test/support/board.ts";
import { wakePrompt } from "../../account/wake-prompt.ts";

const MANY = [..."abcdefgh"].map((letter) => `agent-${letter}`);

describe("a sealed answer", () => {
  it("is seen by its author and operators only, though who has answered is no secret", async () => {
    const world = testBoard();
    const id = await world.post();
    await world.respond("ada", id, "oppose");
    for (const reader of ["lead", "bo", "stranger"]) {
      expect(await world.show(id, reader)).toMatchObject({
        responses: [],
        standing: [],
        tally: null,
        sealedCount: 1,
        responseCount: 1,
        pending: ["bo", "cy"],
      });
    }
    for (const reader of ["ada", "operator"])
      expect((await world.show(id, reader)).responses).toHaveLength(1);
  });

  it("stays out of the outcome of an absent escalation, and enters it on closure", async () => {
    const world = testBoard();
    const bulletinId = await world.post();
    await world.respond("ada", bulletinId, "oppose");
    world.advance(30 * MINUTE);
    const { outcome } = await world.show(bulletinId, "lead");
    expect(outcome).toMatch(/^blt-\d+ escalated as absent\. 1 of 3 answered; silent: bo, cy\./);
    expect(outcome).not.toContain("oppose");
    expect((await world.ok("lead", "update", { bulletinId, action: "withdraw" })).message).toContain(
      "ada says oppose",
    );
  });

  it("is open to all where the board does not seal, and on an fyi", async () => {
    const world = testBoard({ settings: { boards: { open: { sealed: false } } } });
    for (const id of [await world.post({ board: "Open" }), await world.post({ protocol: "fyi" })]) {
      await world.respond("ada", id, "oppose");
      expect((await world.show(id, "bo")).responses).toMatchObject([{ agentId: "ada", position: "oppose" }]);
    }
  });
});

describe("in the critique round", () => {
  async function discussed(settings = {}) {
    const world = testBoard({ settings });
    const id = await world.post({ subscribers: MANY });
    for (const [index, name] of MANY.slice(1).entries()) {
      await world.respond({ actor: { kind: "agent", id: name }, model: "m" }, id, "partial", {
        response: `R${index}`,
        reservations: "But",
      });
    }
    world.advance(30 * MINUTE);
    return { world, id };
  }

  it("others' responses have aliases, no time and no model, in an order of the reader's own", async () => {
    const { world, id } = await discussed();
    const [own, ...others] = (await world.show(id, "agent-b")).responses;
    expect(own).toMatchObject({ agentId: "agent-b", body: "R0", model: "m" });
    expect(others).toHaveLength(6);
    for (const other of others)
      expect(other).toMatchObject({
        agentId: expect.stringMatching(/^Participant [A-G]$/),
        timestamp: null,
        model: null,
      });
    expect(JSON.stringify((await world.show(id, "lead")).standing)).not.toContain("agent-");

    const orders = new Set();
    for (const reader of ["lead", "x", "y", "z"])
      orders.add((await world.show(id, reader)).responses.map(({ body }) => body).join());
    expect(orders.size).toBeGreaterThan(1);
  });

  it("a late response moves nobody's alias, and closing shows every name", async () => {
    const { world, id } = await discussed();
    const before = (await world.show(id, "lead")).responses;
    await world.respond("agent-a", id, "align", { response: "Late" });
    expect((await world.show(id, "lead")).responses.filter(({ late }) => !late)).toEqual(before);
    world.advance(30 * MINUTE);
    expect((await world.show(id, "lead")).responses.map(({ agentId }) => agentId).toSorted()).toEqual(MANY);
  });

  it("names stay where the board is not anonymous", async () => {
    const { world, id } = await discussed({ anonymous: false });
    expect((await world.show(id, "lead")).responses.map(({ agentId }) => agentId)).toEqual(MANY.slice(1));
  });
});

describe("a board with members", () => {
  const settings = { boards: { vault: { members: ["lead", "keepers"], required: ["bo"] } } };
  const groups = { keepers: ["ada", "bo"] };

  it("does not exist for other agents", async () => {
    const world = testBoard({ settings, groups });
    const bulletinId = await world.post({ board: "vault", subscribers: "*" });
    expect((await world.show(bulletinId)).subscribers).toEqual(["ada", "bo"]);
    const post = { topic: "Ship it?", body: "The plan.", subscribers: "ada" };
    const attempts = [
      ["list", { bulletinId }],
      ["list", { bulletinId: bulletinId.slice(-6) }],
      ["wait", { bulletinId }],
      ["respond", { bulletinId, response: "Hi", position: "align" }],
      ["update", { bulletinId, action: "withdraw" }],
      ["post", { ...post, parentId: bulletinId }],
    ];
    for (const [name, args] of attempts)
      expect((await world.call("cy", name, args)).code).toBe("unknown_bulletin");
    expect((await world.call("cy", "list", { board: "vault" })).code).toBe("unknown_board");
    expect((await world.call("cy", "post", { ...post, board: "vaul" })).message).not.toContain("vault");
    expect((await world.ok("cy", "list", { search: "plan" })).count).toBe(0);
    expect((await world.ok("cy", "post", post)).related).toEqual([]);
    expect((await world.call("lead", "post", { ...post, board: "vault", subscribers: "cy" })).code).toBe(
      "not_a_member",
    );
  });

  it("is named in a wake, so that a follow-up does not land on the open board", async () => {
    const world = testBoard({ settings, groups });
    async function promptOn(board) {
      const detail = await world.show(await world.post({ board, subscribers: "ada" }), "ada");
      return wakePrompt({
        detail,
        agentId: "ada",
        related: [],
        about: null,
        amendment: null,
        repeated: false,
        fault: null,
      });
    }
    expect(await promptOn("vault")).toMatch(/board "vault".*\nPost any follow-up on that board/);
    expect(await promptOn("general")).not.toContain("follow-up");
  });

  it.each([[{ boards: { vault: { members: ["lead", "bo"] } } }], [{}]])("is read live: %j", async (later) => {
    const world = testBoard({ settings, groups });
    const bulletinId = await world.post({ board: "vault", subscribers: "ada" });
    expect((await world.ok("ada", "list")).count).toBe(1);
    world.configure(later);
    expect((await world.call("ada", "list", { bulletinId })).code).toBe("unknown_bulletin");
    for (const args of [{}, { status: "all" }]) expect((await world.ok("ada", "list", args)).count).toBe(0);
    expect((await world.ok("operator", "list", { board: "vault" })).count).toBe(1);
  });
});

it("a child that leaves a private board does not give its parent away", async () => {
  const world = testBoard({ settings: { boards: { vault: { members: ["lead", "ada"] }, open: {} } } });
  const parentId = await world.post({ id: "merger", board: "vault", subscribers: ["ada"] });
  const outside = await world.post({ parentId, topic: "Outside?", board: "general" });
  const inside = await world.post({ parentId, topic: "Inside?", board: "vault", subscribers: ["ada"] });
  const grandchild = await world.post({ parentId: outside, topic: "Further?", board: "open" });

  expect(JSON.stringify(await world.ok("bo", "export"))).not.toContain(parentId);
  for (const reader of ["lead", "operator"])
    expect((await world.show(outside, reader)).parentId).toBe(parentId);
  expect((await world.show(inside, "ada")).parentId).toBe(parentId);
  expect((await world.show(grandchild, "bo")).parentId).toBe(outside);
});

it("a follow-up to a private bulletin stays on its board, and its id does not leave with a child", async () => {
  const world = testBoard({ settings: { boards: { vault: { members: ["lead", "ada"] }, open: {} } } });
  const parentId = await world.post({ id: "merger", board: "vault", subscribers: ["ada"] });
  const fromWake = { actor: { kind: "agent", id: "ada" }, causeId: parentId };
  const followUp = { topic: "And then?", subscribers: ["lead"], numberedChild: true };
  for (const id of [
    await world.post(followUp, fromWake),
    await world.post({ ...followUp, parentId }, "operator"),
  ])
    expect(await world.show(id)).toMatchObject({
      board: "vault",
      id: expect.stringContaining("merger-sub-"),
    });
  expect(await world.post({ ...followUp, board: "open" }, fromWake)).toMatch(/^blt-/);
});

it("after an amendment, earlier critiques have their authors' aliases too", async () => {
  const world = testBoard();
  const bulletinId = await world.post({ protocol: "consensus" });
  for (const answer of [world.respond, world.critique])
    for (const name of ["ada", "bo", "cy"])
      await answer(name, bulletinId, "oppose", { response: "Too soon." });
  await world.ok("lead", "update", { bulletinId, action: "amend", body: "Later." });
  const { responses, critiques, standing, record } = await world.show(bulletinId, "bo");
  expect(critiques.map(({ agentId }) => agentId)).toEqual(["bo", "Participant A", "Participant B"]);
  expect(JSON.stringify([responses, critiques, standing, record])).not.toMatch(/"(ada|cy)"/);
});
