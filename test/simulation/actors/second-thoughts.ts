import type { Tracked } from "../checks/tracked.ts";
import type { Act } from "../model/acts.ts";
import { cautionOf, isOpen, isRevocable, OPERATOR, revisionOf } from "../model/state.ts";
import { SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { commandLine, insist, makeAct } from "./calls.ts";

export const ruling = (verdict: "approve" | "reject", revision: number): Act & { act: "rule" } => ({
  act: "rule",
  by: OPERATOR,
  verdict,
  withConditions: false,
  conditions: [],
  choice: null,
  revision,
});

/** "Wait, no": an agent that has answered says something more cautious, in time or not. */
function growCautious({ random }: World, { model }: Tracked): Act | null {
  const given = random.pick(model.answers.slice(-2).filter((a) => cautionOf(a.position) < 2));
  if (!given) return null;
  const { agent: by, round, revision } = given;
  const choice = given.choice ?? model.texts[revision - 1]!.options[0] ?? null;
  const answer = { act: "answer", by, round, revision, body: random.token() } as const;
  return given.position === "partial" || random.chance(0.5)
    ? { ...answer, position: "oppose", choice: null, reservations: null }
    : { ...answer, position: "partial", choice, reservations: random.token() };
}

function drawSecondThought(world: World, tracked: Tracked): Act | null {
  const { random } = world;
  const m = tracked.model;
  if (isRevocable(m) && random.chance(0.2)) return ruling("reject", revisionOf(m));
  return random.chance(m.waitingOn === "subscribers" ? 0.1 : 0.25) ? growCautious(world, tracked) : null;
}

/** Agents think better of a yes, and operators take an approval back. */
export function thinkAgain(world: World, tracked: Tracked): void {
  const act = world.scenario.wavers ? drawSecondThought(world, tracked) : null;
  if (!act) return;
  insist(world, world.random.pick([0, 0, 5]) * SECOND, () =>
    makeAct(world, commandLine(act.by), tracked, act),
  );
}

/** A poster mostly claims that a condition is met, and claims it again when the raiser disagrees. */
export function claimConditions(world: World, tracked: Tracked): void {
  const m = tracked.model;
  const isNew = !isOpen(m) && isOpen(tracked.states.at(-2)?.model ?? m);
  if (!isNew || (m.claim && m.resolution !== "rejected")) return;
  const parent = m.claim ? world.bulletins[m.claim.parent - 1]! : tracked;
  for (const { raisedBy } of m.claim ? [m.claim] : m.conditions) {
    const act: Act = { act: "fulfill", by: m.poster, raisedBy };
    if (world.random.chance(m.claim ? 0.9 : 0.5))
      insist(world, world.random.pick([0, 5, 60]) * SECOND, () =>
        makeAct(world, commandLine(act.by), parent, act),
      );
  }
}
