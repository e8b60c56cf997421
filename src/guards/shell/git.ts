import { existsSync } from "node:fs";
import { join } from "node:path";
import { findAbove, MAX_FILE_BYTES, readStart } from "./local-files.ts";
import { moveTo } from "./scope.ts";
import { listValues, type Options, readOptions, wordSet } from "./words.ts";

const OWN_VALUES = wordSet("-C -c --git-dir --work-tree --namespace --config-env");
const VALUES: Record<string, ReadonlySet<string>> = {
  push: wordSet("-o --push-option --repo --receive-pack --exec"),
  checkout: wordSet("-b -B -U --orphan --conflict --unified --inter-hunk-context"),
  switch: wordSet("-c -C --create --force-create --orphan --conflict"),
  restore: wordSet("-s --source"),
  clean: wordSet("-e --exclude"),
  rebase: wordSet("-x --exec"),
};

export interface GitCommand extends Options {
  verb: string;
  /** The words after the verb. */
  args: string[];
  /** The folders that `-C` moves through. */
  moves: string[];
}

/** `words` begin with git's own name. */
export function readGit(words: readonly string[]): GitCommand {
  const own = readOptions(words.slice(1), OWN_VALUES, 0);
  const [typed = "", ...rest] = own.operands;
  const alias = listValues(own, "-c").findLast((setting) => setting.startsWith(`alias.${typed}=`));
  const [verb = "", ...given] = alias?.slice(alias.indexOf("=") + 1).split(" ") ?? [typed];
  const args = [...given, ...rest];
  const values = Object.hasOwn(VALUES, verb) ? VALUES[verb] : undefined;
  return { verb, args, moves: listValues(own, "-C"), ...readOptions(args, values) };
}

/** Git takes the start of a long flag for the whole of it. */
export function has({ flags }: GitCommand, names: string): boolean {
  const wanted = names.split(" ");
  return flags.some(({ name }) =>
    wanted.some((each) => each === name || (name.length > 3 && each.startsWith(name))),
  );
}

const isForced = (git: GitCommand): boolean => has(git, "-f --force");
export const isForcePush = (git: GitCommand): boolean =>
  has(git, "-f --force --mirror") || git.operands.some((ref) => ref.startsWith("+"));
const isDeletingPush = (git: GitCommand): boolean =>
  has(git, "-d --delete") || git.operands.some((ref) => /^\+?:./.test(ref));

/** One spelling for all the ways to type a git command: no flags of git's own, then the flags in order. */
export function spellGit(git: GitCommand): string[] {
  const { verb } = git;
  const flags = git.flags.map(({ name, value }) => {
    const long = name === "-f" && /^(?:push|checkout|switch|clean|branch|rm)$/.test(verb) ? "--force" : name;
    return value === undefined ? long : `${long}=${value}`;
  });
  const kept = flags.filter((flag) => !/^(?:-[qv]|--quiet|--verbose)$/.test(flag));
  if (verb !== "push") return ["git", verb, ...new Set(kept.toSorted()), ...git.operands];
  const effects = [isForcePush(git) ? "--force" : [], isDeletingPush(git) ? "--delete" : []].flat();
  const others = kept.filter((flag) => !/^(?:-[du]|--set-upstream)$/.test(flag)).toSorted();
  const refs = git.operands.map((ref) => ref.replace(/^\+?:?/, ""));
  return ["git", verb, ...new Set([...effects, ...others]), ...refs];
}

function hasBranch(folder: string | null, name: string): boolean {
  const root = folder && findAbove(folder, ".git");
  if (!root || /(?:^|\/)\.|\/$/.test(name)) return false;
  const read = (path: string) => readStart(join(root, ".git", path), MAX_FILE_BYTES)?.text;
  return Boolean(read(`refs/heads/${name}`) ?? read("packed-refs")?.includes(` refs/heads/${name}\n`));
}

/** Whether `checkout` is given files to overwrite, and not only a branch. */
export function checksOutFiles(git: GitCommand, folder: string | null): boolean {
  const [first, second] = git.operands;
  if (has(git, "-p --patch --ours --theirs --pathspec-from-file") || second !== undefined) return true;
  if (first === undefined || has(git, "-b -B --orphan --detach")) return false;
  if (git.args.slice(0, -1).includes("--")) return true;
  const path = moveTo(folder, first);
  const mayBePath = /^\.|\*|\/$|\.[a-z]{2,4}$/i.test(first) || (path !== null && existsSync(path));
  // Git takes a name that is both for the branch.
  return mayBePath && !hasBranch(folder, first);
}

/** Whether it points a branch at another commit, as `branch -f` does. */
const movesBranch = (git: GitCommand, flags: string): boolean => has(git, flags) && git.operands.length > 0;

/** When each verb rewrites or deletes a remote branch, or discards work. */
const LOSSES = new Map<string, (git: GitCommand, folder: string | null) => boolean>(
  Object.entries({
    push: (git) => isForcePush(git) || isDeletingPush(git) || has(git, "--force-with-lease --prune"),
    reset: (git) => has(git, "--hard --merge"),
    checkout: (git, folder) => isForced(git) || movesBranch(git, "-B") || checksOutFiles(git, folder),
    switch: (git) => isForced(git) || movesBranch(git, "-C --force-create") || has(git, "--discard-changes"),
    restore: (git) => !has(git, "-S --staged") || has(git, "-W --worktree"),
    clean: () => true,
    rm: (git) => isForced(git) && !has(git, "--cached"),
    stash: ({ operands }) => operands[0] === "drop" || operands[0] === "clear",
    branch: (git) => has(git, "-D") || isForced(git),
    worktree: (git) => git.operands[0] === "remove" && isForced(git),
    submodule: isForced,
    reflog: ({ operands }) => /^(?:expire|delete|drop)$/.test(operands[0] ?? ""),
    gc: (git) => listValues(git, "--prune").some((when) => when === "now" || when === "all"),
    prune: () => true,
    "update-ref": (git) => has(git, "-d"),
    "checkout-index": isForced,
    "read-tree": (git) => has(git, "--reset") && has(git, "-u"),
    "filter-branch": () => true,
    "filter-repo": (git) => !has(git, "--analyze"),
  } satisfies Record<string, (git: GitCommand, folder: string | null) => boolean>),
);

export function losesWork(words: readonly string[], folder: string | null): boolean {
  const git = readGit(words);
  return !has(git, "-n --dry-run -h --help") && (LOSSES.get(git.verb)?.(git, folder) ?? false);
}
