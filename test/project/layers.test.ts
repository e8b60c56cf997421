import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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

it("the linter refuses exactly the imports that the architecture page forbids", () => {
  const dir = tempDir();
  copyFileSync(join(root, ".oxlintrc.json"), join(dir, ".oxlintrc.json"));
  const forbidden = [];
  for (const from of layers) {
    mkdirSync(join(dir, "src", from.folder), { recursive: true });
    for (const to of layers.filter((each) => each !== from)) {
      const file = `src/${from.folder}/to-${to.folder}.ts`;
      writeFileSync(join(dir, file), `export { thing } from "../${to.folder}/thing.ts";\n`);
      if (to.level >= from.level) forbidden.push(file);
    }
  }
  writeFileSync(join(dir, "src/core/impure.ts"), 'export { readFile } from "node:fs";\n');

  const { stdout } = spawnSync(join(root, "node_modules/.bin/oxlint"), ["--format", "json"], {
    cwd: dir,
    encoding: "utf8",
  });
  const refused = JSON.parse(stdout).diagnostics.map(({ filename }) => filename);
  expect(refused.toSorted()).toEqual([...forbidden, "src/core/impure.ts"].toSorted());
});
