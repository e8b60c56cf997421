import type { Settings } from "../../src/config/settings.ts";
import type { Store } from "../../src/store/store.ts";
import type { Opinion } from "./actors/opinions.ts";
import type { Fact } from "./checks/second-try.ts";
import type { Tracked } from "./checks/tracked.ts";
import type { Due } from "./due.ts";
import type { Scene, Word } from "./model/state.ts";
import { createRandom } from "./random.ts";
import { agentsReached, drawScenario, type Scenario } from "./scenario.ts";

const START_MS = Date.parse("2030-01-07T12:00:00Z");
/** Faults stop after this many, so that a run can be required to end well. */
const FAULT_BUDGET = 12;

export type Invariant =
  | "promise"
  | "second try"
  | "answers read"
  | "model"
  | "answers kept"
  | "ends"
  | "poster told"
  | "operators told"
  | "objections shown"
  | "wakes"
  | "thread order"
  | "sealed"
  | "no surprise";

export interface Violation {
  invariant: Invariant;
  detail: string;
}

interface Task {
  atMs: number;
  run(): unknown;
}

/** All the state of one run. Nothing happens in it except as a task, and the seed picks which is next. */
export class World {
  readonly seed: number;
  readonly random;
  readonly scenario: Scenario;
  rules;
  reaches;
  home = "";
  store!: Store;
  settings!: Settings;

  /** Never goes back. The clock that the product reads is `nowMs`, which can. */
  elapsedMs = 0;
  skewMs = 0;
  /** All backward jumps together. Each holds up the deliveries then waiting, by as much. */
  setBackMs = 0;
  step = 0;
  tasks: Task[] = [];
  /** Whether anything was committed since the workers last looked. */
  dirty = false;
  lastChangeId = 0;
  /** What the latest transaction did to each bulletin. */
  words = new Map<number, Word>();
  due: Due[] = [];
  paused = false;
  /** When each wake began, on the product's clock. */
  readonly wokenAtMs: number[] = [];

  readonly bulletins: Tracked[] = [];
  readonly facts: Fact[] = [];
  readonly opinions = new Map<string, Opinion>();
  readonly trace: string[] = [];
  readonly counts: Record<string, number> = {};
  violation: Violation | null = null;
  #faultsLeft = FAULT_BUDGET;

  /** If set, no other invariant is checked. */
  readonly #only: Invariant | undefined;

  constructor(seed: number, only?: Invariant) {
    this.seed = seed;
    this.#only = only;
    this.random = createRandom(seed);
    this.scenario = drawScenario(this.random, this.luckFor("scenario"));
    this.rules = this.scenario.rules;
    this.reaches = this.scenario.reaches;
  }

  /** Draws that depend on `key` alone, and so stay the same when the product takes other steps. */
  luckFor(...key: unknown[]) {
    return createRandom(JSON.stringify([this.seed, ...key]));
  }

  /** For the model. A call works with the `reaches` that held when it began. */
  scene(reaches = this.reaches): Scene {
    const wakeable = agentsReached(reaches, "hosted", "command", "broken");
    const all = this.bulletins.map(({ model }) => model);
    return { now: this.nowMs, all, wakeable, broken: agentsReached(reaches, "broken"), words: this.words };
  }

  canWake(agent: string): boolean {
    return agentsReached(this.reaches, "hosted", "command").includes(agent);
  }

  get nowMs(): number {
    return START_MS + this.elapsedMs + this.skewMs;
  }

  after(delayMs: number, run: () => unknown): void {
    this.tasks.push({ atMs: this.elapsedMs + delayMs, run });
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve));
  }

  /** Starts work that takes steps of its own, and so must not be awaited by the task that starts it. */
  start(delayMs: number, work: () => Promise<unknown>): void {
    this.after(delayMs, () => {
      work().catch((error) => this.check(false, "no surprise", () => error.stack));
    });
  }

  takeReadyTask(): Task | undefined {
    const ready = this.tasks.filter(({ atMs }) => atMs <= this.elapsedMs);
    if (ready.length === 0) return undefined;
    const task = this.random.pick(ready);
    this.tasks.splice(this.tasks.indexOf(task), 1);
    return task;
  }

  strikes(fault: keyof Scenario["faults"]): boolean {
    const rate = this.scenario.faults[fault];
    if (rate === 0 || this.#faultsLeft === 0 || !this.random.chance(rate)) return false;
    this.#faultsLeft -= 1;
    this.count(`fault: ${fault}`);
    return true;
  }

  count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  log(text: string): void {
    this.trace.push(`${this.step} ${this.elapsedMs / 1000}s ${text}`);
  }

  /** Records and does not throw, since the product catches what its wakers and senders throw. */
  check(holds: boolean, invariant: Invariant, detail: () => string): void {
    if (!holds && invariant === (this.#only ?? invariant)) this.violation ??= { invariant, detail: detail() };
  }
}
