import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { Board } from "../src/board/board.ts";
import { emptyBoard } from "./boards.ts";
import { type Figure, longestStall, ratio, type Sampler, timed } from "./measure.ts";
import { act, AGENTS, POSTER } from "./patterns.ts";
import { scorePrecedents } from "./precedent-set.ts";
import type { Bench } from "./suite.ts";
import { paragraph, seeded, topic } from "./text.ts";

const search = (board: Board, args: object) => act(board, "ada", "list", args);

const searching =
  (board: Board, text: string): Sampler =>
  () =>
    timed(() => search(board, { search: text }));

function posting(board: Board): Sampler {
  const random = seeded(3);
  return () => {
    const post = { topic: topic(random), body: paragraph(random, 5), subscribers: AGENTS.slice(0, 3) };
    return timed(() => act(board, POSTER, "post", post));
  };
}

/** Searches that give the index the most to do and the reader nothing. */
const HARD: [name: string, args: object][] = [
  ["a phrase of common words that never occurs", { search: '"the the"' }],
  ["a common word, under a filter that nothing meets", { search: "service", agent: "nobody" }],
];

async function* precedentQuality(scratchDir: string): AsyncGenerator<Figure> {
  for (const later of [0, 1000]) {
    const board = await emptyBoard(join(scratchDir, `precedent-${later}`));
    for (const [part, { right, given, due }] of Object.entries(await scorePrecedents(board, later))) {
      const where = `${part} questions, ${later} later bulletins`;
      yield { name: `precedent precision: ${where}`, value: right / given, detail: `${right} of ${given}` };
      yield { name: `precedent recall: ${where}`, value: right / due, detail: `${right} of ${due}` };
    }
    await board.close();
  }
}

export default async function* ({ boardOf, scratchDir }: Bench): AsyncGenerator<Figure> {
  yield* precedentQuality(scratchDir);
  const { board: small } = await boardOf(1000);
  const { board: large, home } = await boardOf(100_000);
  const { size } = await stat(join(home, "bulletins/bulletins.db"));
  yield { name: "disk per bulletin", value: size / 100_000 / 1024, unit: "KiB" };

  for (const [name, text, target] of [
    ["a common word", "service", 10],
    ["three words", "kafka backup latency", undefined],
  ] as const) {
    const sides = { over: searching(large, text), under: searching(small, text) };
    yield await ratio({ name: `search for ${name}: 100,000 ÷ 1,000`, ...sides, target });
  }
  yield await ratio({
    name: "post with precedent: 100,000 ÷ 1,000",
    over: posting(large),
    under: posting(small),
    target: 3,
  });
  for (const [name, args] of HARD) {
    yield await longestStall(`longest stall at 100,000: search for ${name}`, () => search(large, args));
  }
}
