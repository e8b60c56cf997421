import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // These need OpenClaw, Chromium, PostgreSQL or the network, and have configurations of their own.
    exclude: [
      "test/{host,browser,postgres,package}/**",
      "test/chat/emulators/**",
      "test/access/conformance/**",
      "**/node_modules/**",
    ],
    globalSetup: ["test/support/build.ts", "test/support/left-out.ts"],
    // Files share a process, so that modules are loaded and optimised once. A test must put back
    // any global that it changes.
    isolate: false,
    unstubEnvs: true,
    // The extra worker fills the time that others spend waiting for a disk or another process.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
