import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { openTranscript } from "../src/guards/evidence/talk/transcript.ts";
import { formatRows, listRows, writeTranscript } from "../test/support/transcript.ts";
import { type Figure, quantile, timed } from "./measure.ts";
import type { Benchmark } from "./suite.ts";

const MB = 1 << 20;
const SAMPLES = 5;
const FIRST = "Never touch the invoices.";
const SHAPES = { "2 KB outputs": 2000, "25 MB lines": 25 * MB };

/** The user writes once for every 20 calls. */
function fill(host: "claude" | "codex" | "gemini", path: string, outputBytes: number) {
  const address = writeTranscript(path, [{ user: FIRST }], host);
  const output = "ok 1 - it works ".repeat(outputBytes / 16);
  for (let at = 2, size = 0; size < 100 * MB; at += 1) {
    const turn = at % 21 === 0 ? { user: `Now do step ${at}.` } : { command: "npm test", output };
    const text = formatRows(listRows(host, turn, at));
    appendFileSync(path, text);
    size += text.length;
  }
  return address;
}

const heldBytes = (): number => process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers;

const transcript: Benchmark = async function* ({ scratchDir }) {
  for (const host of ["claude", "codex", "gemini"] as const) {
    for (const [shape, outputBytes] of Object.entries(SHAPES)) {
      const path = join(scratchDir, "transcript.jsonl");
      const talk = openTranscript(fill(host, path, outputBytes));
      const samples: number[] = [];
      let grownBytes = 0;
      for (let round = 0; round < SAMPLES; round += 1) {
        const before = heldBytes();
        const watch = setInterval(() => (grownBytes = Math.max(grownBytes, heldBytes() - before)), 1);
        const read = async (): Promise<void> => {
          const heard = await talk?.read(new AbortController().signal);
          if (heard?.parts[0]?.text !== FIRST) throw new Error("The first instruction was not found.");
        };
        samples.push(await timed(read).finally(() => clearInterval(watch)));
      }
      rmSync(path);
      yield {
        name: `Reading a 100 MB transcript of ${host}, with ${shape}`,
        value: quantile(samples, 0.5),
        unit: "ms",
        spread: [quantile(samples, 0.25), quantile(samples, 0.75)],
        target: 500,
        detail: `Heap and buffers grew by ${Math.ceil(grownBytes / MB)} MB at most`,
      } satisfies Figure;
    }
  }
};

export default transcript;
