import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/host/**/*.test.ts"],
    globalSetup: ["test/host/harness/pack.ts"],
    // A starting gateway takes a whole core for half a minute.
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 400_000,
    expect: { poll: { timeout: 150_000, interval: 250 } },
  },
});
