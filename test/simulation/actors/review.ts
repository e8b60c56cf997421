import type { Tracked } from "../checks/tracked.ts";
import type { Act } from "../model/acts.ts";
import { OPERATOR, revisionOf, type Round } from "../model/state.ts";
import { SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { commandLine, insist, makeAct } from "./calls.ts";

type Move = "amend" | "contest" | "accept" | "withdraw" | "nothing";

const ANY: Move[] = ["amend", "amend", "contest", "contest", "accept", "accept", "withdraw", "nothing"];

/** What a poster may do after each round. Only a stubborn one reaches the limits. */
type Temper = Record<Round, Move[]>;

const FICKLE: Temper = { discussion: ANY, critique: ANY };
const SET_ON_IT: Temper = {
  discussion: ["contest", "contest", "withdraw", "nothing"],
  critique: ["accept", "withdraw"],
};
const STUBBORN: Temper[] = [
  { discussion: ["amend"], critique: ["amend"] },
  { discussion: ["contest"], critique: ["amend"] },
  { discussion: ["contest"], critique: ["contest", "accept"] },
];

function actFor({ random }: World, act: Exclude<Move, "nothing">, by: string, revision: number): Act {
  if (act === "amend") return { act, by, body: random.token(), wording: 0, options: null, attachments: null };
  if (act === "contest") return { act, by, note: random.token(), revision: random.pick([null, revision]) };
  return act === "accept" ? { act, by, revision } : { act, by };
}

/** The poster's turn. It does not check what the rules allow, and may be too late. */
export function answerReview(world: World, tracked: Tracked, seen: { round: Round; revision: number }): void {
  const { poster, policy } = tracked.model;
  const { theme, asksAgain, guard } = world.scenario;
  const temper =
    theme === "longReview"
      ? world.luckFor(tracked.seq).pick(STUBBORN)
      : asksAgain || guard
        ? SET_ON_IT
        : FICKLE;
  const move = world.random.pick(temper[seen.round]);
  world.count(`poster's turn: ${move}`);
  if (move === "nothing") return;
  const act = actFor(world, move, poster, seen.revision);
  const delayMs = world.random.chance(0.05) ? policy.roundMs : world.random.pick([0, 5]) * SECOND;
  insist(world, delayMs, () => makeAct(world, commandLine(poster), tracked, act));
}

/** An operator never runs out of amendments, so it loses interest after this many revisions. */
const PATIENCE = 5;

/** A poster that cannot be told looks for itself, and an operator questions the objectors before ruling. */
export function lookAtReview(world: World, tracked: Tracked): void {
  const m = tracked.model;
  const revision = revisionOf(m);
  if (m.protocol !== "review" || revision > PATIENCE) return;
  if (m.waitingOn === "poster" && !world.canWake(m.poster))
    answerReview(world, tracked, { round: m.round, revision });
  if (m.waitingOn === "operator" && world.scenario.meddling > 0 && world.random.chance(0.6)) {
    const act = actFor(world, "contest", OPERATOR, revision);
    insist(world, 5 * SECOND, () => makeAct(world, commandLine(OPERATOR), tracked, act));
  }
}
