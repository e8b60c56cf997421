import { constants, copyFile, mkdir, readdir, realpath, stat } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { type Run, runCommand } from "../run-command.ts";

type Running = Omit<Run, "argv" | "input" | "cwd">;

/** Null unless `path` leads to a file that is really inside `folder`. */
async function resolveOwnFile(folder: string, path: string): Promise<string | null> {
  const real = await realpath(path).catch(() => "");
  return real.startsWith(folder + sep) && (await stat(real)).isFile() ? real : null;
}

/** Every file and link under `folder`. */
async function* walk(folder: string, signal: AbortSignal): AsyncGenerator<{ path: string; isLink: boolean }> {
  signal.throwIfAborted();
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* walk(path, signal);
    else yield { path, isLink: entry.isSymbolicLink() };
  }
}

/** A link to one of the folder's own folders is a way out too, since `..` can follow it. */
async function hasWayOut(folder: string, signal: AbortSignal): Promise<boolean> {
  for await (const { path, isLink } of walk(folder, signal))
    if (isLink && (await resolveOwnFile(folder, path)) === null) return true;
  return false;
}

/** In a repository, what git ignores is left out, since installed packages can be many times its size. */
async function* listFiles(folder: string, run: Running): AsyncGenerator<string> {
  // Even a listing runs the file monitor that the repository names, and the repository is not trusted.
  const argv = [
    "git",
    "-c",
    "core.fsmonitor=",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ];
  const { text, failure } = await runCommand({ ...run, argv, input: "", cwd: folder });
  if (failure !== null) {
    for await (const { path } of walk(folder, run.signal)) yield path;
    return;
  }
  for (const name of text.split("\0").filter(Boolean)) {
    const path = join(folder, name);
    // Git names a submodule as it does a file.
    const isFolder = (await realpath(path).catch(() => "")) === path && (await stat(path)).isDirectory();
    if (!isFolder) yield path;
    else for await (const inner of walk(path, run.signal)) yield inner.path;
  }
}

/** Gives `folder` if no link leads out of it. Otherwise it copies the folder's own files to `copy`, and gives that. */
export async function withoutLinks(folder: string, copy: string, run: Running): Promise<string> {
  if (!(await hasWayOut(folder, run.signal))) return folder;
  await mkdir(copy);
  for await (const path of listFiles(folder, run)) {
    run.signal.throwIfAborted();
    const real = await resolveOwnFile(folder, path);
    if (real === null) continue;
    const target = join(copy, path.slice(folder.length));
    await mkdir(dirname(target), { recursive: true });
    await copyFile(real, target, constants.COPYFILE_FICLONE);
  }
  return copy;
}
