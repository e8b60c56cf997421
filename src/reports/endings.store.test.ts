import { expect, it } from "vitest";
import { testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";

it("counts the bulletins that ended with no human, and those that an objection changed", async () => {
  const world = testBoard();
  const ask = async (topic, position, subscribers = ["ada"]) => {
    const id = await world.post({ protocol: "review", topic, subscribers });
    await world.respond("ada", id, position);
    return id;
  };
  const act = (who, bulletinId, action, more) => world.ok(who, "update", { bulletinId, action, ...more });

  await ask("Sound", "align");
  const mended = await ask("Mended", "oppose");
  await act("lead", mended, "amend", { body: "Better." });
  await world.respond("ada", mended, "align", { revision: 2 });

  // The second contest makes a revision, which changes nothing.
  const argued = await ask("Argued", "oppose");
  await act("operator", argued, "contest", { note: "Why?" });
  await world.critique("ada", argued, "partial");
  await act("operator", argued, "contest", { note: "And now?" });
  await world.critique("ada", argued, "align", { revision: 2 });

  const sealed = await ask("Sealed", "oppose", ["ada", "bo"]);
  await act("lead", sealed, "amend", { body: "Reworded." });

  await act("lead", await world.post({ topic: "Unanswered" }), "withdraw");

  const { total } = await world.ok("bo", "stats");
  expect(total).toMatchObject({
    closed: 4,
    endedWithNoHuman: 2,
    noHumanRate: expect.closeTo(2 / 3, 2),
    changedByObjection: 1,
  });
  expect((await cli(world.home, ["stats"])).stdout).toContain(
    "Ended with no human: 67% (2/3). Changed by an objection: 1.",
  );
});

it("counts an escalation as having needed a human before anyone rules, and words the ruling as one", async () => {
  const world = testBoard();
  const ask = (topic) => world.post({ protocol: "consensus", topic, subscribers: ["ada"] });
  async function settle(topic, position) {
    const id = await ask(topic);
    await world.respond("ada", id, position);
    await world.critique("ada", id, position);
    return id;
  }
  await settle("Sound", "align");
  await ask("Unanswered");
  const rulings = [
    [await settle("First", "oppose"), { verdict: "reject" }, "Closed by a ruling: rejected"],
    [await settle("Second", "oppose"), { verdict: "approve" }, "Closed by a ruling: approved"],
    [
      await settle("Third", "oppose"),
      { verdict: "approve", conditions: ["Test it."] },
      "Closed by a ruling: approved with conditions",
    ],
  ];
  const figures = { endedWithNoHuman: 1, neededHuman: 3, noHumanRate: 0.25 };
  expect((await world.ok("bo", "stats")).total).toMatchObject({ closed: 1, ...figures });
  expect((await cli(world.home, ["stats"])).stdout).toContain("Ended with no human: 25% (1/4).");

  for (const [bulletinId, ruling, text] of rulings) {
    await world.ok("operator", "rule", { bulletinId, reason: "So be it.", ...ruling });
    const { changes } = await world.ok("operator", "timeline", { bulletinId });
    expect(changes.at(-1).events.at(-1).text).toBe(text);
  }
  expect((await world.ok("bo", "stats")).total).toMatchObject({ closed: 4, ...figures });
});
