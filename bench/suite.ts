import { cp, mkdtemp, rm } from "node:fs/promises";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import type { Board } from "../src/board/board.ts";
import { buildBoardOnce, openBoard } from "./boards.ts";
import { type Figure, formatFigure, isMissed } from "./measure.ts";

export interface Bench {
  /** This benchmark's own copy of a board with that many bulletins. */
  boardOf(size: number): Promise<{ board: Board; home: string }>;
  /** Emptied when this benchmark ends. */
  scratchDir: string;
  /** Where built boards outlive the run. */
  keepDir?: string | undefined;
  /** A fresh build of the package; the command is `cli.js`. */
  dist: string;
  /** The seats that `--with` names. */
  seats: string[];
}

export type Benchmark = (bench: Bench) => AsyncGenerator<Figure>;

interface Folders {
  workDir: string;
  dist: string;
  /** Where built boards outlive the run. */
  keepDir?: string;
  seats: string[];
}

async function* figuresOf(
  benchmark: Benchmark,
  { workDir, dist, keepDir, seats }: Folders,
): AsyncGenerator<Figure> {
  const scratchDir = await mkdtemp(join(workDir, "scratch-"));
  const copies = new Map<number, { board: Board; home: string }>();
  async function boardOf(size: number) {
    const home = join(scratchDir, `board-${size}`);
    if (!copies.has(size))
      await cp(await buildBoardOnce(keepDir ?? workDir, size), home, { recursive: true });
    const copy = copies.get(size) ?? { board: openBoard(home), home };
    copies.set(size, copy);
    return copy;
  }
  try {
    yield* benchmark({ boardOf, scratchDir, dist, keepDir, seats });
  } finally {
    for (const { board } of copies.values()) await board.close();
    await rm(scratchDir, { recursive: true });
  }
}

/** Prints a Markdown table on standard output, and progress on standard error. */
export async function runSuite(benchmarks: Benchmark[], folders: Folders): Promise<void> {
  console.log(`Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}\n`);
  console.log("| Measure | Median (quartiles) | Target | Detail |\n| --- | --- | --- | --- |");
  for (const benchmark of benchmarks) {
    for await (const figure of figuresOf(benchmark, folders)) {
      console.log(formatFigure(figure));
      if (isMissed(figure)) process.exitCode = 1;
    }
  }
}
