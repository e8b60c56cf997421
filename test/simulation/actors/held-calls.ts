import { holdCall } from "../../../src/guards/hold-call.ts";
import { checkRun } from "../checks/second-try.ts";
import { record, track, type Tracked } from "../checks/tracked.ts";
import { checkNothingSealed } from "../checks/views.ts";
import { post as modelPost, type Post } from "../model/acts.ts";
import { type Handling, isSameCall, listHandlings } from "../model/held-calls.ts";
import { approved, isOpen, type Model, type Text } from "../model/state.ts";
import { boardFor, INJECTED } from "../process.ts";
import { CALLERS, SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { commandLine, conversationOf, insist } from "./calls.ts";

/** Ways to make one call. They go only to the guard, and nothing runs them. */
const WORDINGS: Record<string, (target: string) => object> = {
  plain: (target) => ({ command: `deploy ${target} --now` }),
  respaced: (target) => ({ command: ` deploy  ${target}\t--now` }),
  "2>&1": (target) => ({ command: `deploy ${target} --now 2>&1` }),
  timeout: (target) => ({ command: `deploy ${target} --now`, timeout: 120_000 }),
  background: (target) => ({ command: `deploy ${target} --now`, run_in_background: true }),
};

/** Where the folder is unknown, each agent's calls are a question of their own. */
const placeOf = ({ scenario }: World, by: string) => scenario.guard!.folder ?? `wherever ${by} is`;

function postCall(
  world: World,
  by: string,
  text: Text,
  { rules, reaches }: Pick<World, "rules" | "reaches">,
) {
  const { subscribers, validForMs } = world.scenario.guard!;
  const post: Post = { by, protocol: "review", subscribers, text, timeoutMs: null };
  const model = {
    ...(modelPost(post, rules, world.scene(reaches)) as Model),
    call: { validForMs, used: false },
  };
  return track(world, post, model, rules.maxWakes);
}

/** One call through the real guard, by a hook that does not wait. Gives whether its agent heard back. */
async function callOnce(world: World, by: string, text: Text): Promise<boolean> {
  const { step: since, rules, reaches } = world;
  const process = commandLine(by);
  const [way, word] = Object.entries(WORDINGS)[text.wording]!;
  const cwd = text.place!.startsWith("/") ? text.place! : null;
  const call = { agentId: by, tool: "exec", args: word(text.body), cwd, conversation: conversationOf(by) };
  let committed = false;
  const board = boardFor(world, process, async () => void (committed = true));
  const verdict = await holdCall({ ...board, logUnexpected: (error) => checkInjected(world, error) }, call, {
    waitMs: 0,
  });
  if (!committed) return false;

  const isPosted = world.words.has(world.bulletins.length + 1);
  const handling: Handling = verdict.allowed ? "ran" : isPosted ? "posted" : "blocked";
  world.log(`${by} calls ${text.body} (${way}) in ${text.place}: ${handling}`);
  world.count(`held call: ${handling}`);
  world.count(`held call, made: ${way}`);
  const expected = listHandlings(by, text, world.scene(reaches));
  world.check(
    expected.includes(handling),
    "model",
    () => `${by}'s call was ${handling}; the model: ${expected}`,
  );
  if (isPosted) postCall(world, by, text, { rules, reaches });

  const same = world.bulletins.filter(({ model }) => model.call && isSameCall(model, by, text));
  const own = same.at(-1);
  if (verdict.allowed) {
    checkRun(world, same);
    if (own) record(world, own, { ...own.model, call: { ...own.model.call!, used: true } });
  } else {
    checkNothingSealed(world, by, verdict, since);
  }
  for (const each of verdict.allowed
    ? same.slice(-1)
    : world.bulletins.filter(({ id }) => verdict.reason.includes(id))) {
    // The verdict takes the place of any news that was still on its way to the poster.
    if (each.model.poster === by) each.hookedAtStep = world.step;
    else if (isOpen(each.model)) each.followers.set(by, false);
  }
  return !process.dead;
}

function checkInjected(world: World, error: unknown): void {
  const { code, stack } = error as { code?: string; stack: string };
  world.check(code === INJECTED, "no surprise", () => stack);
}

export function scheduleCall(world: World): void {
  const by = CALLERS[0]!;
  const text: Text = {
    body: world.random.token(),
    options: [],
    attachments: [],
    wording: 0,
    place: placeOf(world, by),
  };
  insist(world, 0, () => callOnce(world, by, text));
}

/** An agent mostly repeats a call that was approved. Otherwise it, or another agent, makes it some other way. */
export function callAgain(world: World, { model }: Tracked): void {
  const { random } = world;
  const first = model.texts[0]!;
  const repeats = random.chance(approved(model) && !model.call!.used ? 0.75 : 0.15);
  const by = repeats || random.chance(0.6) ? model.poster : random.pick(CALLERS);
  const wording = repeats || by !== model.poster ? first.wording : random.below(Object.keys(WORDINGS).length);
  const place = repeats
    ? first.place!
    : world.scenario.guard!.folder && random.chance(0.08)
      ? "/srv/blog"
      : placeOf(world, by);
  if (by !== model.poster) world.count("held call, made: by another agent");
  insist(world, random.pick([0, 5, 10, 30, 30]) * SECOND, () =>
    callOnce(world, by, { ...first, wording, place }),
  );
}
