import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { cp, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import type { Board } from "../src/board/board.ts";
import { type Figure, ratio, rounded, timed } from "./measure.ts";
import type { Bench } from "./suite.ts";
import type * as Boards from "./boards.ts";
import type * as Patterns from "./patterns.ts";
import { openBoard } from "./boards.ts";
import { act } from "./patterns.ts";

const RELEASE = "256eab5";
const SIZE = 100_000;

/** Release 1.0.0's own helpers for benchmarks, and so its board, from this repository's history. */
async function loadRelease(dir: string): Promise<typeof Boards & typeof Patterns> {
  await mkdir(dir);
  execFileSync("git", [
    "archive",
    "--output",
    join(dir, "release.tar"),
    RELEASE,
    "src",
    "bench",
    "package.json",
  ]);
  execFileSync("tar", ["-xf", "release.tar"], { cwd: dir });
  const outfile = join(dir, "release.js");
  await build({
    stdin: {
      contents: 'export * from "./boards.ts"; export * from "./patterns.ts";',
      resolveDir: join(dir, "bench"),
    },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    logLevel: "warning",
  });
  return import(pathToFileURL(outfile).href);
}

/** Steadier than the time on the clock, when the cores are shared. */
async function measureCpuMs(work: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export default async function* ({ scratchDir, keepDir = scratchDir }: Bench): AsyncGenerator<Figure> {
  const release = await loadRelease(join(scratchDir, "release"));
  const built = await release.buildBoardOnce(join(keepDir, "format-1"), SIZE);
  const home = join(scratchDir, "upgraded");
  await cp(built, home, { recursive: true });
  const [before, now] = [release.openBoard(built), openBoard(home)];
  const results = new Map<Board, unknown>();
  const measure = (board: Board, run: typeof act) => () =>
    measureCpuMs(async () => results.set(board, await run(board, "operator", "stats", {})));
  const [over, under] = [measure(now, act), measure(before, release.act)];
  try {
    let clockMs = 0;
    const value = await measureCpuMs(
      async () => (clockMs = await timed(() => now.store.read(async () => null))),
    );
    yield {
      name: "upgrading 100,000 bulletins from format 1",
      value,
      unit: "ms of CPU",
      detail: `${rounded(clockMs)} ms in all`,
    };

    const sides = { over, under, warmUps: 0, unit: "ms of CPU" };
    yield await ratio({
      ...sides,
      name: "statistics of 100,000 ÷ the release's, the first time",
      samples: 1,
    });
    yield await ratio({ ...sides, name: "statistics of 100,000 ÷ the release's", samples: 3, target: 0.2 });

    const added = [
      "usage",
      "unmetered",
      "endedWithNoHuman",
      "neededHuman",
      "noHumanRate",
      "changedByObjection",
    ];
    const shared = JSON.stringify(results.get(now), (key, each: unknown) =>
      added.includes(key) ? undefined : each,
    );
    assert.deepEqual(JSON.parse(shared), results.get(before));
  } finally {
    await before.close();
    await now.close();
  }
}
