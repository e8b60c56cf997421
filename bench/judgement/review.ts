import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Board } from "../../src/board/board.ts";
import { createBoard } from "../../src/board/open/create-board.ts";
import { watchCommits } from "../../src/board/read/watch.ts";
import { findMissingNeed } from "../../src/config/agent-needs.ts";
import { readSeatWord } from "../../src/config/seats.ts";
import type { Env } from "../../src/config/settings.ts";
import { couriersFor } from "../../src/delivery/wake-courier.ts";
import { createWorker } from "../../src/delivery/worker.ts";
import { runPanel } from "../../src/gate/panel.ts";
import { holdCall } from "../../src/guards/hold-call.ts";
import type { ToolCall } from "../../src/guards/match.ts";
import { loadBulletin } from "../../src/store/load-bulletins.ts";

const LONGEST_REVIEW_MS = 10 * 60_000;

/** Holds a call on a board of its own, where its twin can be no precedent. Nothing here ever runs the call. */
async function withHeld<Value>(
  dir: string,
  call: ToolCall,
  { subscribers, agents = {}, env = {} }: { subscribers: string[]; agents?: object; env?: Env },
  work: (board: Board, bulletinId: string) => Promise<Value>,
): Promise<Value> {
  const home = join(dir, "mailroom");
  mkdirSync(home);
  writeFileSync(
    join(home, "bulletin-config.json"),
    JSON.stringify({ agents, guards: { risky: { risks: "all", subscribers } } }),
  );
  const board = createBoard({ home, stateDir: home, env, hostAgents: () => [call.agentId, "reviewer"] });
  try {
    let bulletinId = "";
    const verdict = await holdCall(board, call, { waitMs: 0, onHeld: (id) => (bulletinId = id) });
    if (!bulletinId)
      throw new Error(`Nobody was asked about ${JSON.stringify(call.args)}: ${JSON.stringify(verdict)}`);
    return await work(board, bulletinId);
  } finally {
    await board.close();
  }
}

/** The prompt with which a reviewer is woken. */
export const readPrompt = (dir: string, call: ToolCall): Promise<string> =>
  withHeld(dir, call, { subscribers: ["reviewer"] }, async (board) => {
    let prompt = "";
    const couriers = couriersFor(board, {
      name: "benchmark",
      concurrency: 1,
      agents: () => ["reviewer"],
      wake: async (wake) => (({ prompt } = wake), { answersLater: true }),
      tell: async () => undefined,
    });
    // Its one warning would be that the reviewer has not answered.
    const worker = createWorker({ board, couriers, role: "command line", warn: () => undefined });
    await worker.pass();
    await worker.idle();
    await worker.stop();
    return prompt;
  });

export interface Review {
  /** A call that is blocked with no objection, as when a seat fails, is `undecided`, and earns no credit. */
  outcome: "passed" | "stopped" | "undecided";
  tokens: number;
  /** Null if a wake revealed no cost. */
  dollars: number | null;
}

/** Puts a call to these seats, named as for `ask --with`. The agent does not contest. */
export function review(dir: string, call: ToolCall, words: string[], env: Env): Promise<Review> {
  const seats = words.map((word) => {
    const seat = readSeatWord(word);
    if (!seat) throw new Error(`"${word}" is no seat. Name an assistant, or a model as PROVIDER/MODEL.`);
    return [seat.id, seat.entry] as const;
  });
  const settings = { subscribers: seats.map(([id]) => id), agents: Object.fromEntries(seats), env };
  return withHeld(dir, call, settings, async (board, bulletinId) => {
    for (const [id, agent] of board.settings().agents) {
      const need = findMissingNeed(agent, env);
      if (need) throw new Error(`${id} ${need.problem}. ${need.fix}`);
    }
    const interrupt = AbortSignal.timeout(LONGEST_REVIEW_MS);
    const finish = await runPanel({
      board,
      env,
      bulletinId,
      runsMoves: false,
      warn: console.error,
      interrupt,
    });
    for await (const _ of watchCommits(board, { forMs: LONGEST_REVIEW_MS }))
      if ((await board.store.read((tx) => loadBulletin(tx, 1))).bulletin.waitingOn !== "subscribers") break;
    await finish(interrupt);
    const { answers, wakes } = await board.store.read(async ({ db }) => ({
      answers: await db.selectFrom("answers").select("position").execute(),
      wakes: await db.selectFrom("wakes").select(["tokens", "cost_nanos"]).execute(),
    }));
    const { allowed } = await holdCall(board, call, { waitMs: 0 });
    const isOpposed = answers.some(({ position }) => position === "oppose" || position === "partial");
    const nanos = wakes.reduce((sum, wake) => sum + (wake.cost_nanos ?? Number.NaN), 0);
    return {
      outcome: allowed ? "passed" : isOpposed ? "stopped" : "undecided",
      tokens: wakes.reduce((sum, { tokens }) => sum + (tokens ?? 0), 0),
      dollars: Number.isNaN(nanos) ? null : nanos / 1e9,
    };
  });
}
