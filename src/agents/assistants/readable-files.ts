import { existsSync } from "node:fs";
import { constants, copyFile, lstat, mkdir, readdir, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Env } from "../../config/settings.ts";
import { openReadingGit } from "../../repository/git.ts";
import { findEncrypted, isSecretFile } from "../../repository/secret-files.ts";

/** A larger file is data that no model could read, and would be most of the cost of a copy. */
const MAX_FILE_MB = 10;
const COPIES_AT_ONCE = 64;

export const LEFT_OUT = `git's history, ignored files, files that may hold secrets, and files over ${MAX_FILE_MB} MB`;

interface Listing {
  env: Env;
  signal: AbortSignal;
  /** The files and links that may be read. */
  paths: Set<string>;
  /** Whether the folder holds nothing else, and no link. */
  isPlain: boolean;
}

const hasGit = (folder: string): boolean => existsSync(join(folder, ".git"));

const isInRepository = (folder: string): boolean =>
  hasGit(folder) || (dirname(folder) !== folder && isInRepository(dirname(folder)));

async function listRepository(folder: string, listing: Listing): Promise<void> {
  // Even with nothing to leave out now, its history and settings may hold secrets.
  listing.isPlain = false;
  const git = await openReadingGit(folder, listing.env, listing.signal);
  const listed = await git?.run(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  if (!git || !listed?.ok)
    throw new Error(
      `Git could not list the files in ${folder}, so its secrets cannot be kept from an assistant. Check that \`git status\` works there`,
    );
  const names = listed.text.split("\0").filter((name) => name !== "" && !isSecretFile(name));
  const encrypted = await findEncrypted(git, names);
  for (const name of names.filter((each) => !encrypted.has(each))) {
    const path = resolve(folder, name);
    // Git names a repository inside this one as it does a file.
    if (path === folder || !hasGit(path)) listing.paths.add(path);
    else if ((await realpath(path)) === path) await listRepository(path, listing);
  }
}

async function listFolder(folder: string, listing: Listing): Promise<void> {
  listing.signal.throwIfAborted();
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) await (hasGit(path) ? listRepository : listFolder)(path, listing);
    else if (isSecretFile(path)) listing.isPlain = false;
    else listing.paths.add(path);
    // Some assistants check only how a path is spelled, so a link could lead them out.
    if (entry.isSymbolicLink()) listing.isPlain = false;
  }
}

/** A link is copied as the file that it leads to, if that file may be read too. */
async function copyReadable(path: string, target: string, readable: Set<string>): Promise<void> {
  const real = await realpath(path).catch(() => "");
  const found = readable.has(real) ? await lstat(real).catch(() => null) : null;
  if (!found?.isFile() || found.size > MAX_FILE_MB * 2 ** 20) return;
  await mkdir(dirname(target), { recursive: true });
  await copyFile(real, target, constants.COPYFILE_FICLONE).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT" && error.code !== "EACCES") throw error;
  });
}

/**
 * What an assistant reads reaches its provider unmasked. This gives `folder` if all of it may be read.
 * Otherwise it copies what may be read to `copy`, and gives that.
 */
export async function offerFiles(folder: string, copy: string, env: Env, signal: AbortSignal) {
  const listing: Listing = { env, signal, paths: new Set(), isPlain: true };
  await (isInRepository(folder) ? listRepository : listFolder)(folder, listing);
  if (listing.isPlain) return folder;
  await mkdir(copy);
  const queue = listing.paths.values();
  async function copyRest(): Promise<void> {
    for (const path of queue) {
      signal.throwIfAborted();
      await copyReadable(path, join(copy, path.slice(folder.length)), listing.paths);
    }
  }
  // All must have ended before the copy can be removed.
  for (const result of await Promise.allSettled(Array.from({ length: COPIES_AT_ONCE }, copyRest)))
    if (result.status === "rejected") throw result.reason;
  return copy;
}
