import { readFull } from "../../../src/board/read/read-full.ts";
import { callerOf } from "../actors/calls.ts";
import { wordsAreHidden } from "../model/state.ts";
import { boardFor } from "../process.ts";
import { tokenIn } from "../random.ts";
import type { World } from "../world.ts";
import { checkPromise } from "./promise.ts";
import { checkApproval } from "./second-try.ts";
import type { Tracked } from "./tracked.ts";
import { checkView } from "./views.ts";

/** Reads a bulletin between two steps. It applies no deadline, so it does none of the workers' job. */
export async function inspect(world: World, tracked: Tracked, reader: string): Promise<void> {
  const board = boardFor(world, { name: "inspector", dead: false });
  const context = { board, caller: callerOf(reader), settings: world.settings };
  const full = await world.store.read((tx) => readFull(tx, tracked.seq, context));
  checkPromise(world, tracked, full);
  checkApproval(world, tracked, full);
  for (const { raisedBy, id } of full.conditions) tracked.conditionIds.set(raisedBy, id);
  const kept = [...full.responses, ...full.critiques].map(({ body }) => tokenIn(body));
  const showsAll = full.sealedCount === 0 && !wordsAreHidden(tracked.model, reader);
  const lost = tracked.acknowledged.find((token) => showsAll && !kept.includes(token));
  world.check(!lost, "answers kept", () => `${tracked.id} has lost the answer ${lost}`);
  checkView(world, tracked, reader, full, world.step + 1);
}
