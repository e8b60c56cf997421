import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { deferCrypto, importRequired, PATCHES, patchLibraries } from "./adapt-libraries.mjs";
import { buildWeb } from "./build-web.mjs";
import { copyLicenses } from "./licenses.mjs";
import { writeCommonJs } from "./write-commonjs.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const FOR_NODE = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
};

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

/** Each command is one file that needs no other to start, so that a hook can block a call if the rest is broken. */
const buildCommands = (outdir) =>
  build({
    ...FOR_NODE,
    entryPoints: { cli: "src/cli/bulletin.ts", "bulletin-post": "src/cli/bulletin-post.ts" },
    outdir,
    format: "cjs",
    define: { "import.meta.dirname": "__dirname" },
  });

/** Bundles the commands, the plugin and the library into `outdir`. */
export async function buildInto(outdir) {
  const manifest = JSON.parse(await readFile(`${root}package.json`, "utf8"));
  const installed = {
    ...manifest.dependencies,
    ...manifest.optionalDependencies,
    ...manifest.peerDependencies,
  };
  const chunks = await build({
    ...FOR_NODE,
    entryPoints: {
      main: "src/cli/main.ts",
      "earlier-post": "src/cli/earlier-post.ts",
      hook: "src/guards/hook/judge-event.ts",
      plugin: "src/openclaw/plugin.ts",
      library: "src/library/index.ts",
    },
    outdir,
    splitting: true,
    format: "esm",
    // A gateway copies every installed file as it starts, so libraries are bundled. The HTTP clients and database
    // drivers stay installed, where their security fixes can reach them. So do those that start processes, which
    // the host's audit would report, and Sapphire's, which ship no licence file that we could pass on.
    external: Object.keys(installed),
    plugins: [patchLibraries(PATCHES), deferCrypto, importRequired(Object.keys(installed))],
    metafile: true,
    write: false,
  });
  await writeCommonJs(chunks, outdir);
  await writeFile(`${outdir}/index.js`, 'exports.openBoard = require("./chunks/library.js").openBoard;\n');
  await writeFile(`${outdir}/plugin.js`, 'module.exports = require("./chunks/plugin.js").default;\n');
  // This package ships no licence file. That of @ai-sdk/provider, from the same repository, covers it.
  const inputs = Object.entries(chunks.metafile.inputs).filter(
    ([path]) => !path.includes("@ai-sdk/provider-utils/"),
  );
  await copyLicenses(
    root,
    [{ inputs: Object.fromEntries(inputs) }, await buildWeb(outdir)],
    `${outdir}/licenses`,
  );
  await buildCommands(outdir);
  await writeTypes(outdir, Object.keys(installed));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await rm(`${root}dist`, { recursive: true, force: true });
  await buildInto(`${root}dist`);
}
