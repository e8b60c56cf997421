import { expect, it } from "vitest";
import { DAY, testBoard } from "../../test/support/board.ts";
import { deployer } from "../../test/support/evidence.ts";

const WHY = "Finance still reads those orders.";
const guard = (word, subscribers, more) => ({ tools: ["exec"], match: [word], subscribers, ...more });
const settings = {
  maxPostsPerHour: 100,
  boards: { vault: { members: ["dev", "db"] } },
  guards: {
    first: guard("first", ["db"]),
    second: guard("second", ["db", "ops"]),
    secret: guard("secret", ["db"], { board: "vault" }),
  },
};

function night() {
  const t = testBoard({ settings, hostAgents: ["dev", "db", "ops", "sec"] });
  const dev = deployer(t);
  const hold = (command, more) => dev.hold({ args: { command }, ...more });
  return {
    ...t,
    hold,
    async settle(command, position = "oppose") {
      const id = await hold(command);
      await dev.answer(id, { db: position }, { response: WHY });
      return id;
    },
    /** What each reviewer of a new call is told was refused. */
    async shown(more) {
      await dev.wakes();
      await hold("second way", more);
      const { db, ops } = await dev.wakes();
      const [own, other] = [db, ops].map(({ prompt }) => prompt.split("Refused lately")[1] ?? "");
      return { db: own, ops: other };
    },
  };
}

it("shows each reviewer the refused call, and only its own reviewers the reasons", async () => {
  const t = night();
  await t.settle("first way");
  const { db, ops } = await t.shown();
  expect([db, ops]).toEqual(Array(2).fill(expect.stringContaining("first way")));
  expect([db.includes(WHY), ops.includes(WHY)]).toEqual([true, false]);
});

it.each([
  ["the same folder", { talk: undefined }, true],
  ["the same conversation", { cwd: "/elsewhere" }, true],
  ["neither", { cwd: "/elsewhere", talk: undefined }, false],
])("goes by the place: %s", async (_, more, isShown) => {
  const t = night();
  await t.settle("first way");
  expect((await t.shown(more)).db.includes("first way")).toBe(isShown);
});

it("keeps the reasons from a call of another agent's", async () => {
  const t = night();
  await t.settle("first way");
  const { db } = await t.shown({ agentId: "sec" });
  expect([db.includes("first way"), db.includes(WHY)]).toEqual([true, false]);
});

it("leaves out what is old, approved, sealed or on a private board", async () => {
  const t = night();
  await t.settle("first of old");
  t.advance(DAY + 1);
  await t.settle("first and sound", "align");
  await t.settle("secret way");
  await t.respond("db", await t.hold("second and sealed"), "oppose");
  const { db, ops } = await t.shown();
  expect(db).not.toMatch(/first|secret/);
  expect(ops).toBe("");
});

it("shows the latest five, with an operator's reason", async () => {
  const t = night();
  for (const n of [1, 2, 3, 4, 5]) await t.settle(`first ${n}`);
  const bulletinId = await t.hold("first 6");
  await t.ok("operator", "rule", { bulletinId, verdict: "reject", reason: "Never." });
  const { ops } = await t.shown();
  expect(ops.match(/(?<=first )\d/g)).toEqual(["6", "5", "4", "3", "2"]);
  expect(ops).toContain("Never.");
});
