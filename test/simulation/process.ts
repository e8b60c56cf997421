import type { Board } from "../../src/board/board.ts";
import { BulletinError } from "../../src/common/errors.ts";
import type { Work } from "../../src/store/store.ts";
import { followDeadlines } from "./checks/follow.ts";
import { peek } from "./due.ts";
import { agentsReached, OUTSIDER, SECOND } from "./scenario.ts";
import type { World } from "./world.ts";

export const INJECTED = "injected_fault";
export const injected = () => new BulletinError(INJECTED, "An injected fault.");

export interface Process {
  name: string;
  dead: boolean;
  onCrash?(): void;
}

export function crash(world: World, process: Process, when: string): void {
  if (process.dead) return;
  world.log(`${process.name} crashes ${when}`);
  process.dead = true;
  process.onCrash?.();
}

/** Some stalls outlast a lease, so that another worker takes over from one that is still alive. */
export function stallOf(world: World, process: Process): number {
  if (!world.strikes("stall")) return 0;
  const stallMs = world.random.pick([2, 15, 45, 90]) * SECOND;
  world.log(`${process.name} stalls for ${stallMs / SECOND}s`);
  return stallMs;
}

/** Runs within the step of each write that commits. */
type OnWrite = () => Promise<void>;

async function transact<T>(
  world: World,
  process: Process,
  mode: "read" | "write",
  work: Work<T>,
  onWrite?: OnWrite,
) {
  if (process.dead) throw injected();
  world.words = new Map();
  const crashes = world.strikes("crash");
  const commits = crashes ? world.random.chance(0.5) : !world.strikes("storeError");
  try {
    const result = await world.store[mode](async (tx) => {
      const value = await work(tx);
      if (!commits) throw injected();
      return value;
    });
    if (mode === "write") {
      world.dirty = true;
      if ((await peek(world)) > world.lastChangeId) await followDeadlines(world);
      await onWrite?.();
    }
    return result;
  } finally {
    if (crashes) crash(world, process, `${commits ? "after" : "inside"} a ${mode}`);
    else if (!commits) world.log(`a ${mode} fails in ${process.name}`);
  }
}

/** The real store as one process sees it: each transaction waits for its turn, and may go wrong. */
export function boardFor(world: World, process: Process, onWrite?: OnWrite): Board {
  const inTurn =
    (mode: "read" | "write") =>
    <T>(work: Work<T>) =>
      new Promise<T>((resolve, reject) => {
        if (process.dead) return reject(injected());
        world.after(stallOf(world, process), () =>
          transact(world, process, mode, work, onWrite).then(resolve, reject),
        );
      });
  const { watch, close } = world.store;
  return {
    home: world.home,
    env: {},
    settings: () => world.settings,
    hostAgents: () => [...agentsReached(world.reaches, "hosted"), OUTSIDER],
    store: { read: inTurn("read"), write: inTurn("write"), watch, close },
    // What was not injected is caught by the "no surprise" checks.
    logUnexpected() {},
    close,
  };
}
