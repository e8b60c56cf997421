import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BUGS } from "../test/simulation/bugs.mjs";
import { loadSimulation, root } from "./simulate-bundle.mjs";

const SEEDS = 1000;

/** The bug goes into the bundle alone. No source file changes. */
function planting({ name, file, find, put }) {
  const path = join(root, "src", file);
  const pattern = new RegExp(find.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+"), "g");
  const source = readFileSync(path, "utf8");
  const places = source.match(pattern)?.length ?? 0;
  if (places !== 1) {
    throw new Error(
      `"${name}" fits ${places} places in src/${file}, not one. Update test/simulation/bugs.mjs.`,
    );
  }
  const planted = { contents: source.replace(pattern, () => put), loader: "ts" };
  return {
    name,
    setup: (build) =>
      build.onLoad({ filter: /\.ts$/ }, (loaded) => (loaded.path === path ? planted : undefined)),
  };
}

/** A seed counts only if it holds without the bug. */
async function hunt(plugin, sound) {
  const bugged = await (await loadSimulation([plugin])).openSimulator();
  try {
    for (let seed = 1; seed <= SEEDS; seed += 1) {
      const { violation } = await bugged.simulate(seed);
      if (violation && !(await sound.simulate(seed)).violation)
        return `seed ${seed}, "${violation.invariant}"`;
    }
    return null;
  } finally {
    bugged.close();
  }
}

const plugins = BUGS.map(planting);
const sound = await (await loadSimulation()).openSimulator();
let caught = 0;
for (const plugin of plugins) {
  const found = await hunt(plugin, sound);
  if (found) caught += 1;
  console.log(found ? `caught  ${plugin.name} (${found})` : `MISSED  ${plugin.name} (${SEEDS} seeds)`);
}
sound.close();
console.log(`Caught ${caught} of ${BUGS.length} planted bugs.`);
process.exitCode = caught === BUGS.length ? 0 : 1;
