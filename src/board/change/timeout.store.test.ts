import { describe, expect, it } from "vitest";
import { findDeliverable } from "../../store/outbox/claim.ts";
import { writeToPoster } from "../../account/outcome.ts";
import { wakePrompt } from "../../account/wake-prompt.ts";
import { MINUTE, testBoard } from "../../../test/support/board.ts";

describe("a bulletin's own timeout", () => {
  it.each([
    ["6m", "2030-01-07T12:06:00.000Z"],
    ["2h", "2030-01-07T12:30:00.000Z"],
  ])("of %s makes %s the time that agents are given", async (timeout, due) => {
    const world = testBoard({ settings: { consensusPartialThreshold: 0.5 } });
    const id = await world.post({ protocol: "consensus", timeout });
    const detail = await world.show(id, "ada");
    const prompt = wakePrompt({
      detail,
      agentId: "ada",
      related: [],
      amendment: null,
      repeated: false,
      about: null,
    });
    expect(prompt).toContain(`The deadline is ${due}`);
    expect((await world.ok("ada", "list")).content).toContain(`by ${due}`);

    for (const name of ["ada", "bo", "cy"]) await world.respond(name, id, "align");
    for (const name of ["ada", "bo"]) await world.critique(name, id, "align");
    await world.critique("cy", id, "partial");
    expect(writeToPoster(await world.show(id, "lead"), null)).toContain(`yours to move, by ${due}`);
    expect((await world.ok("lead", "list")).content).toContain(`until ${due}`);
  });

  it("shortens the wait for a busy agent to a third of the time that there is", async () => {
    const { board, post, advance } = testBoard();
    await post({ subscribers: "ada", timeout: "6m" });
    const scope = { kinds: ["wake"], recipients: ["ada"], busy: ["ada"] };
    const deliverable = () => board.store.read((tx) => findDeliverable(tx, scope, [], 10));
    advance(2 * MINUTE - 1);
    expect(await deliverable()).toHaveLength(0);
    advance(1);
    expect(await deliverable()).toHaveLength(1);
  });
});
