import { describe, expect, it } from "vitest";
import { DAY, MINUTE, testBoard } from "../../../test/support/board.ts";

const COMMAND = { command: ["true"] };

describe("an act's result", () => {
  it("says that nothing changed, why, and that the note was not kept", async () => {
    const t = testBoard();
    const [open, ruled] = [await t.post(), await t.post({ topic: "Other" })];
    await t.ok("operator", "rule", {
      bulletinId: ruled,
      verdict: "approve",
      reason: "Go.",
      conditions: ["Test"],
    });
    const update = (bulletinId, action, more) => t.ok("operator", "update", { bulletinId, action, ...more });
    const unchanged = (why) => ({ changed: false, done: `Nothing changed: ${why}` });

    expect(await update(open, "amend", { body: "The plan.", note: "Why" })).toMatchObject(
      unchanged("the text is the same as revision 1. Your note was not kept."),
    );
    const amendment = { body: "Better.", note: "Why" };
    await update(open, "amend", amendment);
    expect(await update(open, "amend", amendment)).toMatchObject(
      unchanged("that amendment is already saved, with its note, as revision 2."),
    );
    expect((await update(open, "subscribe", { subscribers: ["ada"] })).changed).toBe(false);
    for (const [id, action, more, why] of [
      [open, "withdraw", {}, "it was already withdrawn by an operator."],
      [ruled, "fulfill", { conditionId: "c1" }, "that condition was already fulfilled."],
    ]) {
      expect((await update(id, action, { ...more, note: "First" })).changed).toBe(true);
      expect(await update(id, action, { ...more, note: "First" })).toMatchObject(unchanged(why));
      expect(await update(id, action, { ...more, note: "Second" })).toMatchObject(
        unchanged(`${why} Your note was not kept.`),
      );
    }
  });

  it("names those whom a retry, a subscription or a resend will not wake", async () => {
    const t = testBoard({ settings: { agents: { ada: COMMAND, bo: {}, cy: {} } } });
    const bulletinId = await t.post({ subscribers: ["ada", "bo"] });
    const retried = await t.ok("operator", "retry", { bulletinId });
    expect(retried.warning).toMatch(/^Nothing will wake ada until a gateway.* Nothing can wake bo;/);
    expect(retried.message).toContain(retried.warning);
    const subscribed = await t.ok("lead", "update", { bulletinId, action: "subscribe", subscribers: ["cy"] });
    expect(subscribed.warning).toMatch(/^Nothing can wake cy;/);

    await t.board.store.write(({ db }) =>
      db.updateTable("outbox").set({ state: "dead" }).where("recipient", "=", "ada").execute(),
    );
    await t.ok("operator", "pause");
    expect((await t.ok("operator", "resend", { all: true })).message).toMatch(
      /^Queued 1 dead letter again. Nothing will wake ada while wakes are paused/,
    );
    expect((await t.ok("operator", "resend", { all: true })).message).toMatch(/^Nothing changed/);
    expect(await t.ok("lead", "update", { bulletinId, action: "withdraw" })).not.toHaveProperty("warning");
  });
});

describe("the overview", () => {
  it("puts an urgent escalation before older ones, and lists as many as asked", async () => {
    const t = testBoard();
    const older = [];
    for (let number = 0; number < 11; number += 1)
      older.push(await t.post({ topic: `"urgent":true ${number}` }));
    const urgent = await t.post({ urgent: true });
    t.advance(31 * MINUTE);
    const listed = async (args) => (await t.ok("operator", "overview", args)).waiting.map(({ id }) => id);
    expect(await listed()).toEqual([urgent, ...older.slice(0, 9)]);
    expect(await listed({ limit: 50 })).toEqual([urgent, ...older]);
  });

  it("lists a late objection to what passed, until an operator follows up or for a week", async () => {
    const t = testBoard();
    const ids = [];
    for (const [topic, position] of Object.entries({ A: "align", B: "align", C: "oppose" })) {
      const id = await t.post({ topic, protocol: "majority" });
      for (const agent of ["ada", "bo"]) await t.respond(agent, id, position);
      t.advance(MINUTE);
      await t.respond("cy", id, "oppose");
      ids.push(id);
    }
    const listed = async () => (await t.ok("operator", "overview")).opposedLate;
    const excerpts = [{ agentId: "cy", text: "cy says oppose" }];
    expect(await listed()).toMatchObject([
      { id: ids[1], excerpts },
      { id: ids[0], excerpts },
    ]);
    await t.post({ parentId: ids[1] });
    expect(await listed()).toHaveLength(2);
    await t.ok("operator", "post", {
      topic: "And now?",
      body: "cy objects.",
      subscribers: ["ada"],
      parentId: ids[1],
    });
    expect(await listed()).toMatchObject([{ id: ids[0] }]);
    t.advance(7 * DAY);
    expect(await listed()).toEqual([]);
  });

  it("lists the conditions that are still open", async () => {
    const t = testBoard();
    const bulletinId = await t.post();
    await t.ok("operator", "rule", {
      bulletinId,
      verdict: "approve",
      reason: "Go.",
      conditions: ["One", "Two"],
    });
    await t.ok("operator", "update", { bulletinId, action: "fulfill", conditionId: "c1", note: "Done." });
    expect(await t.ok("operator", "overview")).toMatchObject({
      conditionalCount: 1,
      conditional: [{ id: bulletinId, conditions: [{ id: "c2", text: "Two" }] }],
    });
  });
});
