import { expect, it } from "vitest";
import { agent, deliberation, OPERATOR, POSTER } from "../../test/support/rules.ts";
import { decide } from "./decide.ts";
import { PERMISSIONS, whoMay } from "./permissions.ts";
import { findWait, situationOf } from "./situation.ts";

const MINUTE = 60_000;
const heldCall = {
  key: "k",
  guards: ["g"],
  tool: "exec",
  cwd: null,
  validForMs: 60 * MINUTE,
  usedAtMs: null,
};

function outOfAmendments() {
  const story = deliberation("review", 2);
  for (let made = 0; made < 3; made += 1) story.amend();
  return story;
}

const ARGUMENTS = {
  amend: { options: [], text: { topic: "Ship it?", body: "Another plan.", note: null } },
  contest: { note: "Look again.", body: "The plan." },
  rule: { verdict: "reject", reason: "No.", withConditions: false },
  subscribe: { agentIds: ["jo"] },
  unsubscribe: { agentIds: ["ada"] },
};

it.each([
  ["a notice", () => deliberation("fyi", 1), "amend withdraw subscribe"],
  ["a first round", () => deliberation("review", 2), "amend withdraw"],
  ["an objection", () => deliberation("review", 2).round("align oppose"), "amend contest withdraw"],
  ["a reservation", () => deliberation("review", 2).round("align partial"), "accept amend contest withdraw"],
  ["a held call", () => deliberation("review", 2, { heldCall }).round("align partial"), "contest withdraw"],
  ["a review with no amendment left", outOfAmendments, "withdraw"],
  ["an escalation", () => deliberation("majority", 2).round("align oppose"), "amend withdraw"],
  ["a closed bulletin", () => deliberation("review", 2).round("align align"), ""],
])("offers on %s just what decide allows", (_name, begin, postersActs) => {
  const { bulletin } = begin();
  const acts = Object.keys(PERMISSIONS);
  const revision = bulletin.revisions.length;
  const allows = (type, actor) => decide(bulletin, { type, actor, revision, ...ARGUMENTS[type] }, 0).ok;
  const offered = acts.map((act) => whoMay(situationOf(bulletin), act));

  expect(acts.filter((_act, at) => offered[at] === "poster").join(" ")).toBe(postersActs);
  expect(offered).toEqual(
    acts.map((act) => (allows(act, POSTER) ? "poster" : allows(act, OPERATOR) ? "operator" : null)),
  );
  expect(acts.filter((act) => allows(act, agent("stranger")))).toEqual([]);
});

it.each([
  ["an agent's review", {}, 30, "unresolved"],
  ["a person's review", { poster: OPERATOR }, 7 * 24 * 60, "stale"],
  ["a held call", { heldCall }, 60, "stale"],
  ["a review with a timeout of its own", { timeoutMs: 9 * MINUTE }, 9, "stale"],
])("foretells how the wait on the poster of %s ends", (_name, more, minutes, ending) => {
  const story = deliberation("review", 2, more).round("align oppose");
  const { on, untilMs, otherwise } = findWait(situationOf(story.bulletin));
  expect([on, untilMs, otherwise.reason ?? otherwise.resolution]).toEqual([
    "poster",
    minutes * MINUTE,
    ending,
  ]);

  expect(story.minutes(minutes - 1)).toEqual([]);
  story.minutes(1);
  expect(story.state).toBe(ending);
});
