import { join, resolve } from "node:path";
import { findReal } from "../../shell/deletions.ts";
import { type GitCommand, has, readGit } from "../../shell/git.ts";
import type { Command } from "../../shell/reading.ts";
import { isUnknown, listValues } from "../../shell/words.ts";
import {
  type Disk,
  type Finding,
  lacking,
  listSome,
  type Repository,
  showName,
  touching,
} from "./findings.ts";
import { describePush } from "./pushes.ts";
import {
  type Branch,
  type Loss,
  describeBranch,
  describeHistory,
  findCommit,
  GitFailure,
  listCommits,
  listDropped,
  listStashes,
  listUncommitted,
  readAtRisk,
  readBranch,
  readDiff,
  readLines,
  readStatus,
  UNWATCHED,
} from "./repository.ts";
import { markFile } from "./scripts.ts";
import { MOST_TARGETS, survey } from "./survey.ts";

const MOST_BRANCHES = 10;
/** Further files are known by their size and time. */
const MOST_HASHED = 100;

interface Asked {
  disk: Disk;
  git: Repository;
  typed: GitCommand;
  branch: Branch;
  folder: string;
}

const joinLosses = (losses: Loss[]): Loss => ({
  lines: losses.flatMap(({ lines }) => lines),
  gaps: losses.flatMap(({ gaps = [] }) => gaps),
  diffs: losses.flatMap(({ diffs = [] }) => diffs),
  covers: losses.map(({ covers }) => covers),
  hasStatus: losses.some(({ hasStatus }) => hasStatus),
});

/** The changes to tracked files. With `keepsStaged`, only those that are not in the index. */
async function describeChanges(
  { disk, git, folder, branch }: Asked,
  heading: string,
  paths: string[] = [],
  keepsStaged = false,
): Promise<Loss> {
  const isKnown = !paths.some((path) => isUnknown(path) || path.includes("{"));
  const status = await readAtRisk(git, "--untracked-files=no", isKnown ? paths : [], folder);
  disk.isCut ||= status.gap !== null;
  const entries = status.entries.filter(([code]) => !keepsStaged || !code.endsWith(" "));
  const names = entries.map(([, path]) => path);
  return {
    lines: listUncommitted({ ...status, entries }, heading),
    gaps: isKnown ? [] : ["Its paths are unknown, so every change is listed."],
    diffs: await readDiff(
      git,
      "the diff of those uncommitted changes",
      keepsStaged ? ["diff-files"] : ["diff-index", "HEAD"],
      entries.flatMap(([code, path]) => (code === UNWATCHED ? [] : path)),
    ),
    covers: [
      branch.name,
      names.map((path, at) => [path, markFile(join(git.top, path), at < MOST_HASHED ? undefined : 0)]),
    ],
    hasStatus: true,
  };
}

const DISCARDED = "Uncommitted changes that it would discard";

/** What a branch would lose by being set to `name`, or by being deleted. */
async function describeMove({ git }: Asked, branch: string | null, name: string | null): Promise<Loss> {
  const ref = branch === null ? "HEAD" : `refs/heads/${branch}`;
  const [tip, kept] = await Promise.all([findCommit(git, ref), findCommit(git, name ?? "HEAD")]);
  const shown = showName(branch ?? "HEAD");
  if (tip === null) return { lines: [], gaps: [`No branch ${shown} is known here.`], covers: null };
  if (kept === null)
    return {
      lines: [],
      gaps: [`${showName(name ?? "HEAD")} names no commit that is known here.`],
      covers: tip,
    };
  const heading =
    name === null ? `Commits of ${shown} that the current branch lacks` : `Commits that ${shown} would lose`;
  const { lines, ids } = await listDropped(git, heading, ref, tip, kept);
  return {
    lines,
    gaps: ids.length > 0 ? ["Remote branches are as of the last fetch."] : [],
    covers: [branch, ids],
  };
}

async function describeCheckout(asked: Asked): Promise<Loss> {
  const { operands, args } = asked.typed;
  const [first] = operands;
  const [reset] = listValues(asked.typed, "-B -C --force-create");
  const dashes = args.indexOf("--");
  const hasSource =
    asked.typed.verb === "switch" ||
    (dashes >= 0
      ? operands.length > args.length - dashes - 1
      : first === "-" || (first !== undefined && (await findCommit(asked.git, first)) !== null));
  const paths = operands.slice(hasSource ? 1 : 0);
  // With `-f`, an operand that is no commit may be a remote's branch, and then every change goes.
  const isWhole = dashes < 0 && !hasSource && has(asked.typed, "-f --force");
  return joinLosses(
    await Promise.all([
      describeChanges(asked, DISCARDED, isWhole ? [] : paths, !hasSource && !isWhole && paths.length > 0),
      ...(reset === undefined ? [] : [describeMove(asked, reset, first ?? "HEAD")]),
    ]),
  );
}

async function describeClean({ disk, git, typed, folder }: Asked): Promise<Loss> {
  if (typed.args.some(isUnknown)) return { lines: [], gaps: ["Its paths are unknown."], covers: null };
  // Only the flags that choose files are passed on, so that none can undo the dry run.
  const flags = typed.flags.flatMap(({ name }) =>
    /^-[dxXf]$/.test(name) ? name : name === "--force" ? "-f" : [],
  );
  const excluded = listValues(typed, "-e --exclude").map((pattern) => `--exclude=${pattern}`);
  const rows = await readLines(
    git,
    ["clean", "--dry-run", ...flags, ...excluded, "--", ...typed.operands],
    folder,
  );
  const names = rows.flatMap((row) => /^Would remove (.*)/s.exec(row)?.[1] ?? []);
  // Git puts an odd name in quotes, with backslashes.
  const paths = names.map((name) =>
    resolve(folder, name.startsWith('"') ? name.slice(1, -1).replace(/\\(["\\])/g, "$1") : name),
  );
  if (paths.length === 0) return { lines: ["It would delete nothing."], covers: null };
  const found = await survey(
    disk,
    paths.slice(0, MOST_TARGETS).map((path) => ({ path })),
  );
  if (paths.length > MOST_TARGETS) {
    disk.isCut = true;
    found.gaps.push(`It deletes more, and only the first ${MOST_TARGETS} paths were looked into.`);
  }
  return { ...found, covers: [names, found.covers], hasStatus: true };
}

async function describeStashes({ git, typed }: Asked): Promise<Loss> {
  const [action, name = "0"] = typed.operands;
  const all = await listStashes(git);
  const at = /^(?:stash@\{)?(\d+)\}?$/.exec(name)?.[1];
  const lost = action === "drop" && at !== undefined ? all.slice(Number(at), Number(at) + 1) : all;
  const diffs = await Promise.all(
    lost.slice(0, 3).map(async ({ id, line }) => {
      const [stash] = line.split(" ", 1);
      const untracked = await findCommit(git, `${id}^3`);
      return [
        ...(await readDiff(git, `the diff of ${stash}`, ["diff-tree", "-r", `${id}^`, id])),
        ...(untracked
          ? await readDiff(git, `the untracked files of ${stash}`, [
              "diff-tree",
              "-r",
              "--root",
              "--no-commit-id",
              untracked,
            ])
          : []),
      ];
    }),
  );
  return {
    lines: [
      `Stashes that it would drop: ${lost.length} of ${all.length}`,
      ...listSome(
        lost.map(({ line }) => line),
        15,
      ),
    ],
    gaps: lost.length > 3 ? ["Only the first three have their diff shown."] : [],
    diffs: diffs.flat(),
    covers: lost.map(({ id }) => id),
  };
}

async function describeBranches(asked: Asked): Promise<Loss> {
  const { operands } = asked.typed;
  const [first = "", second] = operands;
  if (has(asked.typed, "-m -M -c -C --move --copy"))
    return describeMove(asked, second ?? first, second ? first : "HEAD");
  if (!has(asked.typed, "-d -D --delete")) return describeMove(asked, first, second ?? "HEAD");
  if (operands.length === 0 || operands.some(isUnknown)) {
    const { lines, ids } = await describeHistory(asked.git);
    return { lines, gaps: ["Which branches it deletes is unknown."], covers: ids };
  }
  const losses = await Promise.all(
    operands.slice(0, MOST_BRANCHES).map((name) => describeMove(asked, name, null)),
  );
  const rest = operands.slice(MOST_BRANCHES).map((name) => `refs/heads/${name}`);
  if (rest.length === 0) return joinLosses(losses);
  const { lines, ids } = await listCommits(
    asked.git,
    "Commits of its other branches that the current branch lacks",
    ["--ignore-missing", ...rest, "--not", "HEAD"],
  );
  return joinLosses([...losses, { lines, covers: ids }]);
}

async function describeLoss(asked: Asked): Promise<Loss> {
  const { disk, git, typed, branch, folder } = asked;
  const { verb, operands } = typed;
  if (verb === "push") return describePush(git, typed, branch);
  if (verb === "clean") return describeClean(asked);
  if (verb === "branch") return describeBranches(asked);
  if (verb === "checkout" || verb === "switch") return describeCheckout(asked);
  if (verb === "stash" && /^(?:drop|clear)$/.test(operands[0] ?? "")) return describeStashes(asked);
  if (verb === "rm") return describeChanges(asked, DISCARDED, operands);
  if (verb === "restore")
    return describeChanges(asked, DISCARDED, operands, !has(typed, "-s --source -S --staged"));
  if (verb === "reset" && has(typed, "--hard --merge"))
    return joinLosses(
      await Promise.all([
        describeChanges(asked, DISCARDED),
        describeMove(asked, branch.name, operands[0] ?? "HEAD"),
      ]),
    );
  if (verb === "worktree" && operands[0] === "remove")
    return survey(disk, [{ path: findReal(resolve(folder, operands[1] ?? "")) }]);
  const [changes, history] = await Promise.all([
    describeChanges(asked, "Uncommitted changes"),
    describeHistory(git),
  ]);
  return joinLosses([changes, { lines: history.lines, covers: branch.id }]);
}

/** What a git command would lose or send, and then where it runs. With `isBrief`, only its `covers` is whole. */
export async function describeGit(disk: Disk, command: Command, isBrief: boolean): Promise<Finding> {
  const isRedirected = [...command.wrappers, ...command.words].some((word) =>
    /^(?:--git-dir|--work-tree|GIT_DIR=|GIT_WORK_TREE=)/.test(word),
  );
  if (command.folder === null || isRedirected)
    return lacking(command, "Which repository it acts on is unknown.");
  const folder = findReal(command.folder);
  const found = await disk.findRepository(folder);
  if (!found) return lacking(command, `${showName(folder)} is in no repository that git can read here.`);
  const git = { ...found, isBrief };
  try {
    const branch = await readBranch(git);
    const loss = await describeLoss({ disk, git, typed: readGit(command.words), branch, folder });
    const uncommitted =
      loss.hasStatus || isBrief
        ? []
        : listUncommitted(await readStatus(git), "Uncommitted work, which it leaves alone");
    const lines = [...loss.lines, ...describeBranch(git, branch), ...uncommitted];
    return {
      parts: [touching(command, lines, [...new Set(loss.gaps)])],
      diffs: loss.diffs ?? [],
      covers: [git.top, loss.covers],
    };
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    return lacking(command, `Git could not say what it touches: ${error.message}`);
  }
}
