import { describe, expect, it } from "vitest";
import { critiqued, deliberation, OPERATOR, POSTER } from "../../../test/support/rules.ts";
import { standingOf } from "../tally.ts";
import { POSITIONS } from "../bulletin.ts";

const lastVote = (story) => story.bulletin.votes.at(-1);
const standing = (story) =>
  standingOf(story.bulletin.votes).map((vote) => `${vote.agentId} ${vote.position}`);

describe("an answer", () => {
  it.each([
    ["not_subscribed", "zed", "align", {}],
    ["not_subscribed", "lead", "align", {}],
    ["not_subscribed", "ada", "align", { actor: { ...OPERATOR, id: "ada" } }],
    ["wrong_round", "ada", "align", { round: "critique" }],
    ["position_required", "ada", undefined, {}],
    ["reservations_required", "ada", "partial", { text: { body: "Hm.", reservations: null } }],
    ["unknown_revision", "ada", "align", { revision: 2 }],
  ])("is refused as %s", (code, id, stance, more) => {
    expect(deliberation("consensus").answer(id, stance, more)).toBe(code);
  });

  it("names a listed option unless it opposes or abstains", () => {
    const story = deliberation("consensus", 3, { options: ["a", "b"] });
    expect([story.answer("ada", "align"), story.answer("ada", "partial:c")]).toEqual([
      "choice_required",
      "unknown_choice",
    ]);
    story.answer("ada", "oppose:a");
    expect(lastVote(story).choice).toBeNull();
  });

  it("may be repeated, even after its round, but not reworded", () => {
    const story = deliberation("consensus", 2).round("align -");
    expect([story.answer("ada", "align"), story.answer("ada", "abstain")]).toEqual([[], "already_answered"]);
    story.answer("bo", "align");
    expect(story.answer("ada", "align", { round: "discussion" })).toEqual([]);
    expect(story.answer("ada", "align", { round: "discussion", body: "More." })).toBe("wrong_round");
  });

  it("is replaced by a more cautious position, and by no other", () => {
    const replacements = POSITIONS.flatMap((first) =>
      POSITIONS.flatMap((second) => {
        const story = deliberation("consensus").round(first);
        return story.answer("ada", second, { body: "Wait." }) === "already_answered"
          ? []
          : `${first} ${second}`;
      }),
    );
    expect(replacements).toEqual([
      "align partial",
      "align oppose",
      "partial oppose",
      "abstain partial",
      "abstain oppose",
    ]);
  });

  it("that replaces another after the round keeps the poster from accepting", () => {
    const consensus = critiqued("partial align align align");
    expect([consensus.answer("bo", "oppose"), consensus.state]).toEqual([
      ["answered", "escalated"],
      "opposed",
    ]);
    const review = deliberation("review").round("partial align align");
    review.answer("bo", "oppose");
    expect(review.act({ type: "accept", actor: POSTER })).toBe("cannot_accept");
  });

  it("takes back its author's critique, though it is sent as a response", () => {
    const story = deliberation("consensus", 2).round("oppose align").round("align -");
    expect(story.answer("ada", "oppose", { round: "discussion" })).toEqual([]);
    story.answer("ada", "oppose", { round: "discussion", body: "Wait, no." });
    story.answer("bo", "align");
    expect(story.state).toBe("opposed");
  });

  it.each([
    ["majority", ["abstain align align"], "abstained"],
    ["majority", ["abstain oppose oppose"], "rejected"],
    ["review", ["abstain align align"], "abstained"],
    ["review", ["abstain partial align"], "abstained"],
    ["consensus", ["align align align", "abstain align align"], "abstained"],
    ["consensus", ["abstain align align", "align align align"], "consensus"],
  ])("from a required agent, in a %s of %j, leaves it %s", (protocol, rounds, state) => {
    const story = deliberation(protocol, 3, { required: ["ada"] });
    for (const stances of rounds) story.round(stances);
    story.act({ type: "accept", actor: POSTER });
    expect(story.state).toBe(state);
  });

  it("is kept as late after the bulletin closed, and stands", () => {
    const story = deliberation("majority").round("align align oppose");
    expect(lastVote(story)).toMatchObject({ agentId: "cy", late: true, sealed: false });
    expect([story.state, standing(story)]).toEqual(["majority", ["cy oppose"]]);
  });

  it("is refused by a closed fyi, which nobody owed", () => {
    const story = deliberation("fyi");
    story.act({ type: "withdraw", actor: OPERATOR });
    expect(story.answer("ada", "align")).toBe("closed");
  });

  it("must name the revision once amended; an older one is late, and sealed while the round is open", () => {
    const story = deliberation("majority", 1);
    story.amend();
    expect(story.answer("ada", "align")).toBe("revision_required");
    story.answer("ada", "align", { revision: 1 });
    expect([lastVote(story), story.state]).toMatchObject([{ late: true, sealed: true }, "discussion"]);
    story.answer("ada", "align", { revision: 2 });
    expect(story.state).toBe("majority");
  });

  it("to an older revision chooses among that revision's options", () => {
    const story = deliberation("majority", 3, { options: ["a", "b"] });
    story.amend("New.", OPERATOR, ["c", "d"]);
    expect(story.answer("ada", "align:a", { revision: 2 })).toBe("unknown_choice");
    expect(story.answer("ada", "align:a", { revision: 1 })).toEqual(["answered"]);
  });

  it("that is late keeps its reservation, though it names no option", () => {
    const story = deliberation("majority", 3, { options: ["a", "b"] });
    story.amend("New.", OPERATOR, ["c", "d"]);
    expect(story.answer("ada", "partial", { revision: 2 })).toBe("choice_required");
    expect(story.answer("ada", "align", { revision: 1 })).toBe("choice_required");
    expect(story.answer("ada", "partial", { revision: 1 })).toEqual(["answered"]);
    expect(lastVote(story)).toMatchObject({ position: "partial", choice: null, late: true });
  });

  it("to the discussion is owed once, however often the critique round is amended", () => {
    const story = deliberation("consensus").round("align align -");
    story.minutes(30);
    story.amend();
    const respond = (id) => story.answer(id, "abstain", { round: "discussion", revision: 2 });
    expect([respond("cy"), respond("ada")]).toEqual([["answered"], "wrong_round"]);
  });
});

describe("a dissent alert", () => {
  it("comes once a round, at the threshold", () => {
    const story = deliberation("consensus", 4).round("oppose - - -");
    expect(story.answer("bo", "oppose")).toEqual(["answered", "dissent_alerted"]);
    expect(story.answer("cy", "oppose")).toEqual(["answered"]);
    story.answer("di", "align");
    story.answer("ada", "oppose");
    expect(story.answer("bo", "oppose")).toEqual(["answered", "dissent_alerted"]);
  });

  it("gives way to an escalation or a closure by the same answer, but not to a new round", () => {
    expect(critiqued("oppose -").answer("bo", "oppose")).toEqual(["answered", "escalated"]);
    expect(deliberation("majority").round("oppose - -").answer("bo", "oppose")).toEqual([
      "answered",
      "closed",
    ]);
    expect(deliberation("advisory", 2).round("oppose -").answer("bo", "oppose")).toContain("dissent_alerted");
  });
});

describe("what stands", () => {
  it("is each agent's latest position other than abstain, objections first", () => {
    const story = deliberation("advisory", 4)
      .round("partial oppose oppose align")
      .round("abstain align abstain partial");
    expect(standing(story)).toEqual(["cy oppose", "ada partial", "di partial"]);
  });

  it("goes by revision and round, not by arrival", () => {
    const story = deliberation("consensus").round("align align -");
    story.minutes(30);
    story.answer("cy", "align");
    story.answer("cy", "oppose", { round: "discussion" });
    expect(standing(story)).toEqual([]);
  });
});
