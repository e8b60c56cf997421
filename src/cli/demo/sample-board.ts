import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Board } from "../../board/board.ts";
import { createBoard } from "../../board/open/create-board.ts";
import { SETTINGS_FILE } from "../../config/settings.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/policy.ts";
import type { Waker } from "../../delivery/waker.ts";
import { couriersFor } from "../../delivery/waker-couriers.ts";
import { createWorker } from "../../delivery/worker.ts";
import { ESCALATED, LIVE, STUCK } from "./open-scenes.ts";
import { PAST } from "./past-scenes.ts";
import { abstain, align, type Scene } from "./scene.ts";
import { useTool } from "./use-tool.ts";

const AGENTS = ["planner", "backend", "frontend", "finance", "ops", "security", "legal"];
const SCENES = new Map([...PAST, ...ESCALATED, STUCK, ...LIVE].map((scene) => [scene.post.topic, scene]));
const SETTINGS = { boards: { releases: {} }, agents: { research: {} }, maxWakes: 2 };
const OUTAGE = "Its model provider answered 503 (scripted).";
const UNSCRIPTED = "I am a scripted agent, with no line for this text. A real one would answer here.";

export interface Sample {
  board: Board;
  /** Its agents, who take a few seconds over each answer. */
  waker: Waker;
}

export async function postScene(board: Board, { poster, post, lines }: Scene): Promise<string> {
  return (await useTool(board, poster, "post", { ...post, subscribers: Object.keys(lines) })).bulletinId;
}

function scriptedAgents(
  board: Board,
  think: (agentId: string, signal: AbortSignal) => Promise<void>,
  concurrency: number,
): Waker {
  return {
    name: "scripted",
    concurrency,
    agents: () => AGENTS,
    async wake({ agentId, bulletinId, round, revision, bulletin }, signal) {
      if (agentId === "legal") throw new Error(OUTAGE);
      await think(agentId, signal);
      const scripted = SCENES.get(bulletin.topic)?.lines[agentId]?.[round === "critique" ? revision : 0];
      const line = scripted ?? (bulletin.options.length > 0 ? abstain : align)(UNSCRIPTED);
      await useTool(board, agentId, round === "critique" ? "critique" : "respond", {
        ...line,
        bulletinId,
        revision,
      });
      return {};
    },
    // A scripted poster has nothing to do with an outcome.
    tell: async () => undefined,
  };
}

/** Plays four weeks through the real rules and wakes, on a clock that then joins the real one. */
export async function createSample(home: string, warn: (message: string) => void): Promise<Sample> {
  await writeFile(join(home, SETTINGS_FILE), JSON.stringify(SETTINGS));
  let behindMs = 0;
  // An empty environment keeps the user's own tokens and channels out of it.
  const board = createBoard({
    home,
    stateDir: home,
    env: {},
    hostAgents: () => AGENTS,
    clock: () => Date.now() - behindMs,
  });
  const paceOf = (agentId: string): number => 1 + ((AGENTS.indexOf(agentId) * 3) % 7);

  const hurried = scriptedAgents(board, async (agentId) => void (behindMs -= paceOf(agentId) * 9000), 1);
  const worker = createWorker({
    board,
    role: "demo",
    couriers: couriersFor(board, hurried),
    warn: (message) => {
      if (!message.includes(OUTAGE)) warn(message);
    },
  });
  async function settle(): Promise<void> {
    while ((await worker.pass()) > 0) await worker.idle();
  }
  async function play(scene: Scene, agoMs: number): Promise<void> {
    behindMs = agoMs;
    const bulletinId = await postScene(board, scene);
    await settle();
    for (const { by, operation, args } of scene.acts ?? []) {
      behindMs -= 7 * MINUTE_MS;
      await useTool(board, by, operation, { ...args, bulletinId });
      await settle();
    }
  }

  for (const [index, scene] of PAST.entries()) await play(scene, (PAST.length - index) * 2.4 * DAY_MS);
  for (const [index, scene] of ESCALATED.entries()) await play(scene, (ESCALATED.length - index) * HOUR_MS);
  await play(STUCK, 6 * MINUTE_MS);
  // Long enough for the second wake to fail too, which leaves a dead letter.
  behindMs = MINUTE_MS;
  await settle();
  behindMs = 0;
  await worker.stop();

  const think = (agentId: string, signal: AbortSignal) =>
    sleep(3000 + paceOf(agentId) * 2000, undefined, { signal });
  return { board, waker: scriptedAgents(board, think, AGENTS.length) };
}
