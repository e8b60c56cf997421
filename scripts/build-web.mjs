import { copyFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

/** Bundles the dashboard into `web/` in `outdir`, and gives esbuild's metafile. */
export async function buildWeb(outdir) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [
      { in: "src/web/main.tsx", out: "app" },
      { in: "src/web/styles/index.css", out: "app" },
    ],
    outdir: `${outdir}/web`,
    bundle: true,
    minify: true,
    // A module would need CORS in the Control UI's frame, which has no origin.
    format: "iife",
    target: ["chrome120", "firefox120", "safari17.2"],
    metafile: true,
    logLevel: "warning",
  });
  await copyFile(`${root}src/web/icon.svg`, `${outdir}/web/icon.svg`);
  return metafile;
}
