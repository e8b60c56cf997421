const LEFT_OUT = `Left out of "npm test", since they need more than Node or take minutes:
  npm run test:postgres   the same store and board tests on a real PostgreSQL server, and copying
  npm run test:faults     200 kills on each store (a few were run here)
  npm run test:host       real OpenClaw gateways
  npm run test:browser    the dashboard in Chromium and Firefox
  npm run test:assistants real coding assistants, as seats and under guards
  npm run test:package    installing from the tarball and from git
  npm run test:emulators and test:conformance    others' chat emulators, and the MCP conformance suite
.ci/run runs them all.`;

export default function setup({ vitest }) {
  return () => void (vitest.filenamePattern?.length || console.log(LEFT_OUT));
}
