const LEFT_OUT = `Left out of "npm test", since they need more than Node or take minutes:
  npm run test:postgres     *.store.test.ts again, and *.postgres.test.ts, on a real PostgreSQL server
  npm run test:host         *.gateway.test.ts, on real OpenClaw gateways
  npm run test:browser      *.browser.test.ts, in Chromium and Firefox
  npm run test:assistants   *.assistants.test.ts, with real coding assistants
  npm run test:models       *.models.test.ts, on real Ollama and llama.cpp servers
  npm run test:package, test:emulators and test:conformance
                            *.registry.test.ts, which install from the npm registry
  npm run test:faults       200 kills on each store (a few were run here)
  npm run simulate:bugs     planted bugs, which the simulation must catch
.ci/run runs them all.`;

/** Ends a whole run by saying what it left out. */
export default function setup({ vitest }) {
  return () => void (vitest.filenamePattern?.length || console.log(LEFT_OUT));
}
