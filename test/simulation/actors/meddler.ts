import { statesSince, type Tracked } from "../checks/tracked.ts";
import { checkNothingSealed, checkView } from "../checks/views.ts";
import type { Act } from "../model/acts.ts";
import {
  isOpen,
  isOverdue,
  maySee,
  type Model,
  OPERATOR,
  optionsOf,
  owing,
  revisionOf,
  silent,
} from "../model/state.ts";
import { AGENTS, OUTSIDER, type Scenario, SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { drawAnswer } from "./agents.ts";
import { attempt, commandLine, insist, makeAct } from "./calls.ts";
import { ruling } from "./second-thoughts.ts";

const ACTS = ["answer", "subscribe", "unsubscribe", "retry", "amend", "accept", "withdraw", "rule"] as const;

/** Mostly what someone would do in this state, and sometimes anything at all. */
function likelyActs(m: Model): readonly Act["act"][] {
  if (!isOpen(m)) return m.conditions.length > 0 ? ["fulfill"] : ["answer"];
  if (m.protocol === "review") return ["contest", "contest", "contest", "answer", ...ACTS];
  if (m.waitingOn === "poster") return ["accept", "accept", "accept", "amend", "unsubscribe", "subscribe"];
  if (m.waitingOn === "operator")
    return ["retry", "retry", "unsubscribe", "subscribe", "amend", "rule", "answer"];
  return ["subscribe", "unsubscribe", "amend", "answer", "answer", "retry"];
}

function drawAct(world: World, tracked: Tracked): Act {
  const { random } = world;
  const m = tracked.model;
  const act = random.pick(random.chance(0.8) ? likelyActs(m) : ACTS);
  const usually = (...who: string[]) => random.pick(random.chance(0.9) ? who : [...AGENTS, OUTSIDER]);
  const seen = random.chance(0.85) ? revisionOf(m) : 1 + random.below(revisionOf(m) + 1);
  const revision = random.chance(seen === 1 ? 0.5 : 0.1) ? null : seen;
  switch (act) {
    case "answer": {
      const round = random.chance(0.7) ? m.round : random.pick(["discussion", "critique"] as const);
      return drawAnswer(world, tracked, usually(...silent(m), ...silent(m), ...m.roster), round, seen);
    }
    case "subscribe":
      return {
        act,
        by: usually(OPERATOR, OPERATOR, m.poster, m.roster[0]!),
        agents: random.some(AGENTS, 1 + random.below(2)),
      };
    case "unsubscribe":
      return { act, by: usually(OPERATOR), agents: [random.pick([...silent(m), ...m.roster])] };
    case "amend": {
      const options = random.chance(0.15) ? random.some(["red", "blue", "green"], 2) : null;
      const earlier = random.pick(random.pick(world.bulletins.filter(({ post }) => post)).model.texts).body;
      const body = world.scenario.asksAgain && random.chance(0.6) ? earlier : random.token();
      const attachments = world.luckFor("attachments", world.step).chance(0.15) ? ["A new plan"] : null;
      return { act, by: usually(m.poster, m.poster, OPERATOR), body, wording: 0, options, attachments };
    }
    case "contest":
      return { act, by: usually(OPERATOR, OPERATOR, OPERATOR, m.poster), note: random.token(), revision };
    case "accept":
      return { act, by: usually(m.poster, m.poster, OPERATOR), revision };
    case "withdraw":
      return { act, by: usually(m.poster, OPERATOR) };
    case "retry":
      return { act, by: usually(OPERATOR) };
    case "fulfill": {
      const { raisedBy } = random.pick(m.conditions);
      return { act, by: usually(m.poster, raisedBy, OPERATOR), raisedBy };
    }
    case "rule": {
      const approves = random.chance(0.7);
      const choice = approves && random.chance(0.9) ? (optionsOf(m)[0] ?? null) : null;
      const withConditions = approves && random.chance(0.6);
      const luck = world.luckFor("condition", world.step);
      const conditions = luck.chance(approves ? 0.4 : 0.1) ? [luck.token()] : [];
      return {
        act,
        by: usually(OPERATOR),
        verdict: approves ? "approve" : "reject",
        withConditions,
        conditions,
        choice,
        revision,
      };
    }
  }
}

/** Decides on an act now and makes it later, by when the bulletin may have moved on. */
export function meddle(world: World, tracked: Tracked): void {
  const { random } = world;
  const act = drawAct(world, tracked);
  const untilDeadlineMs = Math.max(0, (tracked.model.deadline ?? 0) - world.nowMs);
  const delayMs = random.pick([0, 0, 0, SECOND, 5 * SECOND, 15 * SECOND, untilDeadlineMs]);
  insist(world, delayMs, () => makeAct(world, commandLine(act.by), tracked, act));
}

/** An agent tries each way of reading, including a search for the very word of another's answer. */
export async function pry(world: World, tracked: Tracked): Promise<void> {
  const { random } = world;
  const reader = random.pick([...AGENTS, OUTSIDER]);
  const question = tracked.model.texts[0]!.body;
  const sought = tracked.model.answers.at(-1)?.body ?? question;
  const args = random.pick([
    { bulletinId: tracked.id },
    { search: sought },
    { search: sought },
    { status: "all" },
    {},
  ]);
  const startedMs = world.nowMs;
  const { skewMs } = world;
  const made = await attempt(world, commandLine(reader), reader, "list", args);
  if (!made) return;
  const { result, since } = made;
  const overdue = isOverdue(tracked.model, startedMs);
  world.check(!overdue || skewMs !== world.skewMs, "model", () => `a read left ${tracked.id} overdue`);

  const found = result.bulletins ?? [];
  world.check(
    reader !== OUTSIDER || found.length === 0,
    "sealed",
    () => `${reader} found a private bulletin`,
  );
  checkNothingSealed(world, reader, "search" in args ? found : result, since);
  if ("bulletinId" in args && found[0]) checkView(world, tracked, reader, found[0], since);
  if ("search" in args && sought !== question && found.length > 0) {
    const free = statesSince(tracked, since).some((m) =>
      m.answers.some((a) => a.body === sought && maySee(a, reader)),
    );
    world.check(free, "sealed", () => `${reader} found ${tracked.id} by the sealed word ${sought}`);
  }
}

function expectedAct(m: Model, { asksAgain, guard, verdict, setsConditions }: Scenario): Act | null {
  const revision = revisionOf(m);
  if (m.waitingOn === "poster" && m.protocol !== "review") return { act: "accept", by: m.poster, revision };
  if (m.waitingOn !== "operator" || !(asksAgain || guard) || !verdict) return null;
  if (verdict === "reject") return ruling(verdict, revision);
  const conditions = setsConditions && !m.claim ? ["Tell me first."] : [];
  return {
    ...ruling(verdict, revision),
    conditions,
    choice: optionsOf(m).at(-1) ?? null,
    withConditions: !m.claim,
  };
}

/** Posters mostly accept, and operators rule on what will be asked again. Meddling alone seldom gets there. */
export function actAsExpected(world: World, tracked: Tracked): void {
  const act = expectedAct(tracked.model, world.scenario);
  if (!act || !world.random.chance(0.7)) return;
  insist(world, world.random.pick([0, 5]) * SECOND, () => makeAct(world, commandLine(act.by), tracked, act));
}

/** An agent that nothing can wake sometimes looks for itself. */
export function lookUnwoken(world: World, tracked: Tracked): void {
  const m = tracked.model;
  for (const agent of owing(m).filter((each) => !world.canWake(each) && world.random.chance(0.15))) {
    const answer = drawAnswer(world, tracked, agent, m.round, revisionOf(m));
    insist(world, 0, () => makeAct(world, commandLine(agent), tracked, answer));
  }
}

/** An operator holds all wakes for a while. */
export async function pauseAWhile(world: World): Promise<void> {
  for (const name of ["pause", "resume"] as const) {
    while (!(await attempt(world, commandLine(OPERATOR), OPERATOR, name, {}))) await world.sleep(SECOND);
    world.paused = name === "pause";
    await world.sleep(world.random.pick([5, 90]) * SECOND);
  }
}
