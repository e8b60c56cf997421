import { drawMood } from "../actors/opinions.ts";
import type { Post } from "../model/acts.ts";
import { followLinks } from "../model/claims.ts";
import type { Model, Position } from "../model/state.ts";
import type { World } from "../world.ts";
import { witness } from "./second-try.ts";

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
  /** Null for a claim. */
  post: Post | null;
  maxWakes: number;
  /** How a subscriber tends to answer. */
  mood(agent: string): Position[];
  model: Model;
  states: Snapshot[];
  /** The tokens of its question, amendments, notes and answers, in the order in which they were committed. */
  story: string[];
  /** The tokens of the answers whose authors got an `ok`. */
  acknowledged: string[];
  /** Whether the oracle has seen its decision. */
  judged: boolean;
  /** By who raised each. */
  conditionIds: Map<string, string>;
  retries: number;
  /** Whether an operator has done anything to it since it was posted. */
  steered: boolean;
  /** When a hook last gave its poster a verdict on it. */
  hookedAtStep: number;
  /** Other agents whose calls it blocked while it was open, and whether each has heard how it ended. */
  followers: Map<string, boolean>;
  wakes: Woken[];
  told: { key: string; reason: string; text: string; step: number }[];
  /** The reason of each alert that reached the operators, by its key. */
  alerts: Map<string, string>;
}

export function record(world: World, tracked: Tracked, model: Model): void {
  tracked.model = model;
  tracked.states.push({ model, step: world.step, elapsedMs: world.elapsedMs });
  for (const linked of followLinks(model, world.scene()))
    record(world, world.bulletins[linked.seq - 1]!, linked);
}

/** Starts to follow the bulletin that the latest transaction posted. */
export function track(world: World, post: Post | null, model: Model, maxWakes: number): Tracked {
  const tracked: Tracked = {
    id: world.words.get(model.seq)?.id ?? "(not posted)",
    seq: model.seq,
    post,
    maxWakes,
    mood: drawMood(world, model),
    model,
    states: [],
    story: post ? [post.text.body] : [],
    acknowledged: [],
    judged: false,
    conditionIds: new Map(),
    retries: 0,
    steered: false,
    hookedAtStep: -1,
    followers: new Map(),
    wakes: [],
    told: [],
    alerts: new Map(),
  };
  world.bulletins.push(tracked);
  record(world, tracked, model);
  witness(world, tracked, { did: "ask", roster: model.roster });
  return tracked;
}

/** Work that began at `step` may have read any of these. */
export const statesSince = ({ states }: Tracked, step: number): Model[] =>
  states.filter((_, index) => (states[index + 1]?.step ?? Infinity) >= step).map(({ model }) => model);

export const stageOf = (round: string, revision: number) => `${round}/${revision}`;
