import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

const root = join(import.meta.dirname, "../..");

/** Every test that uses the shared fixtures, itself or through a helper, runs here again on PostgreSQL. */
function usesStore(path, seen = new Set()) {
  if (seen.has(path)) return false;
  seen.add(path);
  const source = readFileSync(path, "utf8");
  if (/\b(testBoard|testStore|testDatabase|databaseFor)\b/.test(source)) return true;
  return [...source.matchAll(/^(?:import .*|\}) from "(\.[^"]+\.ts)"/gm)]
    .map(([, relative]) => join(path, "..", relative))
    .filter((helper) => helper.startsWith(join(root, "test")) && !helper.endsWith("support/board.ts"))
    .some((helper) => usesStore(helper, seen));
}

const testsIn = (folder) =>
  readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory())
      return /node_modules|^test\/(host|browser|package)$/.test(path) ? [] : testsIn(path);
    return path.endsWith(".test.ts") && usesStore(join(root, path)) ? [path] : [];
  });

export default defineConfig({
  root,
  test: {
    ...base.test,
    include: ["test/postgres/*.test.ts", ...testsIn("src"), ...testsIn("test")],
    exclude: [],
    // Each query is a round trip here, and the property tests make many thousands.
    testTimeout: 300_000,
    globalSetup: ["test/support/build.ts", "test/postgres/setup.ts"],
  },
});
