import { describe, expect, it } from "vitest";
import { critiqued, deliberation } from "../../../test/support/rules.ts";

const OPTIONS = { options: ["a", "b"] };

describe("when answers arrive", () => {
  it.each(["advisory", "consensus"])("%s opens the critique round once all have answered", (protocol) => {
    const story = deliberation(protocol).round("align align -");
    expect(story.state).toBe("discussion");
    expect(story.answer("cy", "align")).toEqual(["answered", "critique_opened"]);
  });

  it("an advisory closes as advised whatever its critiques say, and picks no option", () => {
    const story = deliberation("advisory", 2, OPTIONS).round("oppose oppose").round("align:a align:a");
    expect(story.bulletin.closure).toMatchObject({ resolution: "advised", choice: null });
  });

  it.each([
    ["align - -", "discussion"],
    ["align align -", "majority"],
    ["align align - -", "discussion"],
    ["oppose oppose -", "rejected"],
    ["align abstain abstain", "majority"],
    ["align partial partial", "split"],
    ["align oppose", "split"],
    ["abstain abstain", "abstained"],
    ["align align abstain -", "majority"],
  ])("a majority of %s is %s", (stances, state) => {
    expect(deliberation("majority", stances.split(" ").length).round(stances).state).toBe(state);
  });

  it("a majority needs its aligns on one option", () => {
    expect(deliberation("majority", 3, OPTIONS).round("align:a align:b partial:a").state).toBe("split");
    const won = deliberation("majority", 3, OPTIONS).round("align:a align:B align:b");
    expect(won.bulletin.closure).toMatchObject({ resolution: "majority", choice: "b" });
  });

  it("a required agent's silence holds back a majority, but not a rejection", () => {
    const story = deliberation("majority", 3, { required: ["cy"] }).round("align align -");
    expect(story.state).toBe("discussion");
    expect(story.answer("cy", "oppose")).toEqual(["answered", "closed"]);
    expect(story.state).toBe("majority");
    expect(deliberation("majority", 3, { required: ["cy"] }).round("oppose oppose -").state).toBe("rejected");
  });

  it.each([
    ["align align align", "consensus"],
    ["align align -", "critique"],
    ["oppose align -", "critique"],
    ["oppose abstain abstain", "opposed"],
    ["partial abstain abstain", "abstained"],
    ["align abstain", "consensus"],
    ["partial align align", "too_many_partials"],
    ["partial align align align", "poster"],
    ["partial align align abstain", "too_many_partials"],
    ["partial partial partial align align align align align align align", "too_many_partials"],
  ])("a consensus with the critiques %s is %s", (stances, state) => {
    expect(critiqued(stances).state).toBe(state);
  });

  it.each([
    ["align:a align:a", "consensus"],
    ["align:a partial:b", "split"],
    ["align:a align:b abstain abstain abstain", "abstained"],
  ])("a consensus among options with %s is %s", (stances, state) => {
    expect(critiqued(stances, OPTIONS).state).toBe(state);
  });

  it("a threshold of zero still needs one partial", () => {
    expect(critiqued("align align", { policy: { consensusPartialThreshold: 0 } }).state).toBe("consensus");
  });

  it("an fyi takes answers without a position, and never closes by itself", () => {
    const story = deliberation("fyi", 1);
    expect(story.answer("ada", undefined)).toEqual(["answered"]);
    expect(story.minutes(1_000_000)).toEqual([]);
  });
});

describe("at the deadline", () => {
  it.each([
    ["advisory", "align align -", "critique"],
    ["advisory", "align - -", "absent"],
    ["consensus", "align abstain abstain -", "absent"],
    ["consensus", "align align abstain -", "critique"],
    ["majority", "align align oppose - -", "majority"],
    ["majority", "oppose oppose align - -", "rejected"],
    ["majority", "align oppose -", "split"],
    ["majority", "align align - -", "absent"],
  ])("%s with the responses %s is %s", (protocol, stances, state) => {
    const story = deliberation(protocol, stances.split(" ").length).round(stances);
    expect(story.minutes(29)).toEqual([]);
    story.minutes(1);
    expect(story.state).toBe(state);
  });

  it("a majority with a silent required agent is absent", () => {
    const story = deliberation("majority", 3, { required: ["cy"] }).round("align align -");
    story.minutes(30);
    expect(story.state).toBe("absent");
  });

  it("silent critics close an advisory and escalate a consensus", () => {
    const advisory = deliberation("advisory", 2).round("align align");
    const consensus = critiqued("align align -");
    advisory.minutes(30);
    consensus.minutes(30);
    expect([advisory.state, consensus.state]).toEqual(["advised", "absent"]);
  });

  it("answers count while it is absent, under the ordinary rule", () => {
    const story = deliberation("majority", 5).round("align align - - -");
    story.minutes(30);
    expect(story.answer("cy", "oppose")).toEqual(["answered"]);
    expect(story.state).toBe("absent");
    story.answer("di", "align");
    expect(story.state).toBe("majority");
  });

  it("unanswered reservations escalate, and an escalation goes stale", () => {
    const story = critiqued("partial align align align");
    story.minutes(30);
    expect(story.state).toBe("reservations_unanswered");
    expect(story.minutes(7 * 24 * 60 - 1)).toEqual([]);
    story.minutes(1);
    expect(story.state).toBe("stale");
  });

  it("a deadline that a late sweep starts runs from the sweep", () => {
    const story = deliberation("consensus").round("align align -");
    expect(story.minutes(10_000)).toEqual(["critique_opened"]);
    expect(story.bulletin.deadlineMs).toBe(10_030 * 60_000);
  });

  it("applies the round's deadline and the bulletin's own timeout oldest first", () => {
    const after = (timeoutMinutes) => {
      const story = deliberation("majority", 5, { timeoutMs: timeoutMinutes * 60_000 }).round(
        "align align oppose - -",
      );
      story.minutes(100);
      return story.state;
    };
    expect([after(20), after(40)]).toEqual(["stale", "majority"]);
  });

  it("an fyi with a timeout goes stale, and an urgent round lasts five minutes", () => {
    expect(deliberation("fyi", 1, { timeoutMs: 60_000 }).minutes(1)).toEqual(["closed"]);
    expect(deliberation("advisory", 1, { urgent: true }).minutes(5)).toEqual(["escalated"]);
  });
});
