import { describe, expect, it } from "vitest";
import { MINUTE, testBoard } from "../../../test/support/board.ts";
import { deliberation, POSTER } from "../../../test/support/rules.ts";

describe("a majority at its deadline", () => {
  const FIVE = ["ada", "bo", "cy", "di", "ed"];
  async function twoToOne(agents, { position = "align", later, hostAgents } = {}) {
    const passive = { lead: {}, ada: {}, bo: {}, cy: {} };
    const world = testBoard({ settings: { agents: { ...passive, ...agents } }, hostAgents });
    const id = await world.post({ protocol: "majority", subscribers: FIVE });
    for (const agent of ["ada", "bo"]) await world.respond(agent, id, position);
    await world.respond("cy", id, position === "align" ? "oppose" : "align");
    if (later) world.configure({ agents: { ...passive, ...later } });
    world.advance(30 * MINUTE);
    const { resolution, escalation } = await world.show(id);
    return resolution ?? escalation.reason;
  }

  it("leaves out only those who were never given a way to be woken", async () => {
    expect(await twoToOne({ di: {}, ed: {} })).toBe("majority");
    expect(await twoToOne({ di: {}, ed: {} }, { position: "oppose" })).toBe("rejected");
  });

  it.each([
    ["has a command", { command: ["agent"] }],
    ["has a webhook whose secret is not set", { webhook: "https://agent.example", secret: "${UNSET}" }],
    ["has a mistyped command", { comand: ["agent"] }],
  ])("is decided neither way while a silent voter %s", async (_name, ed) => {
    for (const position of ["align", "oppose"])
      expect(await twoToOne({ di: {}, ed }, { position })).toBe("absent");
  });

  it("counts the host's agents, and a waker that was added or removed since the post", async () => {
    const [passive, woken] = [
      { di: {}, ed: {} },
      { di: {}, ed: { command: ["agent"] } },
    ];
    expect(await twoToOne({ di: {} }, { hostAgents: ["ed"] })).toBe("absent");
    expect(await twoToOne(woken, { later: passive })).toBe("absent");
    expect(await twoToOne(passive, { later: woken })).toBe("absent");
  });

  it("closes if it would stand with every unheard voter against it", () => {
    const story = deliberation("majority", 7).round("align align align oppose - - -");
    story.minutes(30, ["flo", "gus"]);
    expect(story.state).toBe("majority");
  });
});

describe("an abstention in a consensus", () => {
  it.each([
    ["oppose align align", "abstain align align", "opposed"],
    ["partial align align", "abstain align align", "too_many_partials"],
    ["partial align align align", "abstain align align align", "poster"],
    ["oppose align align", "align abstain align", "consensus"],
  ])("withdraws nothing: %s, then %s, ends as %s", (responses, critiques, state) => {
    expect(
      deliberation("consensus", responses.split(" ").length).round(responses).round(critiques).state,
    ).toBe(state);
  });

  it("leaves an objection to an earlier revision standing", () => {
    const story = deliberation("consensus").round("align align align").round("oppose align align");
    story.amend();
    expect(story.round("abstain align align", { revision: 2 }).state).toBe("opposed");
  });

  it("leaves a reservation on the option that it named", () => {
    const story = deliberation("consensus", 4, { options: ["A", "B"] }).round(
      "partial:B align:A align:A align:A",
    );
    expect(story.round("abstain align:A align:A align:A").state).toBe("split");
  });

  it("lets a late objection stop the poster from accepting", () => {
    const story = deliberation("consensus", 5).round("- align align align align");
    story.minutes(30);
    expect(story.round("abstain partial align align align").state).toBe("poster");
    story.answer("ada", "oppose", { round: "discussion" });
    expect(story.state).toBe("opposed");
    expect(story.act({ type: "accept", actor: POSTER })).toBe("not_waiting_on_poster");
  });
});
