import { existsSync } from "node:fs";
import { join } from "node:path";
import { listNames } from "../../../account/phrases.ts";
import type { EvidencePart } from "../../../core/evidence.ts";
import { count, listSome, type Repository, showName } from "./findings.ts";
import { findEncrypted, isSecretFile } from "../../../repository/secret-files.ts";

const MAX_LIST_BYTES = 512 * 1024;
const MAX_DIFF_BYTES = 12_000;
const MOST_LISTED = 15;
const MOST_DIFFED = 100;
/** Comparing the changes of more commits than this takes too long. */
const MOST_COMPARED = 200;

/** Whatever the repository's settings say, these run no program to check a signature or to make a diff. */
export const LOG = [
  "log",
  "--no-show-signature",
  "--no-notes",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
];
const DIFF = [
  "--no-ext-diff",
  "--no-textconv",
  "--no-color",
  "--no-renames",
  "--ignore-submodules=dirty",
  "--submodule=short",
];

/** The lines that a command prints. It throws if git fails, since an empty list would say that nothing is lost. */
export async function readLines(git: Repository, args: string[], cwd = git.top): Promise<string[]> {
  const { ok, cut, text, errors } = await git.run(args, { cwd, maxBytes: MAX_LIST_BYTES });
  if (!ok && !cut) throw new GitFailure(errors.split("\n", 1)[0]);
  return text
    .split("\n")
    .slice(0, cut ? -1 : undefined)
    .filter(Boolean);
}

export class GitFailure extends Error {}

/** The commit that a name stands for, or null. Only ids are passed on, so that no name is taken for a flag. */
export async function findCommit(git: Repository, name: string): Promise<string | null> {
  const { ok, text } = await git.run([
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${name}^{commit}`,
  ]);
  return ok && /^[\da-f]+$/.test(text) ? text : null;
}

/** What one git command would lose or send. */
export interface Loss {
  lines: string[];
  gaps?: string[];
  diffs?: EvidencePart[];
  covers: unknown;
  /** Whether `lines` already speak of the uncommitted work. */
  hasStatus?: boolean;
}

export interface Branch {
  /** Null if HEAD is detached. */
  name: string | null;
  /** Null before the first commit. */
  id: string | null;
}

export async function readBranch(git: Repository): Promise<Branch> {
  const [{ ok, text }, id] = await Promise.all([
    git.run(["symbolic-ref", "--quiet", "HEAD"]),
    findCommit(git, "HEAD"),
  ]);
  return { name: ok ? text.replace("refs/heads/", "") : null, id };
}

export function describeBranch(git: Repository, { name }: Branch): string[] {
  const user = ["user.name", "user.email"].flatMap((key) => git.settings(key).slice(-1)).map(showName);
  return [
    `The repository ${showName(git.top)} is ${name === null ? "on no branch" : `on the branch ${showName(name)}`}.`,
    ...(user.length > 0 ? [`Commits made here are by ${user.join(", ")}.`] : []),
  ];
}

export interface Status {
  /** Git's two letters for each path from the top, such as `??` for an untracked one. A folder's path ends in a slash. */
  entries: [code: string, path: string][];
  /** Why the list is not whole, if it is not. */
  gap: string | null;
}

export async function readStatus(git: Repository, more: string[] = [], cwd = git.top): Promise<Status> {
  const { ok, cut, text, errors } = await git.run(
    [
      "status",
      "--porcelain",
      "-z",
      "--no-renames",
      "--ignore-submodules=dirty",
      "--untracked-files=normal",
      ...more,
    ],
    { cwd, maxBytes: MAX_LIST_BYTES },
  );
  const entries = text
    .split("\0")
    .slice(0, -1)
    .map((item): [string, string] => [item.slice(0, 2), item.slice(3)]);
  if (cut) return { entries, gap: "Git lists too many uncommitted paths to read them all." };
  return { entries, gap: ok ? null : `Git could not list the uncommitted work: ${errors.split("\n", 1)[0]}` };
}

/** The code of a file that `git status` is told to pass over, by `assume-unchanged` or `skip-worktree`. */
export const UNWATCHED = "hh";

/** The status of these paths, with the files whose edits git would not report. */
export async function readAtRisk(
  git: Repository,
  flag: string,
  paths: string[],
  cwd = git.top,
): Promise<Status> {
  const [status, { text }] = await Promise.all([
    readStatus(git, [flag, "--", ...paths], cwd),
    git.run(["ls-files", "-v", "-z", "--full-name", "--", ...(paths.length > 0 ? paths : [":/"])], { cwd }),
  ]);
  // A sparse checkout marks every file that it leaves out.
  const isSparse = git.settings("core.sparsecheckout").at(-1) === "true";
  const listed = new Set(status.entries.map(([, path]) => path));
  const unwatched = [...text.matchAll(isSparse ? /(?:^|\0)h ([^\0]+)/g : /(?:^|\0)[hsS] ([^\0]+)/g)]
    .map(([, path = ""]): [string, string] => [UNWATCHED, path])
    .filter(([, path]) => !listed.has(path) && existsSync(join(git.top, path)));
  return { ...status, entries: [...status.entries, ...unwatched] };
}

const STATES: Record<string, string> = {
  h: "may have edits, which git is told not to look for",
  "?": "untracked",
  "!": "ignored by git",
  A: "new",
  D: "deleted",
  U: "in conflict",
};
export const nameState = (code: string): string => STATES[code.trim().charAt(0)] ?? "changed";

export function listUncommitted({ entries, gap }: Status, heading = "Uncommitted work"): string[] {
  if (entries.length === 0) return [gap ?? `${heading}: none.`];
  const lines = entries.map(([code, path]) => `${showName(path)} (${nameState(code)})`);
  return [
    `${heading}, in ${count(lines.length, "path")}:`,
    ...listSome(lines, MOST_LISTED),
    ...(gap ? [gap] : []),
  ];
}

export interface Commits {
  ids: string[];
  /** How many there are, by whom, and the latest of them. */
  lines: string[];
}

/** `mark` says more of a commit, given its id and whether the other side of a `...` has the same change. */
export async function listCommits(
  git: Repository,
  heading: string,
  range: string[],
  mark: (id: string, isCopied: boolean) => string = () => "",
): Promise<Commits> {
  const rows = await readLines(git, [...LOG, "--format=%H%x00%m%x00%an <%ae>%x00%as%x00%s", ...range, "--"]);
  const commits = rows.map((row) => row.split("\0"));
  if (commits.length === 0) return { ids: [], lines: [`${heading}: none.`] };
  const authors = listNames([...new Set(commits.map(([, , author = ""]) => author))]);
  // Those with no copy are the ones that matter, so they are the last to be left out.
  const lines = commits
    .toSorted(([, a], [, b]) => Number(a === "=") - Number(b === "="))
    .map(
      ([id = "", side, author, day, subject = ""]) =>
        `${id.slice(0, 8)} ${day} ${author}: ${showName(subject)}${mark(id, side === "=")}`,
    );
  const isCut = rows.reduce((sum, row) => sum + Buffer.byteLength(row) + 1, 0) > MAX_LIST_BYTES * 0.99;
  return {
    ids: commits.map(([id = ""]) => id),
    lines: [
      `${heading}: ${isCut ? "over " : ""}${count(commits.length, "commit")}, by ${authors}`,
      ...listSome(lines, MOST_LISTED),
    ],
  };
}

/** The commits of `tip` that `kept` lacks, each with whether it survives. `ref` is the full name that would lose them. */
export async function listDropped(
  git: Repository,
  heading: string,
  ref: string,
  tip: string,
  kept: string | null,
): Promise<Commits> {
  const except = (kind: string): string[] => [
    ...(ref.startsWith(kind) ? [`--exclude=${ref.slice(kind.length)}`] : []),
    "--exclude=*/HEAD",
  ];
  const others = [
    ...except("refs/heads/"),
    "--branches",
    ...except("refs/remotes/"),
    "--remotes",
    ...except("refs/tags/"),
    "--tags",
  ];
  const [only, [apart = "Infinity"]] = await Promise.all([
    readLines(git, ["rev-list", tip, "--not", ...others, "--"]),
    kept === null ? [] : readLines(git, ["rev-list", "--count", `${kept}...${tip}`, "--"]),
  ]);
  const alone = new Set(only);
  const compared = Number(apart) <= MOST_COMPARED ? ["--cherry-mark"] : [];
  const range = kept === null ? [tip, "--not", ...others] : [...compared, "--right-only", `${kept}...${tip}`];
  return listCommits(git, heading, range, (id, isCopied) => {
    if (isCopied) return " (the same change is kept, in another commit)";
    return alone.has(id) ? " (on no other branch or tag)" : " (also on another branch or tag)";
  });
}

/** The diff that a `log` or `diff-…` command gives, without the files that may hold secrets. `paths` are from the top. */
export async function readDiff(
  git: Repository,
  source: string,
  command: string[],
  given?: string[],
): Promise<EvidencePart[]> {
  if (git.isBrief) return [];
  const [verb = "", ...args] = command;
  const listed =
    given ??
    (
      await git.run([verb, ...DIFF, "--name-only", "-z", ...args, "--"], { maxBytes: MAX_LIST_BYTES })
    ).text.split("\0");
  const paths = [...new Set(listed.map((path) => path.replace(/^\n+/, "")).filter(Boolean))];
  if (paths.length === 0) return [];
  const part = { kind: "touches", source } as const;
  // A file that holds secrets is the one that a reviewer must hear of.
  const names = listNames(
    paths.toSorted((a, b) => Number(isSecretFile(b)) - Number(isSecretFile(a))).map(showName),
    30,
  );
  const tooLong = [{ ...part, text: `It changes ${names}.`, gap: "The diff is too long to show." }];
  if (paths.length > MOST_DIFFED) return tooLong;
  const encrypted = await findEncrypted(git, paths);
  const hidden = paths.filter((path) => encrypted.has(path) || isSecretFile(path));
  const shown = paths.filter((path) => !hidden.includes(path)).map((path) => `:(top,literal)${path}`);
  const gap =
    hidden.length > 0
      ? `It also changes files that may hold secrets, which are not shown: ${listNames(hidden.map(showName))}.`
      : undefined;
  if (shown.length === 0) return [{ ...part, text: null, gap: gap?.replace(" also", "") }];
  const { ok, cut, text } = await git.run(
    [verb, ...DIFF, "--patch", "--unified=2", ...args, "--", ...shown],
    { maxBytes: MAX_DIFF_BYTES },
  );
  if (cut) return tooLong;
  if (!ok) return [{ ...part, text: `It changes ${names}.`, gap: "Git could not make the diff." }];
  // With the ids of a file's contents, a reader could test guesses at a secret that was masked in it.
  return [{ ...part, text: text.replace(/^index .*\n/gm, "").trim(), gap }];
}

/** What exists only in a repository's own `.git` folder. */
export async function describeHistory(git: Repository): Promise<Commits> {
  const [unpushed, stashes, remotes] = await Promise.all([
    listCommits(git, "Commits that no remote had at the last fetch", [
      "--exclude=refs/stash",
      "--all",
      "--not",
      "--remotes",
    ]),
    listStashes(git),
    readLines(git, ["remote"]),
  ]);
  return {
    ids: [...unpushed.ids, ...stashes.map(({ id }) => id)],
    lines: [
      ...(remotes.length === 0 ? ["It has no remote."] : []),
      ...unpushed.lines,
      ...(stashes.length > 0
        ? [
            "Stashes:",
            ...listSome(
              stashes.map(({ line }) => line),
              MOST_LISTED,
            ),
          ]
        : []),
    ],
  };
}

export async function listStashes(git: Repository): Promise<{ id: string; line: string }[]> {
  if ((await findCommit(git, "refs/stash")) === null) return [];
  const rows = await readLines(git, [
    ...LOG,
    "--walk-reflogs",
    "--format=%H%x00%as %an%x00%gs",
    "refs/stash",
    "--",
  ]);
  return rows.map((row, at) => {
    const [id = "", made, subject = ""] = row.split("\0");
    return { id, line: `stash@{${at}} ${made}: ${showName(subject)}` };
  });
}
