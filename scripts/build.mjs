import { copyFile, readFile, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildWeb } from "./build-web.mjs";
import { copyLicenses } from "./licenses.mjs";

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
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: entries,
    outdir,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    // Every installed file slows a gateway's start, so libraries that only compute are bundled. Those that
    // touch the network or start processes stay installed, where their security fixes can reach them.
    external: Object.keys(installed),
    metafile: true,
    logLevel: "warning",
  });
  await copyLicenses(root, [metafile, await buildWeb(outdir)], `${outdir}/licenses`);
  await copyFile(`${root}src/library/api.ts`, `${outdir}/index.d.ts`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await rm(`${root}dist`, { recursive: true, force: true });
  await buildInto(`${root}dist`);
}
