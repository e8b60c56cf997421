import { loadChangesAfter } from "../../../src/store/history.ts";
import { applyOverdue } from "../model/rounds.ts";
import { owing, revisionOf } from "../model/state.ts";
import { SECOND } from "../scenario.ts";
import type { World } from "../world.ts";
import { record, stageOf, type Tracked } from "./tracked.ts";

/** Without faults, nobody may miss a deadline for want of a wake. The busy get a third of the round. */
function checkSilentWereWoken(world: World, tracked: Tracked): void {
  const { model, states, wakes } = tracked;
  const sinceMs = world.elapsedMs - model.policy.roundMs / 3 - 3 * SECOND;
  const recent = states.filter((_, index) => (states[index + 1]?.elapsedMs ?? Infinity) >= sinceMs);
  if (!world.scenario.calm || recent[0]!.elapsedMs > sinceMs) return;
  const stage = stageOf(model.round, revisionOf(model));
  for (const agent of owing(model)) {
    const owedThroughout = recent.every(
      ({ model: m }) => stageOf(m.round, revisionOf(m)) === stage && owing(m).includes(agent),
    );
    const woken = wakes.some((wake) => wake.agent === agent && wake.stage === stage);
    world.check(woken || !owedThroughout, "wakes", () => `${agent} was never woken for ${stage}`);
  }
}

/**
 * A deadline takes effect when some process next looks, so the model takes that moment from the
 * store's history. Whether anything was due, and what follows from it, the model decides alone.
 */
export async function followDeadlines(world: World): Promise<void> {
  for (const change of await world.store.read((tx) => loadChangesAfter(tx, world.lastChangeId, 100))) {
    world.lastChangeId = change.id;
    const tracked = world.bulletins[change.seq - 1];
    if (change.actor !== null || !tracked) continue;
    checkSilentWereWoken(world, tracked);
    const model = structuredClone(tracked.model);
    applyOverdue(model, world.nowMs);
    world.log(`${tracked.id} is due: ${model.resolution ?? model.reason ?? model.round}`);
    record(world, tracked, model);
  }
}
