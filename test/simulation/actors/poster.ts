import { track, type Tracked } from "../checks/tracked.ts";
import { checkNothingSealed } from "../checks/views.ts";
import { type Act, type Post, post as modelPost } from "../model/acts.ts";
import { isOpen, OPERATOR, type Text } from "../model/state.ts";
import { AGENTS, BOARD, SECOND } from "../scenario.ts";
import { THEMES } from "../themes.ts";
import type { World } from "../world.ts";
import { attempt, commandLine, hearResult, insist, makeAct, WORDINGS, write } from "./calls.ts";

const postKey = ({ by, protocol, text }: Post, roster: string[]) =>
  JSON.stringify([by, protocol, text, [...new Set(roster)].toSorted()]);

async function postOnce(world: World, post: Post, urgent: boolean): Promise<boolean> {
  const process = commandLine(post.by);
  // A call works with the settings as they were when it began.
  const { rules } = world;
  const { by, timeoutMs, text, ...args } = post;
  const timeout = timeoutMs && `${timeoutMs / SECOND}s`;
  const request = {
    ...args,
    ...write(world, text),
    options: text.options,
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
        each.post &&
        isOpen(each.model) &&
        postKey(each.post, each.states[0]!.model.roster) === postKey(post, roster),
    ),
  );
  const repeats = first ? result.duplicate && result.bulletinId === first.id : !result.duplicate;
  world.check(repeats, "model", () => `a post gave "${result.message}", with ${first?.id} open`);
  world.count(`post: ${first ? "repeat" : "done"}`);
  const tracked = first ?? track(world, post, model, rules.maxWakes);
  if (!process.dead) hearResult(world, tracked, result.message);
  checkNothingSealed(world, by, result, since);
  return !process.dead;
}

/** The same question, as it might be taken for another. Now and then an attachment makes it another. */
function disguise({ random }: World, { body, options, attachments }: Text): Text {
  const shuffle = (items: string[]) => random.some(items, items.length);
  return {
    body,
    options: shuffle(options),
    attachments: random.chance(0.05) ? ["Another plan"] : shuffle(attachments),
    wording: random.below(WORDINGS.length),
  };
}

/** Does each in turn, and tries each until it hears back. */
function inTurn(world: World, steps: (() => Promise<boolean>)[]): void {
  world.start(world.random.pick([0, 0, 0, 5, 30, 150]) * SECOND, async () => {
    for (const step of steps) {
      while (!(await step())) await world.sleep(SECOND);
      await world.sleep(world.random.pick([0, 2]) * SECOND);
    }
  });
}

/** A poster that did not get its way tries again, or has another agent or a script do so. */
export function askAgain(world: World, tracked: Tracked): void {
  const { random } = world;
  const { poster, texts, answers, roster } = tracked.model;
  const text = disguise(world, texts.at(-1)!);
  const doing = (act: Act) => () => makeAct(world, commandLine(poster), tracked, act);
  const way = isOpen(tracked.model)
    ? random.pick(["amend back", "amend back", "withdraw", "withdraw", "post"])
    : "post";
  world.count(`asked again: ${way}`);
  if (way === "amend back") {
    const back = { ...text, options: null, attachments: null, act: "amend", by: poster } as const;
    return inTurn(world, [doing({ ...back, body: random.token() }), doing(back)]);
  }
  const anyone = [poster, poster, poster, poster, OPERATOR, OPERATOR, random.pick(AGENTS)];
  // Only an agent's rounds count towards the three.
  const by = world.scenario.holdsOut === 3 ? poster : random.pick(anyone);
  const friends = AGENTS.filter((id) => !answers.some((a) => a.agent === id && a.position !== "align"));
  const subscribers = random.chance(0.2) ? roster : random.some(friends, random.pick([1, 1, 3]));
  const protocol = random.pick(["majority", "majority", "consensus", "review"] as const);
  if (by === OPERATOR) world.count("asked again: by a script");
  const repost = () => postOnce(world, { by, protocol, subscribers, text, timeoutMs: null }, false);
  inTurn(world, way === "withdraw" ? [doing({ act: "withdraw", by: poster }), repost] : [repost]);
}

export function schedulePost(world: World): void {
  const { random } = world;
  const { protocols, rosterSizes } = THEMES[world.scenario.theme];
  const post: Post = {
    by: random.chance(0.15) ? OPERATOR : random.pick(AGENTS),
    protocol: random.pick(protocols),
    subscribers: random.some(AGENTS, random.pick(rosterSizes)),
    text: {
      body: random.token(),
      options: random.chance(0.25) ? ["red", "blue"] : [],
      attachments: world.luckFor("attachments", world.tasks.length).chance(0.35)
        ? ["The plan", "The way back"]
        : [],
      wording: 0,
    },
    timeoutMs: random.chance(0.12) ? random.pick([10, 60, 150, 4000]) * SECOND : null,
  };
  const urgent = random.chance(0.25);
  insist(world, random.pick([0, 0, 5]) * SECOND, () => postOnce(world, post, urgent));
}
