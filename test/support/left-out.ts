const LEFT_OUT = `Left out of "npm test", since they need more than Node or take minutes:
  npm run test:postgres   the same store and board tests on a real PostgreSQL server, and copying
  npm run test:faults     200 kills on each store (a few were run here)
  npm run test:host       real OpenClaw gateways
.ci/run runs these, and every other suite in package.json.`;

export default function setup() {
  return () => console.log(LEFT_OUT);
}
