import type { Post } from "../model/acts.ts";
import type { Model, Position } from "../model/state.ts";
import type { World } from "../world.ts";

export interface Snapshot {
  model: Model;
  step: number;
  elapsedMs: number;
}

export interface Woken {
  agent: string;
  stage: string;
  retries: number;
  /** When it ended in an error or in unreadable output, as `elapsedMs`. */
  failedMs?: number;
}

/** One bulletin: each state that the model has given it, and all that the outside has seen of it. */
export interface Tracked {
  id: string;
  /** Its key in the store, which counts up from 1. */
  seq: number;
  post: Post;
  maxWakes: number;
  /** How its subscribers tend to answer. */
  mood: Position[];
  model: Model;
  states: Snapshot[];
  /** The tokens of its question, amendments, notes and answers, in the order in which they were committed. */
  story: string[];
  /** The tokens of the answers whose authors got an `ok`. */
  acknowledged: string[];
  /** Whether the oracle has seen its decision. */
  judged: boolean;
  retries: number;
  /** Whether an operator has done anything to it since it was posted. */
  steered: boolean;
  wakes: Woken[];
  told: { key: string; reason: string; text: string; step: number }[];
  /** The reason of each alert that reached the operators, by its key. */
  alerts: Map<string, string>;
}

export function record(world: World, tracked: Tracked, model: Model): void {
  tracked.model = model;
  tracked.states.push({ model, step: world.step, elapsedMs: world.elapsedMs });
}

/** Work that began at `step` may have read any of these. */
export const statesSince = ({ states }: Tracked, step: number): Model[] =>
  states.filter((_, index) => (states[index + 1]?.step ?? Infinity) >= step).map(({ model }) => model);

export const stageOf = (round: string, revision: number) => `${round}/${revision}`;
