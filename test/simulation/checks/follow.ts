import { type Change, loadChangesAfter } from "../../../src/store/history.ts";
import { loadBulletin } from "../../../src/store/load-bulletins.ts";
import { ceiling, mayMoveTo } from "../model/queue.ts";
import { applyOverdue } from "../model/rounds.ts";
import { isOpen, isOverdue, type Model, owing, revisionOf, type Word } from "../model/state.ts";
import { SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { record, stageOf, type Tracked } from "./tracked.ts";

/** How long a healthy worker may take to notice something. */
const NOTICE_MS = 3 * SECOND;

const stageIn = (m: Model) => stageOf(m.round, revisionOf(m));

const wakesFor = ({ model, wakes }: Tracked, agent: string) =>
  wakes.filter((wake) => wake.agent === agent && wake.stage === stageIn(model));

/** Those who have owed the present answer for all of the last `spanMs`. */
function owingFor(world: World, { model, states }: Tracked, spanMs: number): string[] {
  const sinceMs = world.elapsedMs - spanMs;
  const recent = states.filter((_, index) => (states[index + 1]?.elapsedMs ?? Infinity) >= sinceMs);
  if (recent[0]!.elapsedMs > sinceMs) return [];
  return owing(model).filter((agent) =>
    recent.every(({ model: m }) => stageIn(m) === stageIn(model) && owing(m).includes(agent)),
  );
}

/** Without faults, nobody may miss a deadline for want of a wake. The busy get a third of the round. */
function checkSilentWereWoken(world: World, tracked: Tracked): void {
  const { model } = tracked;
  // A queue may outlast its ceiling, and the bulletin's own timeout.
  const outlasted = world.nowMs >= Math.min(ceiling(model), model.expiresAt ?? Infinity);
  if (!world.scenario.calm || model.waitingOn !== "subscribers" || outlasted) return;
  for (const agent of owingFor(world, tracked, model.policy.roundMs / 3 + NOTICE_MS)) {
    const woken = !world.canWake(agent) || wakesFor(tracked, agent).length > 0;
    world.check(woken, "wakes", () => `${agent} was never woken for ${stageIn(model)}`);
  }
}

/** When the last allowed wake of the last silent subscriber failed, or Infinity if one has not. */
function lastFailureMs(world: World, tracked: Tracked): number {
  const failures = owing(tracked.model).map((agent) => {
    const wakes = wakesFor(tracked, agent);
    // A fault can use up a wake that never reaches the agent, or let two overlap.
    if (!world.scenario.calm) return Math.min(...wakes.map(({ failedMs }) => failedMs ?? Infinity));
    return wakes.length < tracked.maxWakes ? Infinity : (wakes.at(-1)!.failedMs ?? Infinity);
  });
  return Math.max(...failures);
}

function moveDeadline(world: World, { id }: Tracked, model: Model, deadline: number): void {
  const fair = model.deadline! <= world.nowMs && world.nowMs < deadline && mayMoveTo(model, deadline);
  world.check(fair, "model", () => `${id}: its deadline moved from ${model.deadline} to ${deadline}`);
  world.count("deadlines moved");
  model.deadline = deadline;
}

function applyDeadline(world: World, tracked: Tracked, model: Model): void {
  const { id, retries, states } = tracked;
  const failedMs = model.waitingOn === "subscribers" ? lastFailureMs(world, tracked) : Infinity;
  if (!isOverdue(model, world.nowMs)) {
    world.check(failedMs < Infinity, "model", () => `${id}: its round ended early, with wakes left to try`);
    world.count("deadlines applied early");
    model.deadline = world.nowMs;
  }
  const idleMs = world.elapsedMs - Math.max(failedMs, states.at(-1)!.elapsedMs);
  const prompt = !world.scenario.calm || retries > 0 || idleMs <= NOTICE_MS;
  world.check(prompt, "wakes", () => `${id} waited ${idleMs} ms after every wake had failed`);
  checkSilentWereWoken(world, tracked);
  applyOverdue(model, world.scene());
}

async function readWord(world: World, { seq, events }: Change): Promise<Word> {
  const reason = events.findLast((event) => event.type === "escalated")?.reason ?? null;
  const has = (...types: string[]) => events.some(({ type }) => types.includes(type));
  const word = { reason, closed: has("closed"), takenBack: has("approval_taken_back") };
  if (!has("posted", "subscribed")) return word;
  const { id, subscribers } = (await world.store.read((tx) => loadBulletin(tx, seq))).bulletin;
  return { ...word, id, roster: subscribers.map(({ agentId }) => agentId) };
}

/**
 * A deadline takes effect when some process next looks, so the model takes that moment, and any move, from
 * the store's history. Whether that was allowed, and what follows from it, the model decides alone.
 */
export async function followDeadlines(world: World): Promise<void> {
  for (const change of await world.store.read((tx) => loadChangesAfter(tx, world.lastChangeId, 100))) {
    world.lastChangeId = change.id;
    const tracked = world.bulletins[change.seq - 1];
    world.words.set(change.seq, await readWord(world, change));
    // A claim's deadline also changes its parent, which is closed.
    if (change.actor !== null || !tracked || !isOpen(tracked.model)) continue;
    const model = structuredClone(tracked.model);
    const moved = change.events.find((event) => event.type === "deadline_moved");
    if (moved) moveDeadline(world, tracked, model, moved.deadlineMs);
    else applyDeadline(world, tracked, model);
    world.log(`${tracked.id} is due: ${moved ? "moved" : (model.resolution ?? model.reason ?? model.round)}`);
    record(world, tracked, model);
    world.words.delete(change.seq);
  }
}
