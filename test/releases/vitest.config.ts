import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["test/releases/keep.ts"], globalSetup: ["test/postgres/setup.ts"], testTimeout: 60_000 },
});
