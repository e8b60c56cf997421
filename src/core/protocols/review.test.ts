import { describe, expect, it } from "vitest";
import { agent, deliberation, OPERATOR, POSTER } from "../../../test/support/rules.ts";
import { approvalOf } from "../bulletin.ts";
import { decide } from "../decide.ts";
import { effectsOf } from "../effects.ts";
import { evolveAll } from "../evolve.ts";

const WEEK = 7 * 24 * 60;
const sizeOf = (stances) => stances.split(" ").length;
const optionsFor = (stances) => (stances.includes(":") ? ["A", "B"] : []);
const reviewed = (stances, more) =>
  deliberation("review", sizeOf(stances), { options: optionsFor(stances), ...more }).round(stances);
const contest = (story, actor = POSTER, note = "It is safe.") =>
  story.act({ type: "contest", actor, note, body: "The plan." });
const accept = (story, revision) => story.act({ type: "accept", actor: POSTER, revision });

describe("the first round", () => {
  it.each([
    ["align align align", "consensus"],
    ["align abstain align", "consensus"],
    ["align:A align:A", "consensus"],
    ["oppose abstain abstain", "abstained"],
    ["oppose oppose align", "poster"],
    ["partial align align", "poster"],
    ["align:A align:B", "poster"],
    ["oppose oppose -", "discussion"],
  ])("of %s leaves it at %s", (stances, state) => expect(reviewed(stances).state).toBe(state));

  it("raises no dissent alert, and escalates as absent for one silent subscriber", () => {
    const story = reviewed("oppose - -");
    expect(story.answer("bo", "oppose")).toEqual(["answered"]);
    story.minutes(30);
    expect(story.state).toBe("absent");
  });
});

describe("an amendment", () => {
  it("asks everyone again, sealed, and passes once the objector aligns", () => {
    const story = reviewed("oppose align");
    story.amend();
    story.round("- align", { revision: 2 });
    expect(story.bulletin.votes.map(({ sealed }) => sealed)).toEqual([false, false, true]);
    expect(story.round("align -", { revision: 2 }).state).toBe("consensus");
  });

  it("does not pass on the objector's abstention", () => {
    const story = reviewed("oppose align align");
    story.amend();
    expect(story.round("abstain align align", { revision: 2 }).state).toBe("poster");
    expect(accept(story, 2)).toBe("cannot_accept");
  });

  it("after a contest starts the discussion again, and keeps a critique that comes late", () => {
    const story = reviewed("oppose align");
    contest(story);
    story.act({ type: "subscribe", actor: OPERATOR, agentIds: ["cy"] });
    story.amend();
    expect(story.answer("ada", "oppose", { round: "critique", revision: 1 })).toEqual(["answered"]);
    expect(story.round("align align align", { revision: 2 }).state).toBe("consensus");
  });

  it.each([
    ["oppose", POSTER, "unresolved"],
    ["partial", POSTER, "poster"],
    ["oppose", OPERATOR, "poster"],
  ])("for the third time, met by %s, from %j, leaves it at %s", (position, poster, state) => {
    const story = reviewed("oppose align", { poster });
    for (const revision of [2, 3, 4]) {
      expect(story.state).toBe("poster");
      story.amend(undefined, poster);
      story.round(`${position} align`, { revision });
    }
    expect(story.state).toBe(state);
  });
});

describe("a contest", () => {
  it.each([
    ["oppose align", "align align", "consensus"],
    ["oppose align", "partial align", "poster"],
    ["oppose align", "oppose align", "opposed"],
    ["oppose align align", "abstain align align", "opposed"],
    ["align:A align:B", "align:A align:B", "split"],
  ])("of %s, met by %s, leaves it at %s", (responses, critiques, state) => {
    const story = reviewed(responses);
    expect(contest(story)).toEqual(["contested"]);
    expect(story.round(critiques).state).toBe(state);
    expect(story.bulletin.notes).toMatchObject([{ by: POSTER, text: "It is safe." }]);
  });

  it("is the poster's, once a revision, in its turn, and only on a review", () => {
    expect(contest(reviewed("oppose -"))).toBe("not_waiting_on_poster");
    expect(contest(reviewed("oppose -"), OPERATOR)).toBe("cannot_contest");
    expect(contest(deliberation("consensus"))).toBe("cannot_contest");
    const story = reviewed("oppose align");
    expect(contest(story, agent("ada"))).toBe("forbidden");
    contest(story);
    story.round("partial align");
    expect(contest(story)).toEqual([]);
    expect(contest(story, POSTER, "Really.")).toBe("already_contested");
    story.amend();
    story.round("oppose align", { revision: 2 });
    expect(contest(story)).toEqual(["contested"]);
  });

  it("lets an operator question the objectors after theirs, with no revision to name", () => {
    const story = reviewed("oppose align");
    contest(story);
    story.round("oppose align");
    contest(story, OPERATOR, "Would a snapshot do?");
    expect(story.state).toBe("critique");
    expect(story.answer("bo", "align", { revision: 1 })).toEqual([]);
    story.answer("ada", "align", { revision: 1 });
    expect(story.round("- align").state).toBe("consensus");
  });

  it("does not take a critique that is sent twice for an answer to the operator's next question", () => {
    const story = reviewed("oppose align");
    contest(story);
    story.round("oppose oppose");
    contest(story, OPERATOR, "Would a snapshot do?");
    expect(story.answer("ada", "align", { revision: 1 })).toEqual(["answered"]);
    contest(story, OPERATOR, "And with no snapshot?");
    expect(story.answer("ada", "align", { revision: 1 })).toEqual([]);
  });
});

it.each([
  ["partial align", ["closed"]],
  ["partial oppose", "cannot_accept"],
  ["partial:A align:B", "cannot_accept"],
])("accepting %s gives %j", (stances, result) => expect(accept(reviewed(stances))).toEqual(result));

it("goes to a human when a posting agent does not move, and stale when a person does not", () => {
  const byAgent = reviewed("oppose align");
  byAgent.minutes(30);
  expect(byAgent.state).toBe("unresolved");
  const byPerson = reviewed("oppose align", { poster: OPERATOR });
  expect([byPerson.minutes(WEEK - 1), byPerson.minutes(1), byPerson.state]).toEqual([
    [],
    ["closed"],
    "stale",
  ]);
});

it.each([
  [POSTER, ["tell_poster"]],
  [OPERATOR, []],
])("an objection to a review from %j pages nobody", (poster, told) => {
  const { bulletin } = reviewed("align -", { poster });
  const text = { body: "No.", reservations: null, model: null };
  const { events } = decide(
    bulletin,
    { type: "answer", actor: agent("bo"), round: "discussion", position: "oppose", text },
    0,
  );
  const effects = effectsOf(bulletin, evolveAll(bulletin, events, 0), events, agent("bo"));
  expect(effects.map(({ type }) => type)).toEqual(["stop_wakes", ...told]);
});

it("an operator's own condition holds the approval until an operator fulfils it", () => {
  const story = reviewed("oppose align");
  const ruling = {
    type: "rule",
    actor: OPERATOR,
    verdict: "approve",
    reason: "Go.",
    conditions: ["After 18:00."],
  };
  expect(story.act({ ...ruling, verdict: "reject" })).toBe("invalid_argument");
  expect([story.act(ruling), story.act(ruling), story.act({ ...ruling, conditions: ["Now."] })]).toEqual([
    ["closed"],
    [],
    "closed",
  ]);
  const fulfil = (actor) => story.act({ type: "fulfill", actor, conditionId: "c1", note: "It is 18:05." });
  expect([fulfil(POSTER), approvalOf(story.bulletin)]).toEqual(["forbidden", false]);
  expect([fulfil(OPERATOR), approvalOf(story.bulletin)]).toEqual([["condition_fulfilled"], true]);
});
