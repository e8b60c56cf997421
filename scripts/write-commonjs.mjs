import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { transform } from "esbuild";

/**
 * Writes the chunks of an esbuild result into `outdir`/chunks as CommonJS. On Node 20, only CommonJS can use
 * cached code, and esbuild splits only ES modules into chunks.
 */
export async function writeCommonJs({ outputFiles, metafile }, outdir) {
  const importsOf = new Map(
    Object.entries(metafile.outputs).map(([path, { imports }]) => [basename(path), imports]),
  );
  const importers = new Map();

  /** Cached code cannot call `import()`, so a package is imported by a file that Node loads itself. */
  function loadLazily({ path, external }) {
    if (!external) {
      const chunk = JSON.stringify(`./${basename(path)}`);
      return [`import(${chunk})`, `Promise.resolve().then(() => require(${chunk}))`];
    }
    const [file, call] = [`imports/${path.replaceAll(/\W/g, "-")}.js`, `import(${JSON.stringify(path)})`];
    importers.set(file, `module.exports = () => ${call};\n`);
    return [call, `require("../${file}")()`];
  }

  async function convert({ path, text }) {
    const name = basename(path);
    const lazy = importsOf.get(name).filter(({ kind }) => kind === "dynamic-import");
    let source = text;
    for (const [call, replacement] of lazy.map(loadLazily)) {
      if (!text.includes(call)) throw new Error(`${name} should hold ${call}, and does not.`);
      source = source.replaceAll(call, replacement);
    }
    const { code: compact } = await transform(source, {
      // The extension gives a default import the meaning that it has in Node.
      sourcefile: `${name}.mjs`,
      format: "cjs",
      minifyWhitespace: true,
      define: { "import.meta.filename": "__filename" },
      logOverride: { "empty-import-meta": "error" },
    });
    // Only ES modules need the second set of getters that esbuild puts round a chunk's exports.
    const direct = compact.replace("module.exports=__toCommonJS(", "module.exports=(");
    // Minifying dropped the libraries' comments, which every start would read. A stack needs the lines back.
    const { code } = await transform(direct, { treeShaking: true, banner: '"use strict";' });
    await writeFile(join(outdir, "chunks", name), code);
  }

  for (const folder of ["chunks", "imports"]) await mkdir(join(outdir, folder), { recursive: true });
  await Promise.all(outputFiles.map(convert));
  for (const [file, code] of importers) await writeFile(join(outdir, file), code);
  await writeFile(join(outdir, "package.json"), '{ "type": "commonjs" }\n');
}
