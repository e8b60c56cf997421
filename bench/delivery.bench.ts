import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Board } from "../src/board/board.ts";
import { runWorker } from "../src/delivery/run-worker.ts";
import { couriersFor } from "../src/delivery/wake-courier.ts";
import type { Wake } from "../src/delivery/waker.ts";
import { runDeliveries } from "../src/service/run-deliveries.ts";
import { responding } from "./board.bench.ts";
import { emptyBoard, openBoard, SETTINGS } from "./boards.ts";
import { type Figure, longestStall, quantile, ratio, type Sampler } from "./measure.ts";
import { act, AGENTS } from "./patterns.ts";
import type { Bench } from "./suite.ts";
import { paragraph, seeded, topic } from "./text.ts";

const CHAT_DELAY_MS = 200;
const IDLE_MS = 10_000;
const LOAD_BULLETINS = 200;

const warn = (message: string): void => console.error(message);

async function slowChat(scratchDir: string): Promise<Figure> {
  let requests = 0;
  const discord = createServer((request, response) => {
    const reply = JSON.stringify({ id: String(10 ** 15 + requests++), type: 0, guild_id: "1" });
    request.resume();
    setTimeout(() => response.setHeader("content-type", "application/json").end(reply), CHAT_DELAY_MS);
  }).listen(0, "127.0.0.1");
  await once(discord, "listening");
  const apiBaseUrl = `http://127.0.0.1:${(discord.address() as AddressInfo).port}`;
  const [quiet, chatty] = [
    await emptyBoard(join(scratchDir, "quiet")),
    await emptyBoard(join(scratchDir, "chatty")),
  ];
  const chat = { apiBaseUrl, botToken: "benchmark-token", bulletinBoardChannel: "100000000000000001" };
  await writeFile(join(chatty.home, "bulletin-config.json"), JSON.stringify({ ...SETTINGS, ...chat }));
  const workers = [quiet, chatty].map((board) => runDeliveries(board, {}, "benchmark", warn));
  const answerOn = (board: Board): Sampler => {
    const respond = responding(board, AGENTS.slice(0, 5), 1);
    // Without a pause, the worker would seldom run between calls.
    return (round) => sleep(10).then(() => respond(round));
  };

  const figure = await ratio({
    name: "a tool call with 200 ms chat ÷ with none",
    over: answerOn(chatty),
    under: answerOn(quiet),
    target: 1.2,
    samples: 201,
    warmUps: 50,
  });
  for (const worker of workers) await worker.stop();
  for (const board of [quiet, chatty]) await board.close();
  discord.close().closeAllConnections();
  if (requests === 0) throw new Error("Nothing reached chat, so the figure would mean nothing.");
  return figure;
}

/** A worker whose agents answer at once. */
function withAgents(board: Board, onWake: (wake: Wake) => void, onTold: () => void) {
  const random = seeded(5);
  const couriers = couriersFor(board, {
    name: "benchmark",
    concurrency: 8,
    agents: () => ["one", "two", "three", "asker"],
    async wake(wake) {
      onWake(wake);
      await nextTurn();
      const answer = { bulletinId: wake.bulletinId, position: "align", response: paragraph(random, 4) };
      await act(board, wake.agentId, wake.round === "critique" ? "critique" : "respond", answer);
      return {};
    },
    tell: async () => onTold(),
  });
  return runWorker({ board, role: "benchmark", couriers, warn });
}

async function* whileRunning(board: Board): AsyncGenerator<Figure> {
  const random = seeded(4);
  const post = (on: Board, subscribers: string, protocol: string) =>
    act(on, "asker", "post", {
      topic: `${topic(random)} ${random()}`,
      body: paragraph(random, 5),
      subscribers,
      protocol,
    });
  let wokenAtMs = 0;
  let told = 0;
  const worker = withAgents(
    board,
    () => (wokenAtMs = performance.now()),
    () => (told += 1),
  );
  async function untilTold(count: number): Promise<void> {
    while (told < count) await sleep(5);
    told = 0;
  }

  const other = openBoard(board.home);
  for (const [where, from] of [
    ["the same process", board],
    ["another connection", other],
  ] as const) {
    const delays: number[] = [];
    for (let sample = 0; sample < 21; sample += 1) {
      await sleep(random() * 200);
      await post(from, "one", "majority");
      const committedAtMs = performance.now();
      await untilTold(1);
      delays.push(wokenAtMs - committedAtMs);
    }
    const spread: Figure["spread"] = [quantile(delays, 0.25), quantile(delays, 0.75)];
    yield { name: `from commit to wake: ${where}`, value: quantile(delays, 0.5), spread, unit: "ms" };
  }
  await other.close();

  const stall = await longestStall(
    `longest stall at 100,000: ${LOAD_BULLETINS} deliberations at once`,
    async () => {
      for (let count = 0; count < LOAD_BULLETINS; count += 1) await post(board, "one,two,three", "consensus");
      await untilTold(LOAD_BULLETINS);
    },
  );
  yield { ...stall, target: 200 };

  await sleep(2000);
  const before = process.cpuUsage();
  await sleep(IDLE_MS);
  const { user, system } = process.cpuUsage(before);
  yield { name: "an idle worker at 100,000", value: (user + system) / 10 / IDLE_MS, unit: "% of a core" };
  await worker.stop();
}

export default async function* ({ boardOf, scratchDir }: Bench): AsyncGenerator<Figure> {
  yield await slowChat(scratchDir);
  yield* whileRunning((await boardOf(100_000)).board);
}
