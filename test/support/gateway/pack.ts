import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, readFile, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { HOST_PACKAGE, installPlugin } from "./host.ts";

export type Packed = { tarball: string; installed: string };

/** The host copies a plugin's files several times as it starts, and over half of them are never run. */
const TYPES_AND_DOCS = /\.(d\.[cm]?ts|map|md|c|h)$/;

async function pack(root: string, dir: string): Promise<Packed> {
  await execa("npm", ["pack", "--pack-destination", dir], { cwd: root });
  const tarball = join(dir, (await readdir(dir))[0]);
  return { tarball, installed: join(dir, "extensions", "bulletin-tools") };
}

/** Packs the checkout into an empty folder, and has the host install it there. */
export async function packPlugin(root: string, dir: string): Promise<Packed> {
  const packed = await pack(root, dir);
  await installPlugin(dir, packed.tarball);
  return packed;
}

/**
 * Lays the tarball out as the host would, with the checkout's copies of its dependencies. That takes
 * a fraction of the time, and no network. deliberation.gateway.test.ts tests the host's real install.
 */
async function unpack(root: string, { tarball, installed }: Packed) {
  await mkdir(installed, { recursive: true });
  await execa("tar", ["-xzf", tarball, "--strip-components=1"], { cwd: installed });
  const { packages } = JSON.parse(await readFile(join(root, "package-lock.json"), "utf8"));
  const filter = (path: string) => !TYPES_AND_DOCS.test(path);
  for (const [path, { dev }] of Object.entries(packages)) {
    if (path && !dev && existsSync(join(root, path)))
      await cp(join(root, path), join(installed, path), { recursive: true, filter });
  }
  await symlink(HOST_PACKAGE, join(installed, "node_modules", "openclaw"), "junction");
}

export default async function setup(project) {
  const dir = await mkdtemp(join(tmpdir(), "bulletin-pack-"));
  const packed = await pack(project.config.root, dir);
  await unpack(project.config.root, packed);
  project.provide("packed", packed);
  return () => rm(dir, { recursive: true, force: true, maxRetries: 5 });
}
