import { randomUUID } from "node:crypto";
import { aborted } from "node:util";
import { type Board, listSecrets } from "../board/board.ts";
import { settleFailedRounds, settleOverdue } from "../board/change/settle.ts";
import { describeForLog } from "../common/errors.ts";
import { redact } from "../config/redact.ts";
import { leaseDeliveries, renewLeases } from "../store/outbox/claim.ts";
import { HEARTBEAT_MS, type Reach, recordWorker, removeWorker } from "../store/workers.ts";
import type { Chore, Courier } from "./courier.ts";
import { dispatch } from "./dispatch.ts";
import { chooseDeliveries, createQueueWatch, type QueueWatch } from "./slots.ts";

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
  /** Takes nothing new, and waits for what is in hand until `limit` aborts. Passes still renew its leases. */
  windDown(limit: AbortSignal): Promise<void>;
  /** Winds down, then stops. */
  finish(limit: AbortSignal): Promise<void>;
  /** Takes nothing new, aborts what is in hand, and gives its leases up. */
  stop(): Promise<void>;
}

export function createWorker(options: WorkerOptions): Worker {
  const { board, role, couriers, onPutOff, random = Math.random } = options;
  const warn = (message: string): void => options.warn(redact(message, listSecrets(board)));
  const id = randomUUID();
  const stopping = new AbortController();
  const dispatcher = { board, owner: id, signal: stopping.signal, random, warn, onPutOff };
  const inHand = new Map<number, { courier: Courier; recipient: string | null; ended: Promise<void> }>();
  const queues = couriers.map((courier) => ({ courier, watchQueue: createQueueWatch(board.store) }));
  const reaches = new Map<Courier, Reach>();
  let publishedReaches = "[]";
  let taking = true;

  const heartbeat: Chore = {
    everyMs: HEARTBEAT_MS,
    async run() {
      const facts = {
        couriers: couriers.map(({ name }) => name),
        reaches: [...reaches.values()],
        ...options.facts?.(),
      };
      await board.store.write(async (tx) => {
        await recordWorker(tx, { id, role, facts });
        await renewLeases(tx, [...inHand.keys()], id);
      });
      publishedReaches = JSON.stringify(facts.reaches);
    },
  };
  const lastRunMs = new Map<Chore, number>();

  async function runDueChores(): Promise<void> {
    const nowMs = await board.store.read(async (tx) => tx.nowMs);
    for (const chore of [heartbeat, ...(options.chores ?? [])]) {
      // The absolute difference, since the clock can also jump back.
      if (Math.abs(nowMs - (lastRunMs.get(chore) ?? -Infinity)) < chore.everyMs) continue;
      lastRunMs.set(chore, nowMs);
      await chore.run().catch((error: unknown) => warn(describeForLog(error)));
    }
  }

  /** Reading first means that an idle worker never takes the write lock. */
  const choose = (courier: Courier) =>
    board.store.read(async (tx) => {
      const scope = taking ? await courier.scope(tx) : null;
      const holders = [...inHand.values()]
        .filter((each) => each.courier === courier)
        .map((each) => each.recipient);
      const slots = { free: courier.concurrency - holders.length, holders };
      const choice = scope && (await chooseDeliveries(tx, scope, slots, [...inHand.keys()]));
      return { scope, nowMs: tx.nowMs, ids: choice?.ids ?? [], crowded: choice?.crowded ?? false };
    });

  async function startDeliveries(courier: Courier, watchQueue: QueueWatch): Promise<number> {
    const { scope, nowMs, ids, crowded } = await choose(courier);
    if (scope?.kinds.includes("wake")) {
      const { recipients, busy = [], bulletinSeq, host } = scope;
      reaches.set(courier, { agents: recipients ?? [], busy, bulletinSeq, host });
    } else reaches.delete(courier);

    const sinceMs = await watchQueue({ scope, crowded, nowMs });
    if (ids.length === 0) return 0;
    const deliveries = await board.store.write((tx) => leaseDeliveries(tx, ids, id, sinceMs));
    for (const delivery of deliveries) {
      const ended = dispatch(dispatcher, courier, delivery)
        // If recording fails, the lease expires and the row is delivered again.
        .catch((error: unknown) =>
          warn(`Delivery ${delivery.id} could not be recorded: ${describeForLog(error)}`),
        )
        .finally(() => inHand.delete(delivery.id));
      inHand.set(delivery.id, { courier, recipient: delivery.recipient, ended });
    }
    return deliveries.length;
  }

  async function idle(): Promise<void> {
    await Promise.all([...inHand.values()].map(({ ended }) => ended));
  }

  async function windDown(limit: AbortSignal): Promise<void> {
    taking = false;
    await Promise.race([idle(), aborted(limit, inHand)]);
  }

  async function stop(): Promise<void> {
    taking = false;
    stopping.abort();
    await idle();
    if (lastRunMs.has(heartbeat)) await board.store.write((tx) => removeWorker(tx, id));
  }

  return {
    async pass() {
      await settleOverdue(board);
      await settleFailedRounds(board);
      await runDueChores();
      let started = 0;
      for (const { courier, watchQueue } of queues) started += await startDeliveries(courier, watchQueue);
      // Any process may apply a deadline, and must know whether a wake can still be delivered.
      if (JSON.stringify([...reaches.values()]) !== publishedReaches && !stopping.signal.aborted)
        await heartbeat.run().catch((error: unknown) => warn(describeForLog(error)));
      return started;
    },
    idle,
    windDown,
    finish: (limit) => windDown(limit).then(stop),
    stop,
  };
}
