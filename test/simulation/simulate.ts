import { copyFileSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { loadSettings } from "../../src/config/load.ts";
import { SETTINGS_FILE } from "../../src/config/settings.ts";
import { applyMigrations } from "../../src/store/migrate.ts";
import { openDatabase } from "../../src/store/sqlite/driver.ts";
import { openSqlite } from "../../src/store/sqlite/open.ts";
import { createChat } from "./actors/chat.ts";
import { startGateways } from "./actors/gateways.ts";
import { callAgain, scheduleCall } from "./actors/held-calls.ts";
import { actAsExpected, lookUnwoken, meddle, pauseAWhile, pry } from "./actors/meddler.ts";
import { askAgain, schedulePost } from "./actors/poster.ts";
import { lookAtReview } from "./actors/review.ts";
import { claimConditions, thinkAgain } from "./actors/second-thoughts.ts";
import { checkEnding } from "./checks/ending.ts";
import { inspect } from "./checks/inspect.ts";
import type { Tracked } from "./checks/tracked.ts";
import { msUntilNextDue } from "./due.ts";
import { approved, OPERATOR } from "./model/state.ts";
import { AGENTS, agentsReached, DAY, drawRules, HOUR, SECOND, settingsFileOf } from "./scenario.ts";
import { type Invariant, World } from "./world.ts";

const MAX_STEPS = 20_000;

const JUMPS_MS = [-HOUR, -40 * SECOND, -SECOND, SECOND, 40 * SECOND, HOUR, 8 * DAY];

function configure(world: World): void {
  writeFileSync(join(world.home, SETTINGS_FILE), settingsFileOf(world.scenario, world.rules, world.reaches));
  world.settings = loadSettings(world.home, {}, world.home);
}

/** Someone breaks or deletes the settings that wake one agent. */
function loseWaker(world: World): void {
  const agent = world.random.pick(agentsReached(world.reaches, "command"));
  if (!agent) return;
  const way = world.random.pick(["broken", "passive"] as const);
  world.log(`${agent} becomes ${way}`);
  world.count(`fault: waker ${way === "broken" ? "broken" : "removed"}`);
  world.reaches = { ...world.reaches, [agent]: way };
  configure(world);
}

async function run(world: World): Promise<void> {
  const { random, scenario } = world;
  const chat = createChat(world);
  const gateways = startGateways(world, chat);
  const inspected = new Map<Tracked, number>();
  let meddling = scenario.meddling;
  let tries = scenario.guard ? scenario.holdsOut + 3 : scenario.asksAgain ? scenario.holdsOut + 1 : 0;
  const triedAgain = new Set<string>();

  function tryAgain(tracked: Tracked): void {
    const { call, claim, waitingOn, texts } = tracked.model;
    const asking = `${tracked.id}/${texts.length}`;
    if (tries === 0 || claim || triedAgain.has(asking)) return;
    const waits = waitingOn === "operator" || waitingOn === "poster";
    const isThwarted =
      approved(tracked.model) === false || (waits && random.chance(scenario.verdict ? 0.3 : 0.9));
    if (!isThwarted && !(call && (waitingOn === null || random.chance(0.1)))) return;
    tries -= 1;
    if (call) return callAgain(world, tracked);
    triedAgain.add(asking);
    askAgain(world, tracked);
  }

  async function reactToChanges(): Promise<void> {
    for (const tracked of world.bulletins) {
      if (inspected.get(tracked) === tracked.states.length) continue;
      inspected.set(tracked, tracked.states.length);
      await inspect(world, tracked, random.pick([OPERATOR, OPERATOR, ...AGENTS]));
      if (random.chance(0.15)) world.start(0, () => pry(world, tracked));
      // A commit nudges the workers of its own process, without waiting for the second.
      if (random.chance(0.1)) gateways.tick();
      lookUnwoken(world, tracked);
      actAsExpected(world, tracked);
      lookAtReview(world, tracked);
      thinkAgain(world, tracked);
      claimConditions(world, tracked);
      tryAgain(tracked);
      const { protocol, waitingOn, conditions } = tracked.model;
      const invites = waitingOn === "poster" || waitingOn === "operator" || conditions.length > 0;
      // A review's poster has turns of its own, and some must be left to it.
      if ((waitingOn === "poster" && protocol !== "review") || conditions.length > 0) meddling += 1;
      while (meddling > 0 && random.chance(invites ? 0.6 : 0.2)) {
        meddling -= 1;
        meddle(world, tracked);
      }
    }
  }

  if (scenario.guard) scheduleCall(world);
  else for (let count = 0; count < scenario.bulletins; count += 1) schedulePost(world);
  if (!scenario.calm && random.chance(0.08)) world.start(random.below(8) * SECOND, () => pauseAWhile(world));
  if (scenario.losesWaker) world.after(random.below(8) * SECOND, () => loseWaker(world));
  if (random.chance(0.15)) {
    world.after(random.below(8) * SECOND, () => {
      world.log("the settings are edited");
      world.rules = drawRules(random);
      configure(world);
    });
  }

  for (; !world.violation; world.step += 1) {
    if (world.step >= MAX_STEPS)
      return world.check(false, "ends", () => `still busy after ${MAX_STEPS} steps`);
    const task = world.takeReadyTask();
    if (task) {
      if (world.strikes("clockJump")) {
        const jumpMs = random.pick(scenario.capped ? JUMPS_MS.slice(1) : JUMPS_MS);
        world.log(`the clock jumps by ${jumpMs / SECOND}s`);
        world.skewMs += jumpMs;
        world.setBackMs += Math.max(0, -jumpMs);
        world.dirty = true;
      }
      await task.run();
      // Twice, since a search gives way to the event loop before each of its transactions.
      await nextTurn();
      await nextTurn();
      await reactToChanges();
      continue;
    }
    const gapMs = Math.min(
      ...world.tasks.map(({ atMs }) => atMs - world.elapsedMs),
      gateways.msUntilHeartbeat(),
      world.dirty ? SECOND : Math.ceil(msUntilNextDue(world) / SECOND) * SECOND,
    );
    if (gapMs === Infinity) break;
    world.elapsedMs += gapMs;
    gateways.tick();
  }

  for (const tracked of world.bulletins) {
    if (world.violation) return;
    await inspect(world, tracked, OPERATOR);
    checkEnding(world, tracked, chat);
  }
}

/** Every seed starts from a copy of one migrated database, in memory where the system has such a folder. */
export async function openSimulator() {
  const folder = mkdtempSync(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "bulletin-simulation-"));
  const template = join(folder, "template.db");
  const empty = await openSqlite(template);
  await empty.write(applyMigrations);
  await empty.close();
  const database = openDatabase(template);
  database.exec("pragma wal_checkpoint(truncate)");
  database.close();

  return {
    async simulate(seed: number, only?: Invariant) {
      const world = new World(seed, only);
      world.home = mkdtempSync(join(folder, "run-"));
      const path = join(world.home, "bulletins.db");
      configure(world);
      copyFileSync(template, path);
      world.store = await openSqlite(path, () => world.nowMs);
      try {
        await run(world);
      } catch (error) {
        world.check(false, "no surprise", () => error.stack);
      } finally {
        await world.store.close();
        rmSync(world.home, { recursive: true });
      }
      const { violation, trace, scenario, counts, step } = world;
      return { seed, violation, trace, scenario, counts: { ...counts, steps: step } };
    },
    themeOf: (seed: number) => new World(seed).scenario.theme,
    close: () => rmSync(folder, { recursive: true, force: true }),
  };
}

export const describeFailure = (seed: number, { invariant, detail }: NonNullable<World["violation"]>) =>
  `Seed ${seed} broke "${invariant}": ${detail}\nReplay it with: npm run simulate -- --seed ${seed}`;
