import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { installPlugin } from "./host.ts";

export type Packed = { tarball: string; installed: string };

/** Packs the checkout into an empty folder, and has the host install it there. */
export async function packPlugin(root: string, dir: string): Promise<Packed> {
  await execa("npm", ["pack", "--pack-destination", dir], { cwd: root });
  const tarball = join(dir, (await readdir(dir))[0]);
  await installPlugin(dir, tarball);
  return { tarball, installed: join(dir, "extensions", "bulletin-tools") };
}

export default async function setup(project) {
  const dir = await mkdtemp(join(tmpdir(), "bulletin-pack-"));
  project.provide("packed", await packPlugin(project.config.root, dir));
  return () => rm(dir, { recursive: true, force: true });
}
