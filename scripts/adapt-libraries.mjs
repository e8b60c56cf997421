import crypto from "node:crypto";
import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";

/** In the `file` of a bundled library, `find` must match. It is replaced with `put`, or the file is with `whole`. */
export const PATCHES = [
  {
    // The MCP library's validator for Node compiles code as it runs. Its other one does not.
    file: /modelcontextprotocol.server.dist.shimsNode\.mjs$/,
    find: /DefaultJsonSchemaValidator/,
    whole: `
      export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker";
      export { default as process } from "node:process";`,
  },
  {
    // We upload no files, and this is the only function of the module that other calls to Slack use.
    file: /slack.web-api.dist.file-upload\.js$/,
    find: /exports\.warnIfNotUsingFilesUploadV2 =/,
    whole: "exports.warnIfNotUsingFilesUploadV2 = () => {};",
  },
  {
    // This main file loads its parts in a way that a bundler cannot follow.
    file: /jsonc-parser.lib.umd.main\.js$/,
    find: /factory\(require, exports\)/,
    whole: 'export * from "../esm/main.js";',
  },
  {
    // Commander starts a process only for a subcommand that is a program of its own, and we have none.
    file: /commander.lib.command\.js$/,
    find: /require\('node:child_process'\)/,
    put: "undefined",
  },
];

/** An esbuild plugin. The build fails if a patch finds nothing to change, as after a library's upgrade. */
export const patchLibraries = (patches) => ({
  name: "patch-libraries",
  setup(bundler) {
    const unused = new Set(patches);
    for (const patch of patches) {
      bundler.onLoad({ filter: patch.file }, async ({ path }) => {
        const source = await readFile(path, "utf8");
        if (!patch.find.test(source)) return undefined;
        unused.delete(patch);
        return { contents: patch.whole ?? source.replace(patch.find, patch.put) };
      });
    }
    bundler.onEnd(() => ({
      errors: [...unused].map(({ file, find }) => ({
        text: `No bundled file that matches ${file} holds ${find}. Update or remove that patch in scripts/adapt-libraries.mjs.`,
      })),
    }));
  },
});

/** An esbuild plugin. Chunks are first built as ES modules, so what a library requires must be imported. */
export const importRequired = (installed) => ({
  name: "import-required",
  setup(bundler) {
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind }) =>
      kind === "require-call" && (isBuiltin(path) || installed.includes(path))
        ? { path, namespace: "imported" }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "imported" }, ({ path }) => ({
      contents: `import imported from "${path}"; module.exports = imported;`,
    }));
  },
});

/** An esbuild plugin. Our own code loads `node:crypto` at its first call, since a command that only reads makes none. */
export const deferCrypto = {
  name: "defer-crypto",
  setup(bundler) {
    const functions = Object.keys(crypto).filter(
      (name) => /^[a-z]/.test(name) && typeof crypto[name] === "function",
    );
    bundler.onResolve({ filter: /^node:crypto$/ }, ({ path, importer, namespace }) => {
      if (namespace === "deferred") return { path, external: true };
      return namespace === "file" && !importer.includes("node_modules")
        ? { path, namespace: "deferred" }
        : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: "deferred" }, ({ path }) => ({
      contents: functions
        .map((name) => `export const ${name} = (...args) => require("${path}").${name}(...args);`)
        .join("\n"),
    }));
  },
};
