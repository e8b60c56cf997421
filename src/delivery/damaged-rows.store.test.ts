import { expect, it } from "vitest";
import { DAY, testBoard } from "../../test/support/board.ts";
import { enqueue } from "../store/outbox/enqueue.ts";
import { listDeliveries } from "../store/outbox/inspect.ts";

/** Three notices in one lane, of which the first is damaged. */
async function damageFirst(damage) {
  const world = testBoard();
  const { store } = world.board;
  const notice = (target) => ({
    kind: "notify",
    payload: { target },
    key: target,
    lane: "one",
    bulletinSeq: null,
  });
  await store.write(async (tx) => {
    await enqueue(tx, [notice("a"), notice("b"), { ...notice("c"), lane: "other" }]);
    await tx.db.updateTable("outbox").set(damage).where("key", "=", "a").execute();
  });
  const sent = [];
  const worker = world.worker([
    {
      name: "test",
      concurrency: 5,
      scope: () => ({ kinds: ["notify"], recipients: null }),
      deliver: async ({ payload }) => (sent.push(payload.target), { type: "done" }),
    },
  ]);
  await worker.drain();
  return { ...world, worker, sent, dead: () => store.read((tx) => listDeliveries(tx, "dead", 10)) };
}

it.each([
  ["payload", '{"target":'],
  ["payload", "null"],
  ["payload", ""],
  ["progress", '{"sent":'],
])("a row whose %s is %j becomes a dead letter, and the rest are sent", async (column, text) => {
  const { sent, dead, worker } = await damageFirst({ [column]: text });
  expect(sent.toSorted()).toEqual(["b", "c"]);
  expect(await dead()).toMatchObject([{ error: expect.stringContaining(`${column} is damaged`) }]);
  expect(worker.warnings).toEqual([expect.stringMatching(/^Dead letter/)]);
});

it("a row with damaged progress starts afresh when it is resent", async () => {
  const { sent, dead, worker, ok, advance } = await damageFirst({ progress: "{" });
  await ok("operator", "resend", { all: true });
  advance(DAY);
  await worker.drain();
  expect(sent).toContain("a");
  expect(await dead()).toEqual([]);
});
