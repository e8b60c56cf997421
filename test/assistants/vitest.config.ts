import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: new URL("../..", import.meta.url).pathname,
    include: ["test/assistants/*.check.ts"],
    globalSetup: "test/support/build.ts",
    testTimeout: 120_000,
  },
});
