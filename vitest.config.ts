import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    // These need OpenClaw, Chromium or PostgreSQL, and have configurations of their own.
    exclude: ["test/host/**", "test/browser/**", "test/postgres/**", "**/node_modules/**"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
