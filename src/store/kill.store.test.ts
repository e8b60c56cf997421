import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { expect, inject, it, onTestFinished } from "vitest";
import { startPostgres } from "../../test/support/postgres/server.ts";
import { DAY, ENGINE, MINUTE, tempDir, testBoard } from "../../test/support/board.ts";
import { builtFile } from "../../test/support/cli.ts";
import { agentsOn, readJournal } from "../../test/support/faults/agents.ts";
import * as audit from "../../test/support/faults/audit.ts";

const KILLS = Number(process.env.KILLS ?? 9);
const AT_ONCE = 3;
const SETTINGS = { bulletinBoardChannel: "1", maxPostsPerHour: 1e6, maxWakesPerDay: 1e6 };

async function buildVictim() {
  const outfile = builtFile("victim/victim.mjs");
  const entryPoints = [join(import.meta.dirname, "../../test/support/faults/victim.ts")];
  await build({ entryPoints, outfile, external: ["pg"], bundle: true, format: "esm", platform: "node" });
  return outfile;
}

function startVictim(file, home) {
  const child = spawn(process.execPath, [file, home], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const ended = once(child, "exit");
  child.stdout.resume();
  return {
    /** Resolves at its next acknowledged post, or if it dies by itself, which `kill` then reports. */
    wrote: () => Promise.race([once(child.stdout, "data"), ended]),
    async kill() {
      child.kill("SIGKILL");
      expect(await ended).toEqual([null, "SIGKILL"]);
    },
  };
}

/** Each slot kills its process and starts another. One kill in five is blind, and may land in start-up. */
async function killRepeatedly(start, count) {
  let left = count;
  async function slot() {
    while (left > 0) {
      const blind = left % 5 === 0;
      left -= 1;
      const victim = start();
      if (!blind) await victim.wrote();
      await sleep(Math.random() * (blind ? 1000 : 400));
      await victim.kill();
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, slot));
}

/** The same processes must see the outage, outlive it and write again. */
async function crashServerUnderLoad(server, start, home) {
  const victims = Array.from({ length: AT_ONCE }, start);
  const allWrite = () => Promise.all(victims.map(({ wrote }) => wrote()));
  await allWrite();
  await server.stop("immediate");
  const refused = () =>
    new Set(readJournal(home).flatMap(({ code, pid }) => (code === "database_unavailable" ? [pid] : [])));
  await expect.poll(() => refused().size, { timeout: 60_000 }).toBe(AT_ONCE);
  await server.start();
  await allWrite();
  await Promise.all(victims.map(({ kill }) => kill()));
}

/** A survivor finishes the work, on a clock moved past the dead ones' leases and then past every deadline. */
async function finish({ board, clock, worker }) {
  const { drain, warnings } = worker(agentsOn(board).couriers);
  for (const aheadMs of [MINUTE, 2 * MINUTE, DAY, 2 * DAY, 3 * DAY, 11 * DAY]) {
    clock.nowMs = Date.now() + aheadMs;
    await drain();
  }
  return warnings;
}

function summarise(journal, { outbox }) {
  const count = (type) => journal.filter((entry) => entry.type === type).length;
  const cut = count("call") - count("ok") - count("error");
  const takenOver = outbox.filter(({ attempts }) => attempts > 1).length;
  return `${ENGINE}: ${KILLS} kills; ${count("ok")} acknowledged writes, ${cut} calls cut short, ${takenOver} deliveries repeated or taken over.`;
}

it(
  `loses nothing to ${KILLS} kills of writers and workers`,
  { timeout: 120_000 + KILLS * 5000 },
  async () => {
    // On a real disk, so that kills also land while a commit waits for it.
    const disk = inject("tmpOnDisk");
    const server = ENGINE === "postgres" ? await startPostgres({}, disk) : null;
    if (server) onTestFinished(server.close);
    const test = testBoard({ home: tempDir(disk), settings: { ...SETTINGS, database: server?.url } });
    const file = await buildVictim();
    const start = () => startVictim(file, test.home);

    await killRepeatedly(start, Math.ceil(KILLS / 2));
    if (server) await crashServerUnderLoad(server, start, test.home);
    await killRepeatedly(start, Math.floor(KILLS / 2));
    // Before any repeat could make up for a loss.
    audit.expectNothingAcknowledgedLost(readJournal(test.home), await audit.readTables(test.board.store));
    const warnings = await finish(test);

    const journal = readJournal(test.home);
    const tables = await audit.readTables(test.board.store);
    expect(tables.bulletins.length).toBeGreaterThanOrEqual(KILLS * 0.75);
    audit.expectNoTornWrite(tables);
    audit.expectThreadsWholeAndInOrder(journal, tables);
    audit.expectAllEndedAndTold(journal, tables);
    audit.expectWakesBilledAndBounded(journal, tables);
    expect(tables.outbox.filter(({ state }) => state === "pending")).toEqual([]);
    const outage = server ? ["database_unavailable", "commit_unknown"] : [];
    expect(journal.filter(({ type, code }) => type === "error" && !outage.includes(code))).toEqual([]);
    expect(warnings.filter((warning) => !warning.startsWith("Dead letter"))).toEqual([]);
    if (process.env.KILLS) console.info(summarise(journal, tables));
  },
);
