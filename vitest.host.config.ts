import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/host/**/*.test.ts"],
    globalSetup: ["test/host/harness/pack.ts"],
    // A gateway keeps about one core busy.
    maxWorkers: availableParallelism(),
    testTimeout: 300_000,
    hookTimeout: 400_000,
    expect: { poll: { timeout: 150_000, interval: 250 } },
  },
});
