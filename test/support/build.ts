import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";

const SCRIPT = new URL("../../scripts/build.mjs", import.meta.url).href;

/** Builds into `dist` unless a build is there. Workers may race, so a build is moved there only when whole. */
export function ensureBuilt(dist: string) {
  if (existsSync(dist)) return dist;
  const draft = mkdtempSync(`${dist}-`);
  const build = `import(${JSON.stringify(SCRIPT)}).then(({ buildInto }) => buildInto(process.argv[1]))`;
  execFileSync(process.execPath, ["--eval", build, draft]);
  try {
    renameSync(draft, dist);
  } catch (error) {
    rmSync(draft, { recursive: true });
    if (!existsSync(dist)) throw error;
  }
  return dist;
}

/**
 * Gives each test run a build of its own, inside the checkout so that it finds the dependencies.
 * Most files need none, so a run of chosen files builds only when a test calls `builtFile`.
 */
export default function setup({ provide, vitest }) {
  const cache = join(import.meta.dirname, "../../.cache");
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(join(cache, "run-"));
  const [dist, userHome] = [join(folder, "dist"), join(folder, "home")];
  mkdirSync(userHome);
  provide("dist", dist);
  // The commands keep their compiled code in the user's home, so the run's processes share an empty one.
  provide("userHome", userHome);
  if (!vitest.filenamePattern?.length) ensureBuilt(dist);
  return () => rmSync(folder, { recursive: true, force: true });
}
