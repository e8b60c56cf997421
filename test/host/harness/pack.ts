import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { installPlugin } from "./host.ts";

/** Packs the checkout and installs it once. Most gateways copy that install, which is quicker. */
export default async function setup(project) {
  const dir = await mkdtemp(join(tmpdir(), "bulletin-pack-"));
  await execa("npm", ["pack", "--pack-destination", dir], { cwd: project.config.root });
  const tarball = join(dir, (await readdir(dir))[0]);
  await installPlugin(dir, tarball);
  project.provide("packed", { tarball, installed: join(dir, "extensions", "bulletin-tools") });
  return () => rm(dir, { recursive: true, force: true });
}
