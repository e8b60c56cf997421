import { describe, expect, it } from "vitest";
import { agent, critiqued, deliberation, OPERATOR, POSTER, postOf } from "../../../test/support/rules.ts";
import { approvalOf, rosterOf } from "../bulletin.ts";
import { decidePost } from "./post.ts";

const subscribe = (actor, ...agentIds) => ({ type: "subscribe", actor, agentIds });
const unsubscribe = (...agentIds) => ({ type: "unsubscribe", actor: OPERATOR, agentIds });
const rule = (more) => ({
  type: "rule",
  actor: OPERATOR,
  verdict: "approve",
  reason: "Go.",
  withConditions: false,
  ...more,
});
const fulfill = (actor, conditionId = "c1") => ({ type: "fulfill", actor, conditionId, note: "Done." });
const RETRY = { type: "retry", actor: OPERATOR };
const ACCEPT = { type: "accept", actor: POSTER };

describe("posting", () => {
  it("adds the required agents and drops the poster", () => {
    const story = deliberation("advisory", 0, {
      subscribers: ["lead", "bo", "bo"],
      required: ["ada", "lead"],
    });
    expect(rosterOf(story.bulletin)).toEqual(["ada", "bo"]);
  });

  it.each([
    ["empty_roster", { subscribers: ["lead"] }],
    ["limit_exceeded", { subscribers: Array.from({ length: 1001 }, (_, n) => `a${n}`) }],
    ["invalid_options", { options: ["only"] }],
    ["invalid_options", { options: ["Same", "same"] }],
    ["invalid_options", { options: [..."abcdefghijk"] }],
    ["too_deep", { depth: 4 }],
    ["invalid_argument", { roundTimeoutMs: 1000 }],
    ["invalid_argument", { roundTimeoutMs: 8 * 86_400_000 }],
  ])("is refused as %s", (code, more) => {
    expect(decidePost(postOf("advisory", 3, more), 0).refusal.code).toBe(code);
  });

  it("holds an operator to no bound on depth or time", () => {
    expect(decidePost(postOf("advisory", 3, { poster: OPERATOR, depth: 9, roundTimeoutMs: 1 }), 0).ok).toBe(
      true,
    );
  });
});

describe("subscribing", () => {
  it("is for the poster and subscribers only where it cannot swing a vote, and keeps the deadline", () => {
    expect(deliberation("advisory").act(subscribe(agent("ada"), "zed"))).toEqual(["subscribed"]);
    expect(deliberation("fyi").act(subscribe(POSTER, "zed"))).toEqual(["subscribed"]);
    expect(deliberation("advisory").act(subscribe(agent("zed"), "zed"))).toBe("forbidden");
    expect(deliberation("majority").act(subscribe(POSTER, "zed"))).toBe("forbidden");
  });

  it("is only for an operator once escalated, and reopens the round", () => {
    const story = deliberation("advisory");
    story.minutes(30);
    expect(story.act(subscribe(POSTER, "zed"))).toBe("forbidden");
    expect(story.act(subscribe(OPERATOR, "ada", "lead"))).toEqual([]);
    expect(story.act(subscribe(OPERATOR, "zed"))).toEqual(["subscribed", "round_reopened"]);
    expect(story.bulletin).toMatchObject({
      waitingOn: "subscribers",
      escalation: null,
      deadlineMs: 60 * 60_000,
    });
  });

  it("seals the round again, and a newcomer owes only that round", () => {
    const story = critiqued("align oppose");
    story.act(subscribe(OPERATOR, "zed"));
    expect(story.bulletin.votes.map(({ sealed }) => sealed)).toEqual([false, false, true, true]);
    expect(story.answer("zed", "align", { round: "discussion" })).toBe("wrong_round");
  });
});

describe("unsubscribing", () => {
  it("runs the ordinary rule on the smaller roster", () => {
    const story = critiqued("align align oppose");
    expect(story.act(unsubscribe("cy"))).toEqual(["unsubscribed", "closed"]);
    expect(story.act(unsubscribe("cy"))).toEqual([]);
  });

  it.each([
    ["opposed", () => critiqued("align align oppose")],
    ["poster", () => critiqued("align partial align align align")],
    ["absent", () => critiqued("align - -"), 30],
    ["reservations_unanswered", () => critiqued("align partial align align align"), 30],
  ])("leaves %s and its clock alone when the result is the same", (state, start, minutes = 0) => {
    const story = start();
    story.minutes(minutes);
    const { deadlineMs } = story.bulletin;
    story.minutes(1);
    expect(story.act(unsubscribe("ada"))).toEqual(["unsubscribed"]);
    expect([story.state, story.bulletin.deadlineMs]).toEqual([state, deadlineMs]);
  });

  it("is refused for an agent, a stranger and the last subscriber", () => {
    const story = deliberation("advisory", 1);
    const attempts = [{ ...unsubscribe("ada"), actor: POSTER }, unsubscribe("zed"), unsubscribe("ada")];
    expect(attempts.map(story.act)).toEqual(["forbidden", "not_subscribed", "empty_roster"]);
  });
});

describe("retrying", () => {
  it("counts the round's late answers", () => {
    const story = deliberation("majority").round("align oppose -");
    story.minutes(30);
    story.answer("cy", "align");
    expect(story.state).toBe("split");
    expect(story.act(RETRY)).toEqual(["round_reopened", "closed"]);
  });

  it("needs someone to be silent", () => {
    expect(critiqued("align oppose").act(RETRY)).toBe("nothing_to_retry");
  });
});

describe("amending", () => {
  it("ends an escalation and starts the round afresh, neither unsealing nor resealing", () => {
    const story = critiqued("align oppose");
    story.amend();
    story.answer("ada", "align", { revision: 2 });
    story.amend();
    expect(story.bulletin.votes.slice(2).map(({ sealed }) => sealed)).toEqual([false, false, true]);
    expect(story.round("align -", { revision: 3 }).state).toBe("critique");
    expect(story.round("- align", { revision: 3 }).state).toBe("consensus");
  });

  it("is bounded for an agent, and the same text is no amendment", () => {
    const story = deliberation("advisory");
    expect([story.amend("The plan."), story.amend("x", agent("ada"))]).toEqual([[], "forbidden"]);
    story.amend("By a human.", OPERATOR);
    expect([story.amend(), story.amend(), story.amend(), story.amend()].at(-1)).toBe("too_many_amendments");
    expect([story.bulletin.revisions.length, story.amend("More.", OPERATOR)]).toEqual([5, ["amended"]]);
  });
});

describe("closing by hand", () => {
  it("accepting makes conditions, which hold approval back until fulfilled", () => {
    const story = critiqued("partial align align align");
    expect([story.act({ ...ACCEPT, actor: agent("ada") }), story.act(ACCEPT), story.act(ACCEPT)]).toEqual([
      "forbidden",
      ["closed"],
      [],
    ]);
    expect([story.state, approvalOf(story.bulletin)]).toEqual(["conditional", false]);
    expect([story.act(fulfill(agent("bo"))), story.act(fulfill(POSTER, "c2"))]).toEqual([
      "forbidden",
      "unknown_condition",
    ]);
    expect([story.act(fulfill(agent("ada"))), story.act(fulfill(POSTER))]).toEqual([
      ["condition_fulfilled"],
      [],
    ]);
    expect(approvalOf(story.bulletin)).toBe(true);
  });

  it("approving one option takes no reservation about another", () => {
    const story = deliberation("review", 2, { options: ["a", "b"] }).round("partial:a partial:b");
    story.act({
      type: "rule",
      actor: OPERATOR,
      verdict: "approve",
      reason: "Go.",
      choice: "b",
      withConditions: true,
    });
    expect(story.bulletin.conditions).toMatchObject([{ source: { agentId: "bo" } }]);
  });

  it("accepting is only for a wait on the poster", () => {
    expect(critiqued("partial align").act(ACCEPT)).toBe("not_waiting_on_poster");
  });

  it("an acceptance or a ruling must name the current revision", () => {
    const story = critiqued("oppose align align align");
    story.amend();
    story.round("partial align align align", { revision: 2 });
    for (const command of [ACCEPT, rule()]) {
      expect([story.act(command), story.act({ ...command, revision: 1 })]).toEqual([
        "revision_required",
        "revision_outdated",
      ]);
    }
    story.act({ type: "withdraw", actor: POSTER });
    expect([story.act(ACCEPT), story.act(rule({ revision: 1 }))]).toEqual(["closed", "closed"]);
  });

  it("a ruling is an operator's, names the option, and never changes", () => {
    const story = deliberation("consensus", 2, { options: ["a", "b"] }).round("partial:b oppose");
    expect([story.act(rule({ actor: POSTER })), story.act(rule())]).toEqual(["forbidden", "choice_required"]);
    const approval = rule({ choice: "b", withConditions: true });
    expect([story.act(approval), story.act(approval), story.act(rule({ choice: "a" }))]).toEqual([
      ["closed"],
      [],
      "closed",
    ]);
    expect(story.bulletin).toMatchObject({
      closure: { resolution: "manual", choice: "b" },
      conditions: [{ source: { agentId: "ada" } }],
    });
  });

  it("approved is null while open and for advice, and false for the rest", () => {
    const withdrawn = deliberation("majority");
    withdrawn.act({ type: "withdraw", actor: POSTER });
    const stories = [
      deliberation("majority"),
      deliberation("advisory", 1).round("align").round("align"),
      withdrawn,
    ];
    expect(stories.map(({ bulletin }) => approvalOf(bulletin))).toEqual([null, null, false]);
  });
});
