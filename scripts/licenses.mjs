import { copyFile, mkdir, readdir } from "node:fs/promises";
import { basename, join } from "node:path";

/** Copies into `outdir` the licence of every package that esbuild's `metafiles` say was bundled. */
export async function copyLicenses(root, metafiles, outdir) {
  const inputs = metafiles.flatMap((metafile) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  await mkdir(outdir, { recursive: true });
  for (const folder of folders) {
    const file = (await readdir(join(root, folder))).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} is bundled, and has no licence file to ship with it.`);
    await copyFile(join(root, folder, file), join(outdir, `${basename(folder)}.txt`));
  }
}
