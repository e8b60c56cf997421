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

/** The seed that caught it last goes first, and then those of its theme. A seed counts only if it holds without the bug. */
async function hunt({ seed: known, theme, only }, plugin, sound) {
  const all = Array.from({ length: SEEDS }, (_, index) => index + 1);
  const seeds = new Set([known ?? 1, ...all.filter((seed) => sound.themeOf(seed) === theme), ...all]);
  const bugged = await (await loadSimulation([plugin])).openSimulator();
  try {
    for (const seed of seeds) {
      const { violation } = await bugged.simulate(seed, only);
      if (violation && !(await sound.simulate(seed)).violation)
        return `seed ${seed}, "${violation.invariant}"${seed === known ? "" : "; give it this seed in bugs.mjs"}`;
    }
    return null;
  } finally {
    bugged.close();
  }
}

const [words = ""] = process.argv.slice(2);
const bugs = BUGS.filter(({ name }) => name.includes(words));
if (bugs.length === 0) throw new Error(`No bug in test/simulation/bugs.mjs has "${words}" in its name.`);
const plugins = bugs.map(planting);
const sound = await (await loadSimulation()).openSimulator();
let caught = 0;
for (const [index, plugin] of plugins.entries()) {
  const found = await hunt(bugs[index], plugin, sound);
  if (found) caught += 1;
  console.log(found ? `caught  ${plugin.name} (${found})` : `MISSED  ${plugin.name} (${SEEDS} seeds)`);
}
sound.close();
console.log(`Caught ${caught} of ${bugs.length} planted bugs.`);
process.exitCode = caught === bugs.length ? 0 : 1;
