import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { adaptLibraries } from "./adapt-libraries.mjs";
import { buildWeb } from "./build-web.mjs";
import { copyLicenses } from "./licenses.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Node 20 cannot import the declarations as TypeScript, so the script that reads them is bundled first. */
async function writeTypes(outdir, external) {
  await mkdir(`${root}.cache`, { recursive: true });
  const dir = await mkdtemp(`${root}.cache/types-`);
  try {
    const outfile = `${dir}/types.mjs`;
    const entryPoints = [`${root}scripts/published-types.mjs`];
    await build({ entryPoints, outfile, bundle: true, format: "esm", platform: "node", external });
    const { types } = await import(pathToFileURL(outfile).href);
    const options = await readFile(`${root}src/library/options.ts`, "utf8");
    await writeFile(`${outdir}/index.d.ts`, options.slice(options.indexOf("export")) + types);
  } finally {
    await rm(dir, { recursive: true });
  }
}

/** Leaves the import of `source` to `output`, a file that is built apart. */
const importBuilt = (source, output) => ({
  name: "import-built",
  setup: (bundler) => bundler.onResolve({ filter: source }, () => ({ path: output, external: true })),
});

/** What runs before every tool call is one file, since loading it as twenty chunks would slow each call. */
const buildHook = (outdir) =>
  build({
    absWorkingDir: root,
    entryPoints: { hook: "src/guards/hook/judge-event.ts" },
    outdir,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    plugins: [importBuilt(/\/await-board\.ts$/, "./hook-wait.js")],
    logLevel: "warning",
  });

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
    "hook-wait": "src/guards/hook/await-board.ts",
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
    // A gateway copies every installed file as it starts, so libraries are bundled. The HTTP clients and database
    // drivers stay installed, where their security fixes can reach them. So do those that start processes, which
    // the host's audit would report, and Sapphire's, which ship no licence file that we could pass on.
    external: Object.keys(installed),
    // Its main file loads its parts in a way that a bundler cannot follow.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    plugins: [importBuilt(/\/judge-event\.ts$/, "./hook.js"), adaptLibraries(Object.keys(installed))],
    metafile: true,
    logLevel: "warning",
  });
  // This package ships no licence file. That of @ai-sdk/provider, from the same repository, covers it.
  const inputs = Object.entries(metafile.inputs).filter(
    ([path]) => !path.includes("@ai-sdk/provider-utils/"),
  );
  await copyLicenses(
    root,
    [{ inputs: Object.fromEntries(inputs) }, await buildWeb(outdir)],
    `${outdir}/licenses`,
  );
  await buildHook(outdir);
  await writeTypes(outdir, Object.keys(installed));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await rm(`${root}dist`, { recursive: true, force: true });
  await buildInto(`${root}dist`);
}
