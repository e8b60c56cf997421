import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

// The word before `.test.ts` says what a test needs, and `--mode` chooses the suite that provides it.
const needing = (...words: string[]) => words.map((word) => `{src,test}/**/*.${word}.test.ts`);

const BUILD = "test/support/build.ts";
const IN_MEMORY = "test/support/in-memory.ts";
const POSTGRES = "test/support/postgres/setup.ts";

const isShortButSlow = ({ moduleId }) =>
  /\/(simulation|properties|faults|kill|races|programs|surfaces|manual)\.[^/]+$/.test(moduleId);

/** A fresh clone runs the longest files first, which would leave these to the end, with a core idle. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).toSorted((a, b) => isShortButSlow(b) - isShortButSlow(a));
  }
}

const node = {
  sequence: { sequencer: SlowFirst },
  // Files share a process, so that modules are loaded and optimised once. A test must put back
  // any global that it changes.
  isolate: false,
  unstubEnvs: true,
  // The extra worker fills the time that others spend waiting for another process.
  maxWorkers: availableParallelism() + 1,
  testTimeout: 120_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 30_000 } },
};

const SUITES = {
  test: {
    ...node,
    include: ["{src,test}/**/*.test.ts"],
    exclude: [
      ...needing("postgres", "gateway", "browser", "assistants", "models", "registry"),
      "**/node_modules/**",
    ],
    globalSetup: [IN_MEMORY, BUILD, "test/support/left-out.ts"],
  },
  postgres: {
    ...node,
    include: needing("store", "postgres"),
    globalSetup: [IN_MEMORY, BUILD, POSTGRES],
    // Each query is a round trip here.
    testTimeout: 300_000,
  },
  gateway: {
    include: needing("gateway"),
    globalSetup: [IN_MEMORY, "test/support/gateway/pack.ts"],
    // Files share a process, and with it a gateway.
    isolate: false,
    // A gateway keeps about one core busy.
    maxWorkers: availableParallelism(),
    testTimeout: 300_000,
    hookTimeout: 400_000,
    expect: { poll: { timeout: 150_000, interval: 250 } },
  },
  browser: {
    include: needing("browser"),
    globalSetup: [IN_MEMORY, BUILD],
    // A browser and a server already take two cores.
    fileParallelism: false,
    // Playwright is then loaded once.
    isolate: false,
    testTimeout: 180_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000 } },
  },
  assistants: { include: needing("assistants"), globalSetup: [BUILD], testTimeout: 120_000 },
  models: { include: needing("models"), testTimeout: 300_000, hookTimeout: 300_000 },
  registry: { include: needing("registry"), testTimeout: 600_000, hookTimeout: 600_000 },
  "keep-format": { include: ["test/releases/keep.ts"], globalSetup: [POSTGRES], testTimeout: 60_000 },
};

export default defineConfig(({ mode }) => {
  if (!(mode in SUITES)) throw new Error(`Give --mode one of: ${Object.keys(SUITES).join(", ")}.`);
  // Transformed modules are kept on disk by their content, which saves seconds at the start of every run.
  return { test: { ...SUITES[mode], experimental: { fsModuleCache: true } } };
});
