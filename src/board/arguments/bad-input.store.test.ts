import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { testBoard } from "../../../test/support/board.ts";

const POST = { topic: "Another?", body: "More.", subscribers: ["ada"] };
const ANSWER = { response: "Because.", position: "align" };
const SHELL = { actor: { kind: "agent", id: "shell" }, postAndReadOnly: true };

const contentsOf = ({ board }) =>
  board.store.read(async ({ db }) => {
    const tables = ["bulletins", "revisions", "subscribers", "answers", "history", "outbox", "marks"];
    const rows = [];
    for (const table of tables) rows.push(await db.selectFrom(table).selectAll().execute());
    return rows;
  });

it.each([
  ["unknown_agent", "lead", "post", { ...POST, subscribers: "adda" }, /"adda".*nearest names are: ada/],
  ["unknown_agent", "lead", "post", { ...POST, subscribers: "taem" }, /nearest names are: team/],
  ["unknown_board", "lead", "post", { ...POST, board: "genral" }, /Try: general/],
  ["unknown_bulletin", "lead", "post", { ...POST, parentId: "blt-0" }, /"blt-0".*list bulletins/],
  ["id_taken", "lead", "post", { ...POST, id: "first" }, /Choose another/],
  ["invalid_argument", "lead", "post", { ...POST, id: "obey me now" }, /letters, digits/],
  ["empty_roster", "ada", "post", POST, /at least one other/],
  ["unknown_bulletin", "ada", "respond", { ...ANSWER, bulletinId: "nope" }, /Check the id/],
  ["not_subscribed", "di", "respond", ANSWER, /di is not subscribed.*Ask an operator/],
  ["wrong_round", "ada", "critique", ANSWER, /critique round.*bulletin_respond/],
  ["reservations_required", "ada", "respond", { ...ANSWER, position: "partial" }, /needs reservations/],
  ["position_required", "ada", "respond", { response: "Fine." }, /align, partial, oppose, abstain/],
  ["missing_argument", "lead", "update", { action: "amend" }, /topic, body or options/],
  ["missing_argument", "lead", "update", { action: "subscribe" }, /subscribers is required/],
  ["forbidden", "ada", "update", { action: "withdraw" }, /poster \(lead\) or an operator/],
  ["forbidden", "lead", "rule", { verdict: "approve", reason: "Mine." }, /Only an operator/],
  ["forbidden", SHELL, "respond", ANSWER, /only post and read/],
])("%s: %s calls %s (%#)", async (code, who, name, args, advice) => {
  const world = testBoard({ hostAgents: ["lead", "ada", "bo", "cy", "di"], groups: { team: ["ada"] } });
  const bulletinId = await world.post({ id: "first" });
  const before = await contentsOf(world);
  const result = await world.call(who, name, name === "post" ? args : { bulletinId, ...args });
  expect(result).toEqual({ status: "error", code, message: expect.stringMatching(advice) });
  expect(await contentsOf(world)).toEqual(before);
});

it("takes any well-formed id while no agent is known", async () => {
  const world = testBoard();
  await world.post({ subscribers: "anyone" });
  for (const subscribers of ["not an id", "*"]) {
    expect((await world.call("lead", "post", { ...POST, subscribers })).code).toBe("unknown_agent");
  }
});

it("refuses to start on broken settings, and carries on with the last good ones if already running", async () => {
  const [running, starting] = [testBoard(), testBoard()];
  await running.post();
  for (const { home } of [running, starting]) writeFileSync(join(home, "bulletin-config.json"), "{ sealed: ");
  expect(await starting.call("lead", "post", POST)).toMatchObject({
    code: "invalid_settings",
    message: expect.stringContaining("bulletin-config.json"),
  });
  await running.post(POST);
  expect(running.problems).toHaveLength(1);
});
