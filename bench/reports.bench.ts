import { spawn } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { type Figure, ratio } from "./measure.ts";
import type { Bench } from "./suite.ts";

const REPORT_PEAK = `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`;

/** The peak resident memory of a whole export through a pipe, in MiB. */
async function exportPeak(dist: string, home: string, size: number): Promise<number> {
  const argv = ["--import", REPORT_PEAK, join(dist, "cli.js"), "export", "--format", "jsonl", "--home", home];
  const child = spawn(process.execPath, argv);
  const report = text(child.stderr);
  let lines = 0;
  for await (const chunk of child.stdout) lines += String(chunk).split("\n").length - 1;
  if (lines !== size) throw new Error(`The export gave ${lines} of ${size} bulletins: ${await report}`);
  return Number(await report) / 1024;
}

export default async function* ({ boardOf, dist }: Bench): AsyncGenerator<Figure> {
  const small = await boardOf(1000);
  const large = await boardOf(100_000);
  yield await ratio({
    name: "peak memory of a whole export: 100,000 ÷ 1,000",
    over: () => exportPeak(dist, large.home, 100_000),
    under: () => exportPeak(dist, small.home, 1000),
    target: 1.5,
    samples: 1,
    warmUps: 0,
    unit: "MiB",
  });
}
