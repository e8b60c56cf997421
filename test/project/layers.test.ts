import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { tempDir } from "../support/board.ts";

const root = join(import.meta.dirname, "../..");
const page = readFileSync(join(root, "docs/architecture.md"), "utf8");
const layers = [...page.matchAll(/^\| (\d+) \| `(\w+)\/` \|/gm)].map(([, level, folder]) => ({
  level: +level,
  folder,
}));

it("the architecture page lists every folder of the source", () => {
  expect(layers.map(({ folder }) => folder).toSorted()).toEqual(readdirSync(join(root, "src")).toSorted());
});

/** The names of those of `files` that the project's lint rules refuse. */
function listRefused(files) {
  const dir = tempDir();
  copyFileSync(join(root, ".oxlintrc.json"), join(dir, ".oxlintrc.json"));
  for (const [file, source] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), source);
  }
  const { stdout } = spawnSync(join(root, "node_modules/.bin/oxlint"), ["--format", "json"], {
    cwd: dir,
    encoding: "utf8",
  });
  return JSON.parse(stdout)
    .diagnostics.map(({ filename }) => filename)
    .toSorted();
}

it("the linter refuses exactly the imports that the architecture page forbids", () => {
  const files = { "src/core/impure.ts": 'export { readFile } from "node:fs";' };
  const forbidden = Object.keys(files);
  for (const from of layers) {
    for (const to of layers.filter((each) => each !== from)) {
      const file = `src/${from.folder}/to-${to.folder}.ts`;
      files[file] = `export { thing } from "../${to.folder}/thing.ts";`;
      if (to.level >= from.level) forbidden.push(file);
    }
  }
  expect(listRefused(files)).toEqual(forbidden.toSorted());
});

it("the linter refuses a query outside store/ and search/", () => {
  const queries = [
    'export { sql } from "kysely";',
    "export const query = (tx) => tx.db;",
    "export const query = ({ db }) => db;",
  ];
  const files = Object.fromEntries(
    layers.flatMap(({ folder }) => queries.map((source, index) => [`src/${folder}/${index}.ts`, source])),
  );
  const forbidden = Object.keys(files).filter((file) => !/^src\/(store|search)\//.test(file));
  expect(listRefused(files)).toEqual(forbidden.toSorted());
});

it("the linter refuses a circle of imports, even of types alone", () => {
  const files = {
    "src/config/a.ts": 'import type { B } from "./b.ts";\nexport type A = B[];',
    "src/config/b.ts": 'import type { A } from "./a.ts";\nexport type B = { a: A };',
  };
  expect(listRefused(files)).toEqual(Object.keys(files));
});
