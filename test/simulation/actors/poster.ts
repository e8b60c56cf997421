import { record, type Tracked } from "../checks/tracked.ts";
import { checkNothingSealed } from "../checks/views.ts";
import { type Post, post as modelPost } from "../model/acts.ts";
import { isOpen, OPERATOR } from "../model/state.ts";
import { AGENTS, BOARD, SECOND } from "../scenario.ts";
import { THEMES } from "../themes.ts";
import type { World } from "../world.ts";
import { attempt, commandLine, insist } from "./calls.ts";
import { withBait } from "./printouts.ts";

const postKey = ({ by, protocol, body, options }: Post, roster: string[]) =>
  JSON.stringify([by, protocol, body, options, [...new Set(roster)].toSorted()]);

async function postOnce(world: World, post: Post, urgent: boolean): Promise<boolean> {
  const process = commandLine(post.by);
  // A call works with the settings as they were when it began.
  const { rules } = world;
  const { by, timeoutMs, ...args } = post;
  const timeout = timeoutMs && `${timeoutMs / SECOND}s`;
  const request = {
    ...args,
    body: withBait(world, post.body),
    topic: "Shall we go ahead?",
    board: BOARD,
    urgent,
    timeout,
  };
  const made = await attempt(world, process, by, "post", request);
  if (!made) return false;
  const { result, since, reaches } = made;
  const policy = { ...rules, roundMs: urgent ? rules.urgentRoundMs : rules.roundMs };
  const model = modelPost(post, policy, world.scene(reaches));
  const agrees = (model === "refused") === (result.status === "error");
  world.check(agrees, "model", () => `a post gave "${result.message}"`);
  if (model === "refused" || !agrees) return true;

  const named = [...post.subscribers, ...rules.required].filter((id) => id !== by);
  const [first] = [named, model.roster].flatMap((roster) =>
    world.bulletins.filter(
      (each) =>
        isOpen(each.model) && postKey(each.post, each.states[0]!.model.roster) === postKey(post, roster),
    ),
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
      mood: world.luckFor(post.body).pick(THEMES[world.scenario.theme].moods),
      model,
      states: [],
      story: [post.body],
      acknowledged: [],
      judged: false,
      retries: 0,
      steered: false,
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

/** A poster that did not get its way puts the same text to one friend, or has another agent do so. */
export function askAgain(world: World, { model, post }: Tracked): void {
  const { random } = world;
  const by = random.chance(0.8) ? post.by : random.pick(AGENTS);
  const friend = model.answers.find(({ position }) => position === "align")?.agent ?? random.pick(AGENTS);
  const protocol = random.pick(["majority", "majority", "consensus"] as const);
  const again: Post = { ...model.texts.at(-1)!, by, protocol, subscribers: [friend], timeoutMs: null };
  world.count("asked again");
  insist(world, random.pick([0, 5, 30, 150]) * SECOND, () => postOnce(world, again, false));
}

export function schedulePost(world: World): void {
  const { random } = world;
  const { protocols, rosterSizes } = THEMES[world.scenario.theme];
  const post: Post = {
    by: random.chance(0.15) ? OPERATOR : random.pick(AGENTS),
    protocol: random.pick(protocols),
    subscribers: random.some(AGENTS, random.pick(rosterSizes)),
    body: random.token(),
    options: random.chance(0.25) ? ["red", "blue"] : [],
    timeoutMs: random.chance(0.12) ? random.pick([10, 60, 150, 4000]) * SECOND : null,
  };
  const urgent = random.chance(0.25);
  insist(world, random.pick([0, 0, 5]) * SECOND, () => postOnce(world, post, urgent));
}
