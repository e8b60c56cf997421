import { AsyncResource } from "node:async_hooks";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { maskAbouts } from "../board/access/directory.ts";
import { type Board, listSecrets } from "../board/board.ts";
import { describeForLog } from "../common/errors.ts";
import { redact } from "../config/redact.ts";
import { HOUR_MS } from "../core/policy.ts";
import { pruneDeliveries } from "../store/outbox/inspect.ts";
import { loadHostedAgents, replaceHostedAgents } from "../store/workers.ts";
import type { Chore } from "./courier.ts";
import { createWorker, type WorkerOptions } from "./worker.ts";

export const REGISTER_MS = 5000;

export const pruneChore = (board: Board): Chore => ({
  everyMs: HOUR_MS,
  async run() {
    while (await board.store.write(pruneDeliveries)) await yieldToEventLoop();
  },
});

/** Tells other processes which agents this gateway has, and what each is for. `host` must be the same after a restart. */
export function registerAgentsChore(board: Board, host: string): Chore {
  let lastRead = "[]";
  let abouts = new Map<string, string | null>();
  return {
    everyMs: REGISTER_MS,
    async run() {
      const agentIds = new Set(board.hostAgents());
      const described = board.describeHostAgents?.() ?? [];
      // Masking costs too much to repeat every few seconds.
      if (JSON.stringify(described) !== lastRead) {
        const masked = await board.store.read((tx) => maskAbouts(tx, board, described));
        abouts = new Map(masked.map(({ id, about }) => [id, about]));
        lastRead = JSON.stringify(described);
      }
      const recorded = await board.store.read((tx) => loadHostedAgents(tx, host));
      const isCurrent =
        recorded.length === agentIds.size &&
        recorded.every(({ id, about }) => agentIds.has(id) && about === (abouts.get(id) ?? null));
      if (!isCurrent) await board.store.write((tx) => replaceHostedAgents(tx, host, [...agentIds], abouts));
    },
  };
}

/** A commit starts a pass at once. The tick catches deadlines and retries, which fall due without a commit. */
const TICK_MS = 1000;
const PRECISE_BELOW_MS = 5000;

export interface RunningWorker {
  /** Looks for work now, for instance because an agent's turn has ended. */
  nudge(): void;
  /** Takes nothing new, lets what is in hand end until `limit` aborts, and then stops. */
  finish(limit: AbortSignal): Promise<void>;
  stop(): Promise<void>;
}

/** Runs a worker until it is stopped. A fault is logged once and does not stop it. Its timer keeps no process alive. */
export function runWorker(options: WorkerOptions): RunningWorker {
  const { board } = options;
  let lastWarning = "";
  function warn(message: string): void {
    if (message !== lastWarning) options.warn(redact(message, listSecrets(board)));
    lastWarning = message;
  }

  // Short waits get their own timer. Rounding up to the next tick would halve a pace of one message a second.
  function onPutOff(afterMs: number): void {
    if (afterMs < PRECISE_BELOW_MS) setTimeout(nudge, afterMs + 1).unref();
  }

  const worker = createWorker({ ...options, warn, onPutOff });
  let scheduled: NodeJS.Immediate | undefined;
  let passing: Promise<void> | undefined;
  let again = false;
  let stopped = false;

  async function pass(): Promise<void> {
    try {
      // With no readable settings, this throws before any delivery is taken.
      board.settings();
      await worker.pass();
    } catch (error) {
      warn(describeForLog(error));
      // Wait for the tick, or a lasting fault would spin.
      again = false;
    }
  }

  function nudge(): void {
    again = true;
    if (stopped || passing || scheduled) return;
    // The pass starts in a later tick, so that the caller who committed gets its result first.
    scheduled = setImmediate(() => {
      scheduled = undefined;
      again = false;
      passing = pass().then(() => {
        passing = undefined;
        if (again) nudge();
      });
    });
  }

  // Bound to the worker's async context, so that a wake does not inherit the rights of the turn that committed.
  const nudgeAsWorker = AsyncResource.bind(nudge);
  const unwatch = board.store.watch(nudgeAsWorker);
  const ticker = setInterval(nudge, TICK_MS).unref();
  nudge();

  async function stop(): Promise<void> {
    stopped = true;
    unwatch();
    clearInterval(ticker);
    clearImmediate(scheduled);
    await passing;
    await worker.stop().catch((error: unknown) => warn(describeForLog(error)));
  }

  return {
    nudge: nudgeAsWorker,
    async finish(limit) {
      // A pass that is under way can still take deliveries.
      await passing;
      await worker.windDown(limit);
      await stop();
    },
    stop,
  };
}
