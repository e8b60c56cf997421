import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Board } from "../src/board/board.ts";
import { runDeliveries } from "../src/service/run-deliveries.ts";
import { openBoard } from "./boards.ts";
import { type Figure, rounded, timed } from "./measure.ts";
import { act, AGENTS } from "./patterns.ts";
import type { Bench } from "./suite.ts";

const BURST = 30;
const SEATS = AGENTS.slice(0, 6);
const ROUNDS = 2;
const STUCK = 12;
const HELD_BULLETINS = 100;
const IDLE_MS = 10_000;

const ANSWER = JSON.stringify({ position: "align", response: "Agreed." });
const answeringAfter = (seconds: number) => ({
  command: ["sh", "-c", `cat > /dev/null; sleep ${seconds}; echo '${ANSWER}'`],
});
const seatedAgents = () => Object.fromEntries(SEATS.map((name) => [name, answeringAfter(3)]));

/** A board with these settings, and the worker that `bulletin serve` runs. */
async function serve(home: string, settings: object) {
  await mkdir(home);
  await writeFile(join(home, "bulletin-config.json"), JSON.stringify(settings));
  const board = openBoard(home);
  const worker = runDeliveries(board, { PATH: process.env.PATH }, "benchmark", () => undefined);
  return { board, stop: () => worker.stop().then(() => board.close()) };
}

async function postMany(board: Board, count: number, subscribers: string[]): Promise<string[]> {
  const ids: string[] = [];
  for (let number = 1; number <= count; number += 1) {
    const text = { topic: `Plan ${number} for ${subscribers.join(", ")}?`, body: "The plan." };
    const post = { ...text, subscribers, protocol: "consensus" };
    ids.push((await act(board, "operator", "post", post)).bulletinId);
  }
  return ids;
}

const loadStates = (board: Board, ids: string[]) =>
  board.store.read(({ db }) =>
    db.selectFrom("bulletins").select(["waiting_on", "resolution"]).where("id", "in", ids).execute(),
  );

const countWaiting = async (board: Board, ids: string[]): Promise<number> =>
  (await loadStates(board, ids)).filter((row) => row.waiting_on === "subscribers").length;

async function untilEnded(board: Board, ids: string[]): Promise<void> {
  while ((await countWaiting(board, ids)) > 0) await sleep(50);
}

const countOtherThanConsensus = async (board: Board, ids: string[]): Promise<number> =>
  (await loadStates(board, ids)).filter(({ resolution }) => resolution !== "consensus").length;

async function* burst(home: string): AsyncGenerator<Figure> {
  const { board, stop } = await serve(home, { roundTimeout: "20s", agents: seatedAgents() });
  const ids = await postMany(board, BURST, SEATS);
  const tookMs = await timed(() => untilEnded(board, ids));
  let [wakes, escalations, moves] = [0, 0, 0];
  for (const bulletinId of ids) {
    const timeline = await act(board, "operator", "timeline", { bulletinId });
    const types = timeline.changes.flatMap(({ events }) => events.map(({ type }) => type));
    wakes += timeline.wakes.length;
    escalations += types.filter((type) => type === "escalated").length;
    moves += types.filter((type) => type === "deadline_moved").length;
  }
  const value = await countOtherThanConsensus(board, ids);
  await stop();
  const detail = `${rounded(tookMs / 1000)} s in all; deadlines moved ${moves} times`;
  yield { name: `a burst of ${BURST}: not closed as consensus`, value, target: 0, detail };
  yield { name: `a burst of ${BURST}: escalations`, value: escalations, target: 0 };
  yield {
    name: `a burst of ${BURST}: wakes more or fewer than one a seat and round`,
    value: Math.abs(wakes - BURST * SEATS.length * ROUNDS),
    target: 0,
    detail: `${wakes} wakes`,
  };
}

async function pastHungAgent(home: string): Promise<Figure> {
  const { board, stop } = await serve(home, {
    agents: { hung: answeringAfter(3600), quick: answeringAfter(0) },
  });
  const stuck = await postMany(board, STUCK, ["hung"]);
  await sleep(1000);
  const quick = await postMany(board, 1, ["quick"]);
  const tookMs = await timed(() => untilEnded(board, quick));
  const [waiting, failed] = [await countWaiting(board, stuck), await countOtherThanConsensus(board, quick)];
  await stop();
  if (failed > 0) throw new Error("The quick agent's bulletin did not close as consensus.");
  return {
    name: `a quick agent's consensus, behind ${STUCK} bulletins for a hung one`,
    value: tookMs / 1000,
    unit: "s",
    target: 5,
    detail: `${waiting} still waiting`,
  };
}

async function measureCpu(home: string, bulletins: number): Promise<number> {
  const { board, stop } = await serve(home, { maxWakesPerDay: 1, agents: seatedAgents() });
  await postMany(board, bulletins, SEATS);
  // Past the one wake that the cap allows.
  await sleep(5000);
  const before = process.cpuUsage();
  await sleep(IDLE_MS);
  const { user, system } = process.cpuUsage(before);
  await stop();
  return (user + system) / 10 / IDLE_MS;
}

async function heldByCap(scratchDir: string): Promise<Figure> {
  const held = await measureCpu(join(scratchDir, "held"), HELD_BULLETINS);
  const idle = await measureCpu(join(scratchDir, "idle"), 0);
  return {
    name: `a worker's processor time: ${HELD_BULLETINS * SEATS.length - 1} wakes held by the cap ÷ none`,
    value: held / idle,
    target: 2,
    detail: `${rounded(held)} ÷ ${rounded(idle)}% of a core`,
  };
}

export default async function* ({ scratchDir }: Bench): AsyncGenerator<Figure> {
  yield await pastHungAgent(join(scratchDir, "hung"));
  yield* burst(join(scratchDir, "burst"));
  yield await heldByCap(scratchDir);
}
