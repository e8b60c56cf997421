import { randomUUID } from "node:crypto";
import type { Board } from "../board/board.ts";
import { settleOverdue } from "../board/settle.ts";
import { messageOf } from "../core/errors.ts";
import { findDeliverable, leaseDeliveries, renewLeases } from "../store/outbox/claim.ts";
import { HEARTBEAT_MS, recordWorker, removeWorker } from "../store/workers.ts";
import type { Chore, Courier } from "./courier.ts";
import { dispatch } from "./dispatch.ts";

export interface WorkerOptions {
  board: Board;
  /** What kind of process this is: "gateway", "serve" or "command line". */
  role: string;
  couriers: Courier[];
  chores?: Chore[];
  /** Published with each heartbeat, for `doctor`. */
  facts?: () => Record<string, unknown>;
  warn(message: string): void;
  random?: () => number;
  /** Told how soon a delivery that was put off falls due. */
  onPutOff?: (afterMs: number) => void;
}

/** The steps of delivery, with no timer of its own: `runWorker` drives it, or a test does. */
export interface Worker {
  /** Applies deadlines, does due chores, and starts what can be delivered. Gives how many it started. */
  pass(): Promise<number>;
  /** Resolves when every delivery in hand has ended. */
  idle(): Promise<void>;
  /** Takes nothing new, aborts what is in hand, and gives its leases up. */
  stop(): Promise<void>;
}

export function createWorker(options: WorkerOptions): Worker {
  const { board, role, couriers, warn, onPutOff, random = Math.random } = options;
  const id = randomUUID();
  const stopping = new AbortController();
  const dispatcher = { board, owner: id, signal: stopping.signal, random, warn, onPutOff };
  const inHand = new Map<number, { courier: Courier; ended: Promise<void> }>();

  const heartbeat: Chore = {
    everyMs: HEARTBEAT_MS,
    run: () =>
      board.store.write(async (tx) => {
        const facts = { couriers: couriers.map(({ name }) => name), ...options.facts?.() };
        await recordWorker(tx, { id, role, facts });
        await renewLeases(tx, [...inHand.keys()], id);
      }),
  };
  const lastRunMs = new Map<Chore, number>();

  async function runDueChores(): Promise<void> {
    const nowMs = await board.store.read(async (tx) => tx.nowMs);
    for (const chore of [heartbeat, ...(options.chores ?? [])]) {
      // The distance, since a clock can also jump back.
      if (Math.abs(nowMs - (lastRunMs.get(chore) ?? -Infinity)) < chore.everyMs) continue;
      lastRunMs.set(chore, nowMs);
      await chore.run().catch((error: unknown) => warn(messageOf(error)));
    }
  }

  async function startDeliveries(courier: Courier): Promise<number> {
    const room = courier.concurrency - [...inHand.values()].filter((each) => each.courier === courier).length;
    if (room <= 0 || stopping.signal.aborted) return 0;
    // Reading first means that an idle worker never takes the write lock.
    const ids = await board.store.read(async (tx) => {
      const scope = await courier.scope(tx);
      return scope ? findDeliverable(tx, scope, [...inHand.keys()], room) : [];
    });
    if (ids.length === 0) return 0;
    const deliveries = await board.store.write((tx) => leaseDeliveries(tx, ids, id));
    for (const delivery of deliveries) {
      const ended = dispatch(dispatcher, courier, delivery)
        // Its lease then runs out, and it is delivered again.
        .catch((error: unknown) => warn(`Delivery ${delivery.id} could not be recorded: ${messageOf(error)}`))
        .finally(() => inHand.delete(delivery.id));
      inHand.set(delivery.id, { courier, ended });
    }
    return deliveries.length;
  }

  async function idle(): Promise<void> {
    await Promise.all([...inHand.values()].map(({ ended }) => ended));
  }

  return {
    async pass() {
      await settleOverdue(board);
      await runDueChores();
      let started = 0;
      for (const courier of couriers) started += await startDeliveries(courier);
      return started;
    },
    idle,
    async stop() {
      stopping.abort();
      await idle();
      if (lastRunMs.has(heartbeat)) await board.store.write((tx) => removeWorker(tx, id));
    },
  };
}
