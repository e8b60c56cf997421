import { defineConfig } from "vitest/config";

// The files end in `.check.ts` so that `npm test`, which runs without the emulators, passes them by.
export default defineConfig({
  test: { root: import.meta.dirname, include: ["*.check.ts"], testTimeout: 120_000 },
});
