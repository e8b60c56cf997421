import type { Notice, Wake, Waker } from "../../../src/delivery/waker.ts";
import { stageOf, type Tracked, type Woken } from "../checks/tracked.ts";
import { checkNothingSealed, checkView, hasOutcome, omissions } from "../checks/views.ts";
import type { Answering } from "../model/acts.ts";
import { ageOf, owing, revisionOf, type Round, standing, textSince } from "../model/state.ts";
import { crash, injected, type Process } from "../process.ts";
import { AGENTS, DAY, SECOND } from "../scenario.ts";
import { THEMES } from "../themes.ts";
import type { World } from "../world.ts";
import { commandLine, conversationOf, insist, makeAct } from "./calls.ts";
import { meansToSay } from "./opinions.ts";
import { runProgram } from "./programs.ts";
import { answerReview } from "./review.ts";

export type Habit = "prompt" | "slow" | "late" | "silent" | "failing";

/** What was true when a worker took a delivery in hand. */
export interface Taken {
  step: number;
  retries: number[];
  paused: boolean;
}

export function drawHabits(world: World): Map<string, Habit[]> {
  const reliable: Habit[] = ["prompt", "prompt", "prompt", "prompt", "slow"];
  const others: Habit[][] = [
    ["silent"],
    ["late"],
    ["failing"],
    ["prompt", "slow", "late", "silent", "failing"],
  ];
  const unreliable = world.random.pick(THEMES[world.scenario.theme].unreliable);
  return new Map(
    AGENTS.map((id) => [id, world.random.chance(unreliable) ? world.random.pick(others) : reliable]),
  );
}

export function drawAnswer(
  world: World,
  tracked: Tracked,
  by: string,
  round: Round,
  revision: number,
): Answering & { by: string } {
  const { random } = world;
  // A revision that does not exist must still not exist by the time that the answer is sent.
  const exists = revision <= revisionOf(tracked.model);
  const opinion = meansToSay(world, tracked, by, { round, revision: exists ? revision : 1 });
  const comment = random.chance(tracked.model.protocol === "fyi" ? 0.4 : 0.01);
  const position = comment ? null : opinion.position;
  const chooses = position === "align" || position === "partial";
  return {
    act: "answer",
    by,
    round,
    position,
    choice: chooses && random.chance(0.97) ? opinion.choice : null,
    body: random.token(),
    reservations: position === "partial" && random.chance(0.97) ? random.token() : null,
    revision: exists ? (random.chance(revision === 1 ? 0.5 : 0.05) ? null : revision) : 99,
  };
}

/** For a subscriber's wake and for a poster's turn, which the pause and the daily cap hold alike. */
function checkNotHeld(world: World, taken: Taken): void {
  world.count("wakes");
  world.wokenAtMs.push(world.nowMs);
  const today = world.wokenAtMs.filter((atMs) => atMs > world.nowMs - DAY).length;
  world.check(today <= world.scenario.maxWakesPerDay, "wakes", () => `${today} in a day`);
  world.check(!taken.paused, "wakes", () => "a wake was started during a pause");
}

function checkWake(world: World, tracked: Tracked, wake: Wake, taken: Taken): Woken {
  const { agentId: agent, round, revision, prompt } = wake;
  const stage = stageOf(round, revision);
  const retries = taken.retries[tracked.seq - 1] ?? 0;
  world.log(`${agent} is woken for ${tracked.id} ${stage}`);
  checkNotHeld(world, taken);
  checkNothingSealed(world, agent, wake, taken.step);
  const woken = { agent, stage, retries };
  tracked.wakes.push(woken);
  const shown = checkView(world, tracked, agent, wake.bulletin, taken.step, true);
  if (!shown) return woken;

  const wanted = shown.protocol === "fyi" ? wake.bulletin.urgent : owing(shown).includes(agent);
  world.check(wanted, "wakes", () => `${agent} was woken for ${stage}, and owed nothing`);
  // Each text of a review has its own discussion.
  const since = shown.protocol === "review" ? textSince(shown) : 1;
  const responses = shown.answers.filter(
    (a) => round === "critique" && a.round === "discussion" && a.revision >= since,
  );
  const missing = [shown.texts.at(-1)!, ...responses].find(({ body }) => !prompt.includes(body));
  world.check(!missing, "wakes", () => `${agent}'s prompt lacks ${missing?.body}`);
  const unread = shown.texts.at(-1)!.attachments.find((text) => !prompt.includes(text));
  world.check(!unread, "wakes", () => `${agent}'s prompt lacks the attachment ${unread}`);
  if (shown.protocol === "review") {
    const objections = standing(shown, agent)
      .filter((a) => ageOf(a) < ageOf(wake))
      .map((a) => a.reservations ?? a.body);
    const note = round === "critique" ? [shown.notes.at(-1)!.text] : [];
    const lacking = [...objections, ...note].find((token) => !prompt.includes(token));
    world.check(!lacking, "objections shown", () => `${agent}'s prompt lacks ${lacking}`);
  }

  const same = tracked.wakes.filter((w) => w.agent === agent && w.stage === stage && w.retries === retries);
  world.check(same.length <= tracked.maxWakes, "wakes", () => `${agent} had ${same.length} for ${stage}`);
  return woken;
}

function checkNotice(world: World, tracked: Tracked, notice: Notice, taken: Taken): void {
  const { agentId, conversation, text } = notice;
  const { poster } = tracked.model;
  const addressed =
    (agentId === poster || tracked.followers.has(agentId)) && conversation === conversationOf(agentId);
  world.check(addressed, "poster told", () => `${poster}'s outcome went to ${agentId} in ${conversation}`);
  checkNothingSealed(world, agentId, notice, taken.step);
  const shown = checkView(world, tracked, agentId, notice.bulletin, taken.step);
  if (!shown || agentId !== poster) return;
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

  async function takeTurn(tracked: Tracked, wake: Wake) {
    const { agentId, round, revision } = wake;
    const luck = world.luckFor(
      tracked.seq,
      agentId,
      tracked.wakes.filter(({ agent }) => agent === agentId).length,
    );
    const habit = luck.pick(habits.get(agentId)!);
    world.count(`turn: ${habit}`);
    const answer = drawAnswer(world, tracked, agentId, round, revision);
    if (world.reaches[agentId] === "command")
      return runProgram(world, process, tracked, { wake, answer, habit, luck });
    if (habit === "failing") throw injected();
    if (habit === "late") {
      const delayMs = random.pick([0.3, 1, 1.1, 2.5]) * tracked.model.policy.roundMs;
      insist(world, delayMs, () => makeAct(world, commandLine(agentId), tracked, answer));
      return { answersLater: true };
    }
    await world.sleep(habit === "slow" ? random.pick([8, 25]) * SECOND : 0);
    if (habit === "silent") return {};
    if (
      (tracked.model.call || tracked.model.claim) &&
      answer.position === "partial" &&
      answer.reservations &&
      luck.chance(0.6)
    ) {
      // It means "yes, but" and calls that `align`, even when it is sent back.
      answer.position = "align";
      await makeAct(world, process, tracked, answer);
    }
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
    concurrency: world.scenario.slots,
    agents: () => agents.filter((agent) => world.canWake(agent)),
    busy: () => inTurn,
    async wake(wake, signal) {
      if (process.dead) throw injected();
      const tracked = find(wake.bulletinId);
      const woken = checkWake(world, tracked, wake, takenFor(signal));
      inTurn.push(wake.agentId);
      try {
        return await takeTurn(tracked, wake);
      } catch (error) {
        woken.failedMs = world.elapsedMs;
        throw error;
      } finally {
        inTurn.splice(inTurn.indexOf(wake.agentId), 1);
      }
    },
    async tell(notice, signal) {
      if (process.dead || world.strikes("delivery")) throw injected();
      const tracked = find(notice.bulletinId);
      const isTurn = notice.reason === "poster_asked" && tracked.model.protocol === "review";
      if (isTurn) checkNotHeld(world, takenFor(signal));
      checkNotice(world, tracked, notice, takenFor(signal));
      world.log(`${notice.agentId} is told of ${tracked.id}: ${notice.reason}`);
      if (tracked.followers.has(notice.agentId)) tracked.followers.set(notice.agentId, true);
      else tracked.told.push({ key: notice.key, reason: notice.reason, text: notice.text, step: world.step });
      if (isTurn) answerReview(world, tracked, notice.bulletin);
      if (world.strikes("crash")) crash(world, process, "after telling");
    },
  };
}
