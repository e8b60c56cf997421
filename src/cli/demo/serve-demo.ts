import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Board } from "../../board/board.ts";
import { messageOf } from "../../common/errors.ts";
import { SETTINGS_FILE } from "../../config/settings.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/policy.ts";
import { runWorker } from "../../delivery/run-worker.ts";
import { couriersFor } from "../../delivery/wake-courier.ts";
import type { Waker } from "../../delivery/waker.ts";
import { createWorker } from "../../delivery/worker.ts";
import { startServer } from "../../http/server.ts";
import type { Session } from "../session.ts";
import { ESCALATED, LIVE, STUCK } from "./open-scenes.ts";
import { PAST } from "./past-scenes.ts";
import type { Scene } from "./scene.ts";
import { AGENTS, answerWake, postScene, useTool, withTemporaryBoard } from "./scripted-board.ts";

const SCENES = new Map([...PAST, ...ESCALATED, STUCK, ...LIVE].map((scene) => [scene.post.topic, scene]));
const SETTINGS = { boards: { releases: {} }, agents: { research: {} }, maxWakes: 2 };
const OUTAGE = "Its model provider answered 503 (scripted).";

function scriptedAgents(
  board: Board,
  think: (agentId: string, signal: AbortSignal) => Promise<void>,
  concurrency: number,
): Waker {
  return {
    name: "scripted",
    concurrency,
    agents: () => AGENTS,
    async wake(wake, signal) {
      if (wake.agentId === "legal") throw new Error(OUTAGE);
      await think(wake.agentId, signal);
      await answerWake(board, wake, SCENES.get(wake.bulletin.topic));
      return {};
    },
    // A poster's acts are played from its scene.
    tell: async () => undefined,
  };
}

/** Plays four weeks through the real rules and wakes. Returns agents who take a few seconds over each new answer. */
async function fillSampleBoard(
  board: Board,
  time: { behindMs: number },
  warn: (message: string) => void,
): Promise<Waker> {
  await writeFile(join(board.home, SETTINGS_FILE), JSON.stringify(SETTINGS));
  const paceOf = (agentId: string): number => 1 + ((AGENTS.indexOf(agentId) * 3) % 7);

  const hurried = scriptedAgents(board, async (agentId) => void (time.behindMs -= paceOf(agentId) * 9000), 1);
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
    time.behindMs = agoMs;
    const bulletinId = await postScene(board, scene);
    await settle();
    for (const { by, operation, args } of scene.acts ?? []) {
      time.behindMs -= 7 * MINUTE_MS;
      await useTool(board, by, operation, { ...args, bulletinId });
      await settle();
    }
  }

  for (const [index, scene] of PAST.entries()) await play(scene, (PAST.length - index) * 3.4 * DAY_MS);
  for (const [index, scene] of ESCALATED.entries()) await play(scene, (ESCALATED.length - index) * HOUR_MS);
  await play(STUCK, 6 * MINUTE_MS);
  // Long enough for the second wake to fail too, which leaves a dead letter.
  time.behindMs = MINUTE_MS;
  await settle();
  time.behindMs = 0;
  await worker.stop();

  const think = (agentId: string, signal: AbortSignal) =>
    sleep(3000 + paceOf(agentId) * 2000, undefined, { signal });
  return scriptedAgents(board, think, AGENTS.length);
}

const SCENE_GAP_MS = 45_000;

export const serveDemo = (session: Session, port: number, interrupt: AbortSignal): Promise<void> =>
  withTemporaryBoard(async (board, time) => {
    const waker = await fillSampleBoard(board, time, session.note);
    // Stopping cuts wakes short, which matters to nobody once the mailroom is deleted.
    const warn = (message: string): void => void (interrupt.aborted || session.note(message));
    const server = await startServer({ board, port });
    const worker = runWorker({ board, role: "demo", couriers: couriersFor(board, waker), warn });
    const timers = LIVE.map((scene, index) =>
      setTimeout(
        () => postScene(board, scene).catch((error: unknown) => warn(messageOf(error))),
        index * SCENE_GAP_MS,
      ),
    );
    const signInUrl = server.signInLink("you");
    const message =
      `Open the sample board: ${signInUrl}\n\n` +
      "The link works once. The agents are scripted, and no model is called; the rules, wakes and acts are the real ones.\n" +
      "Ctrl-C stops it and deletes its temporary mailroom.";
    session.print({ status: "ok", message, url: server.url, signInUrl });

    if (!interrupt.aborted) await once(interrupt, "abort");
    for (const timer of timers) clearTimeout(timer);
    await Promise.all([server.close(), worker.stop()]);
  });
