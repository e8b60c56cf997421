import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Board } from "../board/board.ts";
import { HOUR_MS } from "../core/policy.ts";
import { pruneDeliveries } from "../store/outbox/inspect.ts";
import { loadHostedAgents, replaceHostedAgents } from "../store/workers.ts";
import type { Chore } from "./courier.ts";

export const REGISTER_MS = 5000;

export const pruneChore = (board: Board): Chore => ({
  everyMs: HOUR_MS,
  async run() {
    while (await board.store.write(pruneDeliveries)) await yieldToEventLoop();
  },
});

/** Tells other processes which agents this gateway has, and what each is for. `host` must be the same after a restart. */
export const registerAgentsChore = (board: Board, host: string): Chore => ({
  everyMs: REGISTER_MS,
  async run() {
    const agentIds = new Set(board.hostAgents());
    const abouts = new Map(board.describeHostAgents?.().map(({ id, about }) => [id, about]));
    const recorded = await board.store.read((tx) => loadHostedAgents(tx, host));
    const isCurrent =
      recorded.length === agentIds.size &&
      recorded.every(({ id, about }) => agentIds.has(id) && about === (abouts.get(id) ?? null));
    if (!isCurrent) await board.store.write((tx) => replaceHostedAgents(tx, host, [...agentIds], abouts));
  },
});
