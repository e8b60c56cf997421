import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildInto } from "../../scripts/build.mjs";

/** Gives each test run a build of its own, inside the checkout so that it finds the dependencies. */
export default async function setup({ provide }) {
  const cache = join(import.meta.dirname, "../../.cache");
  mkdirSync(cache, { recursive: true });
  const dist = mkdtempSync(join(cache, "dist-"));
  await buildInto(dist);
  provide("dist", dist);
  return () => rmSync(dist, { recursive: true, force: true });
}
