import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Board } from "../src/board/board.ts";
import { emptyBoard } from "./boards.ts";
import { type Figure, ratio, type Sampler, timed } from "./measure.ts";
import { act, AGENTS, POSTER } from "./patterns.ts";
import type { Bench } from "./suite.ts";
import { paragraph, seeded, topic } from "./text.ts";

// With no environment: a variable such as NODE_EXTRA_CA_CERTS slows every start, and so flatters a ratio.
export const node = (...argv: string[]) => promisify(execFile)(process.execPath, argv, { env: {} });

/** Posts a bulletin, has all but the last of `before + 1` subscribers respond, and times that one. */
export function responding(board: Board, subscribers: string[], before: number): Sampler {
  const random = seeded(subscribers.length);
  return async () => {
    const post = { topic: `${topic(random)} ${Math.random()}`, body: paragraph(random, 5), subscribers };
    const { bulletinId } = await act(board, "operator", "post", post);
    const answer = () => ({ bulletinId, position: "align", response: paragraph(random, 4) });
    for (const agentId of subscribers.slice(0, before)) await act(board, agentId, "respond", answer());
    const last = answer();
    return timed(() => act(board, subscribers[before] ?? "", "respond", last));
  };
}

async function lastResponse(scratchDir: string): Promise<Figure> {
  const board = await emptyBoard(join(scratchDir, "roster"));
  const lastOf = (size: number): Sampler =>
    responding(
      board,
      Array.from({ length: size }, (_, index) => `agent-${index}`),
      size - 1,
    );
  const name = "the last response of a round: 500 ÷ 50 subscribers";
  const figure = await ratio({
    name,
    over: lastOf(500),
    under: lastOf(50),
    target: 15,
    samples: 7,
    warmUps: 1,
  });
  await board.close();
  return figure;
}

async function* bySize({ boardOf }: Bench, size: number): AsyncGenerator<Figure> {
  const [{ board: small }, { board: large }] = [await boardOf(1000), await boardOf(size)];
  const reading = (who: string, args: object) => (board: Board) => () =>
    timed(() => act(board, who, "list", args));
  // The same bulletin on each board, so that only the board's size differs.
  async function sameBulletin(board: Board): Promise<void> {
    const post = { id: "shown", topic: "Shown", body: paragraph(seeded(2), 5), subscribers: AGENTS };
    await act(board, POSTER, "post", post);
    for (const agentId of AGENTS) {
      await act(board, agentId, "respond", {
        bulletinId: "shown",
        position: "align",
        response: paragraph(seeded(2), 4),
      });
    }
  }
  for (const board of [small, large]) await sameBulletin(board);
  const measures: [string, (board: Board) => Sampler][] = [
    ["respond", (board) => responding(board, AGENTS.slice(0, 5), 1)],
    // After the posts above, each board has a full page that this agent owes.
    ["what I owe", reading(AGENTS[4] ?? "", {})],
    ["list by status", reading("ada", { status: "closed" })],
    ["show", reading("ada", { bulletinId: "shown" })],
  ];
  for (const [name, on] of measures) {
    const title = `${name}: ${size.toLocaleString("en")} ÷ 1,000 bulletins`;
    yield await ratio({
      name: title,
      over: on(large),
      under: on(small),
      target: 2,
      samples: 101,
      warmUps: 20,
    });
  }
}

const PEAK_REPORTER = `data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))`;

async function* peakMemory({ boardOf, dist }: Bench): AsyncGenerator<Figure> {
  const [small, large] = [await boardOf(1000), await boardOf(100_000)];
  const argvOf = (home: string, args: string[]): string[] => [join(dist, "cli.js"), "--home", home, ...args];
  const peakOf =
    (home: string): Sampler =>
    async () => {
      const peaks: number[] = [];
      for (const args of [
        ["list"],
        ["list", "--search", "service"],
        ["list", "--as", "ada"],
        ["show", "shown"],
      ]) {
        const { stderr } = await node("--import", PEAK_REPORTER, ...argvOf(home, args));
        peaks.push(Number(stderr.trim().split("\n").at(-1)) / 1024);
      }
      return Math.max(...peaks);
    };
  const name = "peak memory to list, search and show: 100,000 ÷ 1,000";
  yield await ratio({
    name,
    over: peakOf(large.home),
    under: peakOf(small.home),
    target: 1.5,
    samples: 5,
    warmUps: 1,
    unit: "MiB",
  });
}

export default async function* (bench: Bench): AsyncGenerator<Figure> {
  yield await lastResponse(bench.scratchDir);
  for (const size of [10_000, 100_000]) yield* bySize(bench, size);
  yield* peakMemory(bench);
}
