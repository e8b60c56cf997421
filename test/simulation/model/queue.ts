import type { Model } from "./state.ts";

// How long a wake queues is the worker's affair, so the model only bounds what that does to a deadline.

const CEILING_MS = 60 * 60 * 1000;

export const ceiling = (m: Model) => m.firstDeadline! + CEILING_MS;

export const mayMoveTo = (m: Model, deadline: number) =>
  m.waitingOn === "subscribers" && deadline > m.deadline! && deadline <= ceiling(m);
