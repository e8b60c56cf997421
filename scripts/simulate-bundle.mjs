import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Bundles the simulation with the product's source, as `plugins` rewrite it, and loads the bundle. */
export async function loadSimulation(plugins = []) {
  // Inside the project, so that the bundle finds its packages.
  mkdirSync(join(root, ".cache"), { recursive: true });
  const folder = mkdtempSync(join(root, ".cache", "simulation-"));
  const outfile = join(folder, "simulate.mjs");
  try {
    await build({
      entryPoints: [join(root, "test/simulation/simulate.ts")],
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      packages: "external",
      logLevel: "silent",
      plugins,
    });
    return await import(pathToFileURL(outfile).href);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
