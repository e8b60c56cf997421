import type { Notice, Wake, Waker } from "../../../src/delivery/waker.ts";
import { stageOf, type Tracked } from "../checks/tracked.ts";
import { checkNothingSealed, checkView, hasOutcome, omissions } from "../checks/views.ts";
import type { Act } from "../model/acts.ts";
import { owing, type Round } from "../model/state.ts";
import { crash, injected, type Process } from "../process.ts";
import { AGENTS, DAY, SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { commandLine, conversationOf, insist, makeAct } from "./calls.ts";

type Habit = "prompt" | "slow" | "late" | "silent" | "failing";

/** What was true when a worker took a delivery in hand. */
export interface Taken {
  step: number;
  retries: number[];
}

export function drawHabits(world: World): Map<string, Habit[]> {
  const reliable: Habit[] = ["prompt", "prompt", "prompt", "prompt", "slow"];
  const others: Habit[][] = [["silent"], ["late"], ["prompt", "slow", "late", "silent", "failing"]];
  const unreliable = world.random.pick([0, 0, 0.2, 0.4]);
  return new Map(
    AGENTS.map((id) => [id, world.random.chance(unreliable) ? world.random.pick(others) : reliable]),
  );
}

export function drawAnswer(world: World, tracked: Tracked, by: string, round: Round, revision: number): Act {
  const { random } = world;
  const options = tracked.model.texts[revision - 1]?.options ?? [];
  const comment = random.chance(tracked.model.protocol === "fyi" ? 0.4 : 0.01);
  const position = comment ? null : random.pick(tracked.mood);
  const chooses = options.length > 0 && (position === "align" || position === "partial");
  return {
    act: "answer",
    by,
    round,
    position,
    choice: chooses && random.chance(0.97) ? options[random.chance(0.8) ? 0 : 1]! : null,
    body: random.token(),
    reservations: position === "partial" && random.chance(0.97) ? random.token() : null,
    revision: random.chance(revision === 1 ? 0.5 : 0.05) ? null : revision,
  };
}

function checkWake(world: World, tracked: Tracked, wake: Wake, taken: Taken): void {
  const { agentId: agent, round, revision, prompt } = wake;
  const stage = stageOf(round, revision);
  const retries = taken.retries[tracked.seq - 1] ?? 0;
  world.log(`${agent} is woken for ${tracked.id} ${stage}`);
  world.count("wakes");
  checkNothingSealed(world, agent, wake, taken.step);
  const shown = checkView(world, tracked, agent, wake.bulletin, taken.step);
  if (!shown) return;

  const wanted = shown.protocol === "fyi" ? wake.bulletin.urgent : owing(shown).includes(agent);
  world.check(wanted, "wakes", () => `${agent} was woken for ${stage}, and owed nothing`);
  const responses = round === "critique" ? shown.answers.filter((a) => a.round === "discussion") : [];
  const missing = [shown.texts.at(-1)!, ...responses].find(({ body }) => !prompt.includes(body));
  world.check(!missing, "wakes", () => `${agent}'s prompt lacks ${missing?.body}`);

  tracked.wakes.push({ agent, stage, retries, atMs: world.nowMs });
  const same = tracked.wakes.filter((w) => w.agent === agent && w.stage === stage && w.retries === retries);
  world.check(same.length <= tracked.maxWakes, "wakes", () => `${agent} had ${same.length} for ${stage}`);
  const today = world.bulletins.flatMap((each) => each.wakes).filter((w) => w.atMs > world.nowMs - DAY);
  world.check(today.length <= world.scenario.maxWakesPerDay, "wakes", () => `${today.length} in a day`);
}

function checkNotice(world: World, tracked: Tracked, notice: Notice, taken: Taken): void {
  const { agentId, conversation, text } = notice;
  const { poster } = tracked.model;
  const addressed = agentId === poster && conversation === conversationOf(poster);
  world.check(addressed, "poster told", () => `${poster}'s outcome went to ${agentId} in ${conversation}`);
  checkNothingSealed(world, agentId, notice, taken.step);
  const shown = checkView(world, tracked, agentId, notice.bulletin, taken.step);
  if (!shown) return;
  world.check(hasOutcome(shown), "poster told", () => `there was no outcome, but it was told "${text}"`);
  const missing = omissions(text, tracked.id, shown, poster);
  world.check(missing.length === 0, "objections shown", () => `"${text}" lacks ${missing}`);
}

/** The agents of one gateway. `takenFor` finds a delivery by the signal that was passed on with it. */
export function createWaker(
  world: World,
  process: Process,
  agents: string[],
  habits: Map<string, Habit[]>,
  takenFor: (signal: AbortSignal) => Taken,
): Waker {
  const { random } = world;
  const inTurn: string[] = [];
  const find = (id: string) => world.bulletins.find((each) => each.id === id)!;

  async function takeTurn(tracked: Tracked, { agentId, round, revision }: Wake) {
    const habit = random.pick(habits.get(agentId)!);
    world.count(`turn: ${habit}`);
    const answer = drawAnswer(world, tracked, agentId, round, revision);
    if (habit === "failing") throw injected();
    if (habit === "late") {
      const delayMs = random.pick([0.3, 1, 1.1, 2.5]) * tracked.model.policy.roundMs;
      insist(world, delayMs, () => makeAct(world, commandLine(agentId), tracked, answer));
      return { answersLater: true };
    }
    await world.sleep(habit === "slow" ? random.pick([8, 25]) * SECOND : 0);
    if (habit === "silent") return {};
    await makeAct(world, process, tracked, answer);
    if (random.chance(world.scenario.repeatRate)) {
      insist(world, random.pick([0, 70]) * SECOND, () =>
        makeAct(world, commandLine(agentId), tracked, answer),
      );
    }
    return {};
  }

  return {
    name: "simulated",
    concurrency: 32,
    agents: () => agents,
    busy: () => inTurn,
    async wake(wake, signal) {
      if (process.dead) throw injected();
      const tracked = find(wake.bulletinId);
      checkWake(world, tracked, wake, takenFor(signal));
      inTurn.push(wake.agentId);
      return takeTurn(tracked, wake).finally(() => inTurn.splice(inTurn.indexOf(wake.agentId), 1));
    },
    async tell(notice, signal) {
      if (process.dead || world.strikes("delivery")) throw injected();
      const tracked = find(notice.bulletinId);
      checkNotice(world, tracked, notice, takenFor(signal));
      world.log(`${notice.agentId} is told of ${tracked.id}: ${notice.reason}`);
      tracked.told.push({ key: notice.key, text: notice.text, step: world.step });
      if (world.strikes("crash")) crash(world, process, "after telling");
    },
  };
}
