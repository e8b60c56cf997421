import { record, type Tracked } from "../checks/tracked.ts";
import { checkNothingSealed } from "../checks/views.ts";
import { type Post, post as modelPost } from "../model/acts.ts";
import { isOpen, OPERATOR, type Position } from "../model/state.ts";
import { AGENTS, BOARD, SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { attempt, commandLine, insist } from "./calls.ts";

/** Even odds would almost never reach a consensus, or reservations that a poster could accept. */
const MOODS: Position[][] = [
  ["align"],
  ["align", "align", "align", "align", "oppose"],
  ["align", "align", "partial"],
  ["align", "align", "align", "partial"],
  ["align", "align", "partial", "abstain"],
  ["align", "align", "oppose"],
  ["oppose", "oppose", "align"],
  ["abstain", "abstain", "align"],
  ["align", "partial", "oppose", "abstain"],
];

async function postOnce(world: World, post: Post, urgent: boolean): Promise<boolean> {
  const process = commandLine(post.by);
  // A call works with the settings as they were when it began.
  const { rules } = world;
  const { by, timeoutMs, ...args } = post;
  const timeout = timeoutMs && `${timeoutMs / SECOND}s`;
  const request = { ...args, topic: "Shall we go ahead?", board: BOARD, urgent, timeout };
  const made = await attempt(world, process, by, "post", request);
  if (!made) return false;
  const { result, since } = made;
  const model = modelPost(
    post,
    { ...rules, roundMs: urgent ? rules.urgentRoundMs : rules.roundMs },
    world.nowMs,
  );
  const agrees = (model === "refused") === (result.status === "error");
  world.check(agrees, "model", () => `a post gave "${result.message}"`);
  if (model === "refused" || !agrees) return true;

  const rosterKey = (roster: string[]) => roster.toSorted().join();
  const first = world.bulletins.find(
    (each) =>
      each.post === post &&
      isOpen(each.model) &&
      rosterKey(each.states[0]!.model.roster) === rosterKey(model.roster),
  );
  const repeats = first ? result.duplicate && result.bulletinId === first.id : !result.duplicate;
  world.check(repeats, "model", () => `a post gave "${result.message}", with ${first?.id} open`);
  world.count(`post: ${first ? "repeat" : "done"}`);
  if (!first) {
    const tracked: Tracked = {
      id: result.bulletinId,
      seq: world.bulletins.length + 1,
      post,
      maxWakes: rules.maxWakes,
      mood: world.random.pick(MOODS),
      model,
      states: [],
      story: [post.body],
      acknowledged: [],
      retries: 0,
      wakes: [],
      told: [],
      alerts: new Map(),
    };
    world.bulletins.push(tracked);
    record(world, tracked, model);
  }
  checkNothingSealed(world, by, result, since);
  return !process.dead;
}

export function schedulePost(world: World): void {
  const { random } = world;
  const post: Post = {
    by: random.chance(0.15) ? OPERATOR : random.pick(AGENTS),
    protocol: random.pick(["advisory", "consensus", "consensus", "consensus", "majority", "majority", "fyi"]),
    subscribers: random.some(AGENTS, random.pick([1, 2, 2, 3, 3, 3, 4, 5])),
    body: random.token(),
    options: random.chance(0.25) ? ["red", "blue"] : [],
    timeoutMs: random.chance(0.12) ? random.pick([10, 60, 150, 4000]) * SECOND : null,
  };
  const urgent = random.chance(0.25);
  insist(world, random.pick([0, 0, 5]) * SECOND, () => postOnce(world, post, urgent));
}
