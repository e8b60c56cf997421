import { lstatSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { expandStars } from "./local-files.ts";
import type { Command } from "./reading.ts";
import { blankStrings, listFound } from "./runs.ts";
import { MAX_VALUE_LENGTH } from "./scope.ts";
import { hasFlag, isUnknown, readOptions, wordSet } from "./words.ts";

/** What a build or an install makes again. */
export const BUILD_FOLDERS = wordSet(
  `node_modules dist build out target coverage .cache .next .nuxt .output .svelte-kit .turbo .vite .parcel-cache
   .nyc_output __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .venv venv htmlcov .gradle _build`,
);
const TEMPORARY = ["/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm", tmpdir()].map((path) =>
  resolve(path),
);
const TEMPORARY_VARIABLE = /^\$(?:\{?(?:TMPDIR|TMP|TEMP|RUNNER_TEMP)\}?|env:te?mp)(?=\/)/i;
/** Each is one file, so `rm -rf node_modules yarn.lock` does no more to it than a plain `rm`. */
const LOCK_FILE =
  /(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|bun\.lockb?|(?:yarn|uv|poetry|Cargo)\.lock)$/;
const DELETING_CALL =
  /\b(?:rmtree|remove_tree|rm_rf?|remove_dir|rimraf(?:Sync)?|removeSync|emptyDirSync)\b|\b(?:rm|rmdir|remove)(?:Sync)?(?=\([^\n]{0,300}recursive)/g;

/** Where the agent works. These are never temporary, even if they lie in a temporary folder. */
export type Homes = readonly string[];

const isInside = (path: string, folder: string): boolean =>
  path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

export const isTemporary = (path: string): boolean => TEMPORARY.some((root) => isInside(path, root));

/** Follows links in as much of the path as exists. */
export function findReal(path: string): string {
  for (let known = path; ; known = dirname(known)) {
    try {
      if (lstatSync(known, { throwIfNoEntry: false }))
        return join(realpathSync.native(known), relative(known, path));
    } catch {
      // It cannot be reached, or is a link to nothing.
    }
    if (known === dirname(known)) return path;
  }
}

function isScratch(path: string, homes: Homes): boolean {
  const [start = ""] = path.split(/[*?[$`]/, 1);
  const touches = (home: string): boolean =>
    isInside(path + sep, home) || home.startsWith(start === path ? path + sep : start);
  return isTemporary(path) && !homes.some((home) => isTemporary(home) && touches(findReal(home)));
}

/** `a/{b,c}` as `a/b` and `a/c`. */
export function expandBraces(word: string): string[] {
  const [, start, list, end] = /^([^{]*)(?<!\$)\{([^{}]*)\}([^{]*)$/.exec(word) ?? [];
  return list === undefined ? [word] : list.split(",").map((item) => `${start}${item}${end}`);
}

/** Whether a path is in a temporary folder or a build folder, with no link that leads out of it. */
function isDisposable(typed: string, { folder, elsewhere }: Command, homes: Homes): boolean {
  const name = typed.replaceAll("\\", "/").replace(TEMPORARY_VARIABLE, "/tmp");
  if (name.length > MAX_VALUE_LENGTH || /^[~$`]|\{[^}]*,/.test(name)) return false;
  if (elsewhere !== null) return isAbsolute(name) && isTemporary(resolve(name));
  // With no folder a link cannot be seen, but a path that ends at one removes only the link.
  if (folder === null && !isAbsolute(name)) return BUILD_FOLDERS.has(name.replace(/^\.\//, ""));
  const path = resolve(folder ?? "", name);
  const base = isAbsolute(name)
    ? [folder, homes[0]].find((each) => each && dirname(each) !== each && isInside(path, each))
    : folder;
  const isBuilt = (each: string): boolean =>
    relative(base || each, each)
      .split(sep)
      .some((part) => BUILD_FOLDERS.has(part));
  if (!isTemporary(path) && (isUnknown(name) || !isBuilt(path))) return false;
  // A link that a last `*` finds is removed, and not followed.
  const [start, end] = /\*[^/]*$/.test(name.slice(-256)) ? [dirname(path), basename(path)] : [path, ""];
  const found = expandStars(start);
  return (found.length > 0 ? found : [start]).every((parent) => {
    const [each, real] = [join(parent, end), join(findReal(parent), end)];
    if (isScratch(real, homes)) return true;
    return Boolean(base) && isBuilt(each) && real === join(findReal(base ?? ""), relative(base ?? "", each));
  });
}

function listDeletedInCode(code: string): string[] {
  const bare = blankStrings(code);
  if (
    /\b(?:os\.remove|unlink(?:Sync)?)\b/.test(bare) &&
    /\b(?:r?glob|walk|listdir|iterdir|readdir)/.test(bare)
  )
    return ["$_"];
  return Array.from(bare.matchAll(DELETING_CALL), ({ index, 0: call }) => {
    const after = code.slice(index + call.length, index + call.length + 300);
    return /^\(\s*["']([^"']+)["']\s*[,)]/.exec(after)?.[1] ?? "$_";
  });
}

/** The paths that a command deletes recursively or in bulk. `$_` stands for any that it does not name. */
export function listDeleted({ program, words, isBulk, isRepeated, inputs, code }: Command): string[] {
  const args = words.slice(1);
  if (/^(?:rm|unlink|shred|srm|rimraf|del-cli|remove-item|ri|del|erase|rd|rmdir)$/.test(program)) {
    const paths = args.filter(
      (word) => !/^(?:-|\/[a-z]$)/i.test(word) || (program === "rm" && word.startsWith("/")),
    );
    const isRecursive =
      /^(?:rimraf|del-cli|shred)$/.test(program) ||
      args.some((word) => /^(?:-[dfiv]*r|--r|\/s$)/i.test(word));
    if (args.some((word) => /^(?:--help|--version|-whatif)$/i.test(word))) return [];
    if (program === "rmdir" && !isRecursive) return [];
    if (isBulk || (paths.length === 0 && (program === "remove-item" || isRecursive || inputs.length > 0)))
      return ["$_"];
    const isMany = (path: string): boolean =>
      (isRepeated && isUnknown(path)) || /[*?]|^\$\(|^`/.test(path.replace(/\$\{[^{}]*\}/g, ""));
    return paths.filter((path) => isMany(path) || (isRecursive && !LOCK_FILE.test(path)));
  }
  if (program === "find") return args.includes("-delete") ? listFound(args) : [];
  if (program === "rsync") {
    const options = readOptions(args);
    const deletes = options.flags.some(({ name }) => name.startsWith("--del"));
    const target = options.operands.at(-1) ?? "$_";
    return deletes && !hasFlag(options, "-n --dry-run --list-only")
      ? [target.includes(":") ? "$_" : target]
      : [];
  }
  return code.flatMap(({ language, text }) => (language === "other" ? listDeletedInCode(text) : []));
}

export const deletesFiles = (command: Command, homes: Homes): boolean =>
  [...new Set(listDeleted(command))].some((typed) =>
    expandBraces(typed).some((path) => !isDisposable(path, command, homes)),
  );
