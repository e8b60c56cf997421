import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { type Env, GROUPS_FILE, SETTINGS_FILE } from "../../config/settings.ts";
import { findHostFolder, findUserHome, HOOK_HOSTS, LAUNCHER } from "./hosts.ts";

const MAX_PATH_LENGTH = 4096;
const DATABASE_FILES = ["", "-wal", "-shm"].map((suffix) => join("bulletins", `bulletins.db${suffix}`));
const MAILROOM_FILES = [SETTINGS_FILE, GROUPS_FILE, "secrets.json", ...DATABASE_FILES];
const HOSTS = Object.values(HOOK_HOSTS);
/** A project's settings can turn off the user's hooks, so these count in any folder. */
const ENDINGS = HOSTS.flatMap(({ folder, files }) => files.map((name) => join(sep, folder, name)));
/** The hook runs the code that is cached here. */
const CODE_CACHE = join(sep, ".cache", "bulletin-tools", "compiled", sep);

/** Follows links, also for a file that is yet to be made. In lower case, as some file systems compare names. */
function findRealPath(path: string): string {
  for (const [known, rest] of [
    [path, ""],
    [dirname(path), basename(path)],
  ] as const) {
    try {
      return join(realpathSync.native(known), rest).toLowerCase();
    } catch {
      // It does not exist, or cannot be reached.
    }
  }
  return path.toLowerCase();
}

/** Whether a name with wildcards could be this one. Only its two ends are compared. */
function mayMatch(pattern: string, name: string): boolean {
  const pieces = pattern.split(/[*?[\]{}]/);
  if (pieces.length === 1) return pattern === name;
  const [start = "", end = ""] = [pieces[0], pieces.at(-1)];
  return name.startsWith(start) && name.endsWith(end) && (start !== "" || !name.startsWith("."));
}

/** The files that say what is guarded, hold the verdicts, or make an assistant run the hook. */
export function findProtectedFiles(home: string, env: Env) {
  let known: string[][] | undefined;
  const listFiles = (): string[][] =>
    (known ??= [
      ...MAILROOM_FILES.map((name) => join(home, name)),
      ...HOSTS.flatMap((host) =>
        [...host.files, LAUNCHER].map((name) => join(findHostFolder(host, env), name)),
      ),
    ].flatMap((file) => [file.toLowerCase().split(sep), findRealPath(file).split(sep)]));

  /** A path as a shell would take it, as far as the hook's own variables tell. */
  const locate = (typed: string, cwd: string): string =>
    resolve(
      cwd,
      typed
        .replace(/^~(?=$|\/)/, () => findUserHome(env))
        .replace(/\$\{?(\w+)\}?/g, (whole, name: string) => (name === "PWD" ? cwd : (env[name] ?? whole))),
    );

  /** With `orAbove`, a folder that holds such a file counts too. */
  function includes(typed: string, cwd: string, orAbove = false): boolean {
    if (typed === "" || typed.length > MAX_PATH_LENGTH || cwd.length > MAX_PATH_LENGTH) return false;
    const path = locate(typed, cwd);
    // A variable that only the shell knows could name the mailroom.
    if (path.includes("$") && [SETTINGS_FILE, GROUPS_FILE].includes(basename(path))) return true;
    return [path.toLowerCase(), findRealPath(path)].some((form) => {
      if (ENDINGS.some((ending) => form.endsWith(ending)) || form.includes(CODE_CACHE)) return true;
      const parts = form.split(sep);
      return listFiles().some(
        (file) =>
          (orAbove ? parts.length <= file.length : parts.length === file.length) &&
          parts.every((part, at) => mayMatch(part, file[at] ?? "")),
      );
    });
  }
  return { locate, includes };
}

export type ProtectedFiles = ReturnType<typeof findProtectedFiles>;
