import type { Scope } from "../store/outbox/claim.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import type { Tx } from "../store/store.ts";

export type Report =
  | { type: "done" }
  /** Later events made it unnecessary, so nothing was sent. */
  | { type: "moot" }
  /** Not tried, and not counted as an attempt: pacing, or a cap. */
  | { type: "wait"; afterMs: number }
  /** Without `afterMs`, the gap grows with each attempt. */
  | { type: "retry"; error: string; afterMs?: number }
  /** Trying again cannot help until a person does what `error` says. */
  | { type: "dead"; error: string };

export interface Lease {
  /** Aborted when the worker stops. */
  signal: AbortSignal;
  /** Kept across attempts as `delivery.progress`. Throws if another worker has taken the delivery over. */
  saveProgress(progress: unknown): Promise<void>;
}

/** Delivers some kinds of outbox row. A delivery can repeat, and keeps its `key` when it does. */
export interface Courier {
  name: string;
  /** How many deliveries it may have in hand at once. */
  concurrency: number;
  /** Asked before each claim. Null means that it can deliver nothing now. */
  scope(tx: Tx): Scope | null | Promise<Scope | null>;
  /** A throw counts as `retry`. */
  deliver(delivery: Delivery, lease: Lease): Promise<Report>;
}

/** Work that a worker does now and then, such as pruning. It must be safe in several workers at once. */
export interface Chore {
  everyMs: number;
  run(): Promise<void>;
}
