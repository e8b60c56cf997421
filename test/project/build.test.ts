import { join } from "node:path";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { patchLibraries } from "../../scripts/adapt-libraries.mjs";

const PATCH = {
  file: /node_modules.porter2.*js$/,
  find: /function is_v\(/,
  put: 'console.log("patched"); function is_v(',
};

const bundleWith = (patch) =>
  build({
    stdin: { contents: 'import "porter2";', resolveDir: join(import.meta.dirname, "../..") },
    bundle: true,
    write: false,
    logLevel: "silent",
    plugins: [patchLibraries([patch])],
  });

it("patches a bundled library", async () => {
  expect((await bundleWith(PATCH)).outputFiles[0].text).toContain('console.log("patched")');
});

it.each([
  ["file has moved", { file: /porter2.lib.index\.js$/ }],
  ["text has changed", { find: /no such text/ }],
])("fails the build if a patch's %s", async (_, change) => {
  await expect(bundleWith({ ...PATCH, ...change })).rejects.toThrow(/porter2.*Update or remove that patch/);
});
