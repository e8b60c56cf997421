import { copyFile, mkdir, readFile, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildWeb } from "./build-web.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Bundles the commands, the plugin and the library into `outdir`. */
export async function buildInto(outdir) {
  const manifest = JSON.parse(await readFile(`${root}package.json`, "utf8"));
  const installed = {
    ...manifest.dependencies,
    ...manifest.optionalDependencies,
    ...manifest.peerDependencies,
  };
  const entries = {
    cli: "src/cli/bulletin.ts",
    "bulletin-post": "src/cli/bulletin-post.ts",
    plugin: "src/openclaw/plugin.ts",
    index: "src/library/index.ts",
  };
  await build({
    absWorkingDir: root,
    entryPoints: entries,
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    // Only kysely is bundled: loading its 250 files one by one would triple a command's start-up.
    external: Object.keys(installed),
    logLevel: "warning",
  });
  await buildWeb(outdir);
  await copyFile(`${root}src/library/api.ts`, `${outdir}/index.d.ts`);
  await mkdir(`${outdir}/licenses`, { recursive: true });
  await copyFile(`${root}node_modules/kysely/LICENSE`, `${outdir}/licenses/kysely.txt`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await rm(`${root}dist`, { recursive: true, force: true });
  await buildInto(`${root}dist`);
}
