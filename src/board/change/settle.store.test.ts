import { expect, it } from "vitest";
import { MINUTE, testBoard } from "../../../test/support/board.ts";
import { settleOverdue } from "./settle.ts";

const damage = ({ board }, ids, state) =>
  board.store.write(({ db }) => db.updateTable("bulletins").set({ state }).where("id", "in", ids).execute());

it.each(['{"topic": secret', "{}", "null"])(
  "names once a bulletin whose stored state is %s, and settles the others",
  async (state) => {
    const world = testBoard();
    await world.post({ id: "broken" });
    await world.post({ id: "sound", topic: "Another?" });
    await damage(world, ["broken"], state);
    world.advance(30 * MINUTE);
    expect((await world.show("sound")).escalation.reason).toBe("absent");
    await world.ok("operator", "rule", { bulletinId: "sound", verdict: "reject", reason: "No." });
    expect(world.problems).toEqual([expect.stringMatching(/bulletin broken is damaged.*Restore a backup/)]);
    expect(await world.call("operator", "list", { bulletinId: "broken" })).toMatchObject({
      code: "database_corrupt",
      message: world.problems[0],
    });
    expect(world.problems[0]).not.toContain("secret");
  },
);

it("reaches a sound bulletin behind more damaged ones than a batch holds", async () => {
  const world = testBoard();
  const ids = Array.from({ length: 21 }, (_, at) => `broken-${at}`);
  for (const id of ids) await world.post({ id, topic: id });
  world.advance(MINUTE);
  await world.post({ id: "sound" });
  await damage(world, ids, "{");
  world.advance(30 * MINUTE);
  expect((await world.show("sound")).waitingOn).toBe("operator");
  expect(world.problems).toHaveLength(21);
});

it("does not take a failed write for damage", async () => {
  const { board, post, advance, problems } = testBoard();
  await post();
  advance(30 * MINUTE);
  const store = { ...board.store, write: () => Promise.reject(new Error("The disk is full.")) };
  await expect(settleOverdue({ ...board, store })).rejects.toThrow("The disk is full.");
  expect(problems).toEqual([]);
});
