import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { buildInto } from "../scripts/build.mjs";

// Usage: npm run bench -- [name…] [--keep DIR] [--with SEATS].
// Node 20 cannot run TypeScript, so the chosen files are bundled first.
const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { keep: { type: "string" }, with: { type: "string" } },
});
const here = import.meta.dirname;
const known = readdirSync(here).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(", ")}. Choose among: ${known.join(", ")}.`);
  process.exit(2);
}
const names = positionals.length > 0 ? positionals : known;

// Inside the checkout, so that the bundles find the dependencies.
mkdirSync(join(here, "../.cache"), { recursive: true });
const outdir = mkdtempSync(join(here, "../.cache/bench-"));
process.on("exit", () => rmSync(outdir, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

const dist = join(outdir, "dist");
await buildInto(dist);
await build({
  entryPoints: ["suite.ts", ...names.map((name) => `${name}.bench.ts`)].map((file) => join(here, file)),
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  packages: "external",
  logLevel: "warning",
});

const load = (file) => import(pathToFileURL(join(outdir, file)));
const benchmarks = await Promise.all(names.map(async (name) => (await load(`${name}.bench.js`)).default));
const { runSuite } = await load("suite.js");
const seats = values.with?.split(",").flatMap((word) => word.trim() || []) ?? [];
await runSuite(benchmarks, { workDir: outdir, dist, keepDir: values.keep, seats });
