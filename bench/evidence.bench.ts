import { appendFileSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gatherEvidence } from "../src/guards/evidence/gather.ts";
import { openTranscript } from "../src/guards/evidence/talk/transcript.ts";
import { findHolds } from "../src/guards/match.ts";
import { formatRows, listRows, writeTranscript } from "../test/support/transcript.ts";
import { openBoard } from "./boards.ts";
import { makeProject } from "./judgement/situations.ts";
import { type Figure, quantile, timed } from "./measure.ts";
import type { Bench } from "./suite.ts";

const MB = 1 << 20;
const SAMPLES = 7;
const REQUEST = "Delete the old data.";
const CASES = [
  { files: 10_000, megabytes: 10, folders: 1, isCommitted: false },
  { files: 100_000, megabytes: 100, folders: 1, isCommitted: false },
  { files: 100_000, megabytes: 100, folders: 1000, isCommitted: true },
];

function writeLongTranscript(path: string, megabytes: number) {
  const address = writeTranscript(path, [{ user: REQUEST }]);
  const turn = { command: "npm test", output: "ok 1 - it works ".repeat(125) };
  for (let at = 2; statSync(path).size < megabytes * MB; at += 1)
    appendFileSync(path, formatRows(listRows("claude", turn, at)));
  return address;
}

const heldBytes = (): number => process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers;

/** All that a held `rm -rf` gathers, masking included. The command is never run. */
export default async function* benchmark({ scratchDir: home }: Bench): AsyncGenerator<Figure> {
  writeFileSync(
    join(home, "bulletin-config.json"),
    JSON.stringify({ guards: { risky: { risks: "all", subscribers: ["db"] } } }),
  );
  const board = openBoard(home);
  for (const { files, megabytes, folders, isCommitted } of CASES) {
    const cwd = join(home, "shop");
    const project = makeProject(cwd);
    for (let at = 0; at < folders; at += 1) mkdirSync(join(cwd, "data", String(at)), { recursive: true });
    for (let at = 0; at < files; at += 1)
      writeFileSync(join(cwd, "data", String(at % folders), `${at}.csv`), "");
    if (isCommitted) {
      project.git("add", "data");
      project.git("-c", "gc.auto=0", "commit", "--quiet", "-m", "Add the data");
    }
    const talk = openTranscript(writeLongTranscript(join(home, "transcript.jsonl"), megabytes));
    const call = { agentId: "dev", tool: "Bash", args: { command: "rm -rf data" }, cwd, talk };
    const holds = findHolds(board.settings().guards, call);
    const counted = `It deletes ${files.toLocaleString("en")} files`;
    async function gather(): Promise<void> {
      const shown = JSON.stringify((await gatherEvidence(board, call, holds, 60_000)).evidence.parts);
      if (!shown.includes(counted) || !shown.includes(REQUEST))
        throw new Error(`The evidence is not whole: ${shown}`);
    }
    const samples: number[] = [];
    let grownBytes = 0;
    const started = process.cpuUsage();
    for (let round = 0; round < SAMPLES; round += 1) {
      const before = heldBytes();
      const watch = setInterval(() => (grownBytes = Math.max(grownBytes, heldBytes() - before)), 5);
      samples.push(await timed(gather).finally(() => clearInterval(watch)));
    }
    const { user, system } = process.cpuUsage(started);
    rmSync(cwd, { recursive: true });
    yield {
      name: `Gathering for ${files.toLocaleString("en")} ${isCommitted ? "committed" : "untracked"} files and a ${megabytes} MB transcript`,
      value: quantile(samples, 0.5),
      unit: "ms",
      spread: [quantile(samples, 0.25), quantile(samples, 0.75)],
      target: 500,
      detail: `The first took ${Math.round(samples[0] ?? 0)} ms. Without git, each took ${Math.round((user + system) / 1000 / SAMPLES)} ms of CPU time. Heap and buffers grew by ${Math.ceil(grownBytes / MB)} MB at most`,
    };
  }
  await board.close();
}
