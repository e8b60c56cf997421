import { existsSync, lstatSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { inline, listNames } from "../account/phrases.ts";
import type { Span } from "./find-span.ts";
import { type Git, type GitPath, refuse, showPath } from "../repository/git.ts";

/** A file before or after a change. */
export interface Side {
  path: GitPath;
  mode: string;
  id: string;
}

export interface Change {
  /** Where the file is now, or was before it was deleted. */
  path: GitPath;
  before: Side | null;
  after: Side | null;
}

/** Whatever the repository's settings say, these hide no change. */
export const RAW_FLAGS = ["--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=dirty"];

export const listPaths = (paths: GitPath[]): string => listNames(paths.map(showPath).map(inline));

const without = (excluded: string[]): string[] => [
  "--",
  ":/",
  ...excluded.map((path) => `:(top,exclude)${path}`),
];

const makeSide = (path: GitPath, mode = "", id = ""): Side | null =>
  Number(mode) === 0 ? null : { path, mode, id };

export function parseChanges(items: string[]): Change[] {
  const changes: Change[] = [];
  for (let at = 0; at < items.length;) {
    const [oldMode, newMode, oldId, newId, status = ""] = (items[at++] ?? "").slice(1).split(" ");
    const oldPath = items[at++] ?? "";
    const path = status.startsWith("R") ? (items[at++] ?? "") : oldPath;
    changes.push({ path, before: makeSide(oldPath, oldMode, oldId), after: makeSide(path, newMode, newId) });
  }
  return changes;
}

const LIST_UNTRACKED = ["ls-files", "-z", "--others", "--exclude-standard", "--full-name"];

/** An empty file holds nothing to review, and may be where this command's own output is about to go. */
export async function listUntracked(git: Git, excluded: string[]): Promise<GitPath[]> {
  const hasContent = (path: GitPath): boolean =>
    Boolean(
      lstatSync(Buffer.concat([Buffer.from(`${git.top}/`), Buffer.from(path, "latin1")]), {
        throwIfNoEntry: false,
      })?.size,
    );
  return (await git.list([...LIST_UNTRACKED, ...without(excluded)])).filter(hasContent);
}

/** Stages the working tree in a copy of the index, so that all that follows reads one state of it. */
async function stageWorkingTree(git: Git, excluded: string[], untracked: GitPath[]): Promise<string> {
  const index = join(git.scratch, "working");
  const own = resolve(git.top, (await git.run(["rev-parse", "--git-path", "index"])).text);
  // Git rereads a file that is as new as the index, so the copy must be no newer.
  if (existsSync(own)) await cp(own, index, { preserveTimestamps: true, dereference: true });
  const touched = await git.list(
    ["diff-files", "-z", "--name-only", "--ignore-submodules=dirty", ...without(excluded)],
    { index },
  );
  // A repository within this one is listed with a slash.
  const items = [...touched, ...untracked.map((path) => path.replace(/\/$/, ""))];
  if (items.length > 0)
    await git.list(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { index, items });
  return index;
}

/** The changes of a span, with these untracked files, and which files differ from the last commit. */
export async function listChanges(
  git: Git,
  { base, tip, isWorkingTree }: Pick<Span, "base" | "tip" | "isWorkingTree">,
  excluded: string[],
  untracked: GitPath[],
): Promise<{ changes: Change[]; uncommitted: GitPath[] }> {
  const index = isWorkingTree ? await stageWorkingTree(git, excluded, untracked) : undefined;
  const compare = async (...command: string[]): Promise<Change[]> =>
    parseChanges(await git.list([...command, ...RAW_FLAGS, ...without(excluded)], { index }));
  if (!isWorkingTree)
    return { changes: await compare("diff-tree", "-r", base, tip ?? base), uncommitted: [] };
  const [changes, sinceTip] = await Promise.all([
    compare("diff-index", "--cached", base),
    tip !== null && tip !== base ? compare("diff-index", "--cached", tip) : undefined,
  ]);
  return { changes, uncommitted: (sinceTip ?? changes).map(({ path }) => path) };
}

/** A mistyped path leaves nothing out, and the file that was meant would be sent. */
export async function checkExcluded(git: Git, span: Span, path: string, cwd: string): Promise<void> {
  const ends = span.isWorkingTree ? [span.base] : [span.base, span.tip ?? span.base];
  async function listMatches(spec: string): Promise<GitPath[]> {
    const found = await Promise.all([
      git.run(
        ["diff", "--name-only", "-z", "--no-relative", "--ignore-submodules=dirty", ...ends, "--", spec],
        { cwd },
      ),
      ...(span.isWorkingTree ? [git.run([...LIST_UNTRACKED, "--", spec], { cwd })] : []),
    ]);
    return found.flatMap(({ bytes }) => bytes.toString("latin1").split("\0").filter(Boolean));
  }
  if ((await listMatches(`:(top)${path}`)).length > 0) return;
  const meant = await listMatches(path);
  const fault =
    meant.length > 0 ? `would not leave out ${listPaths(meant)}` : "matches no file of this change";
  throw refuse(
    `--exclude ${inline(path)} ${fault}, so nothing was sent. Write it from the top of the repository.`,
  );
}
