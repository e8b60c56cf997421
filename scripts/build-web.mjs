import { copyFile, mkdir } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const BUNDLED = ["preact", "marked", "diff"];

/** Bundles the dashboard into `web/` in `outdir`. */
export async function buildWeb(outdir) {
  await build({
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
    logLevel: "warning",
  });
  await copyFile(`${root}src/web/icon.svg`, `${outdir}/web/icon.svg`);
  await mkdir(`${outdir}/licenses`, { recursive: true });
  for (const name of BUNDLED)
    await copyFile(`${root}node_modules/${name}/LICENSE`, `${outdir}/licenses/${name}.txt`);
}
