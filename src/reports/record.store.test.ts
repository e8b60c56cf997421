import { describe, expect, it } from "vitest";
import { recordWakeEnd, recordWakeStart } from "../store/wakes.ts";
import { MINUTE, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

const on = (model, id) => ({ actor: { kind: "agent", id }, model });
const say = (response) => ({ response });

const wake = (t, agentId, round, end) =>
  t.board.store.write(async (tx) => {
    const id = await recordWakeStart(tx, 1, { agentId, round, revision: 1 });
    await recordWakeEnd(tx, id, { failure: null, model: null, tokens: null, ...end });
  });

describe("the decision record", () => {
  it("sets the sealed tally beside the final one, with who moved and what it cost", async () => {
    const t = testBoard();
    const id = await t.post({ protocol: "consensus" });
    await t.respond(on("big", "ada"), id, "align", say("Yes"));
    await t.respond(on("big", "bo"), id, "align", say("Yes"));
    await t.respond(on("big", "cy"), id, "oppose", say("No"));
    t.advance(5 * MINUTE);
    await t.critique(on("big", "ada"), id, "align", say("Yes"));
    await t.critique(on("big", "bo"), id, "align", say("Yes"));
    await t.critique("cy", id, "align");
    await wake(t, "cy", "critique", { model: "big", tokens: 1200 });
    // A later wake that names no model takes none away.
    await wake(t, "cy", "critique", { tokens: 0 });
    await wake(t, "bo", "critique", { failure: "timed out", model: "other", tokens: 34 });

    expect((await t.show(id, "lead")).record).toMatchObject({
      firstTally: { round: "discussion", align: 2, oppose: 1 },
      finalTally: { round: "critique", align: 3, oppose: 0 },
      changedPosition: [{ agentId: "cy", from: { position: "oppose" }, to: { position: "align" } }],
      durationMs: 5 * MINUTE,
      wakes: 3,
      tokens: 1234,
      models: [{ model: "big", agents: ["ada", "bo", "cy"] }],
    });
    const { stdout } = await cli(t.home, ["show", id]);
    expect(stdout).toContain("All 3 voters ran on one model, big, so they may share its blind spots.");
    expect(stdout).toContain(
      [
        "  Sealed tally: 2 align, 1 oppose",
        "  Final tally: 3 align",
        "  Changed position: cy, oppose → align",
        "  Time taken: 5m",
        "  Spent: 3 wakes, 1,234 tokens, cost unknown",
        "  Models: big (ada, bo, cy)",
      ].join("\n"),
    );
  });

  it.each([["small"], [undefined]])("claims no single model when one voter's is %s", async (model) => {
    const t = testBoard();
    const id = await t.post({ protocol: "majority" });
    await t.respond(on("big", "ada"), id, "align", say("Yes"));
    await t.respond(on(model, "bo"), id, "align", say("Yes"));
    expect((await t.show(id)).record).toMatchObject({ modelNote: null, tokens: null });
  });

  it("keeps each revision, and follows a change of choice across them", async () => {
    const t = testBoard();
    const bulletinId = await t.post({ protocol: "majority", options: ["A", "B"] });
    await t.respond("ada", bulletinId, "align", { choice: "A" });
    await t.ok("lead", "update", {
      bulletinId,
      action: "amend",
      body: "A better plan.",
      note: "B is free now.",
    });
    await t.respond("ada", bulletinId, "align", { choice: "B", revision: 2 });
    expect((await t.show(bulletinId)).record).toMatchObject({
      revisions: [{ body: "The plan." }, { body: "A better plan.", by: "lead", note: "B is free now." }],
      firstTally: { revision: 1, choices: [{ option: "A", count: 1 }, { count: 0 }] },
      changedPosition: [{ from: { choice: "A" }, to: { choice: "B" } }],
    });
    expect((await cli(t.home, ["show", bulletinId])).stdout).toMatch(
      /Revisions[^]*B is free now[^]*The plan\./,
    );
  });

  it.each([true, false])("tells an agent nothing sealed or aliased (sealed: %s)", async (sealed) => {
    const t = testBoard({ settings: { sealed } });
    const id = await t.post();
    await t.respond(on("tell-tale", "ada"), id, "oppose", say("No"));
    expect((await t.show(id, "bo")).record.firstTally?.oppose).toBe(sealed ? undefined : 1);

    await t.respond("bo", id, "align");
    await t.respond("cy", id, "align");
    await t.critique("ada", id, "align");
    const seen = await t.show(id, "bo");
    expect(seen.record).toMatchObject({ firstTally: { oppose: 1 }, changedPosition: [] });
    expect(seen.record.finalTally === null).toBe(sealed);
    expect(JSON.stringify(seen)).not.toContain("tell-tale");
    expect((await t.show(id)).record.changedPosition).toHaveLength(1);
  });
});

it("keeps a condition in sight until it is fulfilled", async () => {
  const t = testBoard();
  const bulletinId = await t.post();
  await t.respond("ada", bulletinId, "partial", { reservations: "Back it up first." });
  await t.ok("operator", "rule", { bulletinId, verdict: "approve", reason: "Go.", withConditions: true });
  const sightings = async () =>
    [(await t.ok("lead", "list")).content, (await cli(t.home, ["list", "--conditions"])).stdout].map((text) =>
      text.includes("Back it up first."),
    );
  expect(await sightings()).toEqual([true, true]);
  await t.ok("ada", "update", { bulletinId, action: "fulfill", conditionId: "c1", note: "Done." });
  expect(await sightings()).toEqual([false, false]);
});
