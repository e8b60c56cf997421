import { type Dirent, existsSync, lstatSync, opendirSync, readlinkSync, type Stats } from "node:fs";
import { basename, dirname, extname, join, relative, resolve, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { formatNumber, listNames } from "../../../account/phrases.ts";
import { BUILD_FOLDERS } from "../../shell/deletions.ts";
import { count, type Disk, listSome, type Repository, showName, showTime } from "./findings.ts";
import { describeHistory, GitFailure, nameState, readAtRisk } from "./repository.ts";

const MOST_GROUPS = 300;
const MOST_EXAMPLES = 5;
const MOST_LINES = 30;
const MOST_REPOSITORIES = 5;
/** The gateway's other work gets a turn after this many files. */
const VISITS_PER_TURN = 2000;

export const MOST_TARGETS = 1000;

/** A real path that is deleted. */
export interface Target {
  path: string;
  /** If set, only the entries of the folder that it picks are deleted, with all that is in them. */
  picks?: (path: string, root: string) => boolean;
  /** Whether `picks` looks at every depth, and at the folder itself. */
  isDeep?: boolean;
  /** A folder. What has a namesake there is not deleted. */
  sparedBy?: string;
}

/** Files of one kind, in one folder of a target, that git could not bring back. */
interface Group {
  state: string;
  total: number;
  examples: string[];
  isBuilt: boolean;
}

/** Why git could not bring back a path, or all under it. With `all`, that is so of every path. */
interface Losses {
  all: string | null;
  paths: Map<string, string>;
}

const OUTSIDE: Losses = { all: "in no git repository", paths: new Map() };
const UNCHECKED: Losses = { all: "perhaps not committed", paths: new Map() };

function look(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    // It is under a file, or in a folder that may not be read.
    return undefined;
  }
}

/** FNV-1a. The hashes of paths are added up, so that their order does not matter and none need be kept. */
function hashPath(path: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < path.length; at++) hash = Math.imul(hash ^ path.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

async function readLosses(git: Repository | null, paths: string[], gaps: Set<string>): Promise<Losses> {
  if (!git) return OUTSIDE;
  // Git says nothing of a path inside an ignored folder, so it is asked about the folders at its top.
  const tops = new Set(paths.map((path) => `:(top,literal)${relative(git.top, path).split(sep, 1)[0]}`));
  const { entries, gap } = await readAtRisk(
    git,
    "--ignored=matching",
    tops.has(":(top,literal)") || tops.size > MOST_GROUPS ? [] : [...tops],
  );
  if (gap) gaps.add(gap);
  const states = entries.map(
    ([code, path]) =>
      [resolve(git.top, path), /[?!h]/.test(code) ? nameState(code) : "has uncommitted changes"] as const,
  );
  return gap ? UNCHECKED : { all: null, paths: new Map(states) };
}

function findState({ all, paths }: Losses, path: string): string | null {
  for (let each = path; each !== dirname(each); each = dirname(each))
    if (paths.has(each)) return paths.get(each) ?? null;
  return all;
}

function describeGroups(groups: Group[], show: (path: string) => string): string[] {
  // The odd file out is what a reviewer could miss, so large groups and build folders come last.
  const sorted = groups.toSorted((a, b) => Number(a.isBuilt) - Number(b.isBuilt) || a.total - b.total);
  return sorted.flatMap(({ state, total, examples }) => {
    if (total > examples.length)
      return `${count(total, "file")} (${state}), such as ${examples.toSorted().slice(0, 3).map(show).join(", ")}`;
    return examples.toSorted().map((path) => {
      const stats = look(path);
      return `${show(path)} (${state}${stats ? `, ${count(stats.size, "byte")}, last written ${showTime(stats.mtimeMs)}` : ""})`;
    });
  });
}

/** What is at these paths, and what of it git could not bring back. It follows no link, and opens no file. */
export async function survey(
  disk: Disk,
  targets: Target[],
): Promise<{ lines: string[]; gaps: string[]; covers: unknown }> {
  const groups = new Map<string, Group>();
  const gaps = new Set<string>();
  const [links, kept, missing, histories]: [string[], string[], string[], string[]] = [[], [], [], []];
  const seen = { files: 0, lost: 0, links: 0, sum: 0, repositories: 0 };
  const commits: string[] = [];
  let last: { branch: string; ending: string; group: Group } | undefined;
  let base = dirname(targets[0]?.path ?? "");
  while (base !== dirname(base) && !targets.every(({ path }) => path.startsWith(base + sep)))
    base = dirname(base);
  const show = (path: string): string => showName(relative(base, path) || ".");

  function noteFile(
    path: string,
    isLink: boolean,
    state: string | null,
    branch: string,
    isBuilt: boolean,
  ): void {
    seen.files++;
    if (isLink && !isBuilt && seen.links++ < MOST_LINES)
      links.push(`${show(path)} -> ${showName(resolve(dirname(path), readlinkSync(path)))}`);
    if (state === null) return void (kept.length < MOST_LINES && kept.push(path));
    seen.lost++;
    seen.sum = (seen.sum + hashPath(path)) % 2 ** 52;
    const ending = isBuilt ? "" : extname(path);
    // Most files are like the one before, and a key for each would double the time.
    if (last?.group.state !== state || last.branch !== branch || last.ending !== ending) {
      const own = `${state}\0${branch}\0${ending}`;
      const key = groups.has(own) || groups.size < MOST_GROUPS ? own : state;
      last = { branch, ending, group: groups.get(key) ?? { state, total: 0, examples: [], isBuilt } };
      groups.set(key, last.group);
    }
    const { group } = last;
    group.total++;
    if (group.examples.length < MOST_EXAMPLES) group.examples.push(path);
  }

  async function noteHistory(top: string): Promise<void> {
    // A worktree or a submodule keeps its commits elsewhere.
    const git =
      look(join(top, ".git"))?.isDirectory() && seen.repositories <= MOST_REPOSITORIES
        ? await disk.findRepository(top)
        : null;
    if (seen.repositories > MOST_REPOSITORIES && look(join(top, ".git"))?.isDirectory()) {
      disk.isCut = true;
      gaps.add(
        `It deletes more than ${MOST_REPOSITORIES} repositories, and the others' commits are not shown.`,
      );
    }
    if (!git) return;
    try {
      const { lines, ids } = await describeHistory(git);
      histories.push(`It deletes the history of the repository ${showName(top)}.`, ...lines);
      commits.push(...ids);
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      gaps.add(`It deletes the repository ${showName(top)}, which git could not read.`);
    }
  }

  /** `branch` is the target's own entry that the folder lies in. `isPicked` is whether all in the folder goes. */
  async function walk(
    target: Target,
    folder: string,
    outer: Losses,
    inherited: string | null,
    branch: string | null,
    isPicked: boolean,
    isBuilt: boolean,
  ) {
    let [losses, state] = [outer, inherited];
    if (existsSync(join(folder, ".git"))) {
      losses =
        ++seen.repositories > MOST_REPOSITORIES
          ? UNCHECKED
          : await readLosses(await disk.findRepository(folder), [folder], gaps);
      state = losses.all;
    }
    let entries;
    try {
      entries = opendirSync(folder, { bufferSize: 256 });
    } catch {
      return void gaps.add("Some folders could not be read.");
    }
    try {
      const prefix = folder.endsWith(sep) ? folder : folder + sep;
      for (let entry: Dirent | null; (entry = entries.readSync());) {
        if (--disk.visitsLeft < 0) {
          disk.isCut = true;
          return void gaps.add("There is more than could be visited, so the counts are too low.");
        }
        if (disk.visitsLeft % VISITS_PER_TURN === 0) await setImmediate(undefined, { signal: disk.signal });
        const path = prefix + entry.name;
        const isSpared =
          target.sparedBy !== undefined &&
          look(target.sparedBy + path.slice(target.path.length)) !== undefined;
        const goes = (isPicked || (target.picks?.(path, target.path) ?? false)) && !isSpared;
        const own = state ?? (losses.paths.size > 0 ? losses.paths.get(path) : null) ?? null;
        const [isHistory, isFolder] = [entry.name === ".git", entry.isDirectory()];
        if (goes && isHistory) await noteHistory(folder);
        else if (goes && !isFolder) noteFile(path, entry.isSymbolicLink(), own, branch ?? folder, isBuilt);
        else if (isFolder && !isHistory && (goes || isSpared || target.isDeep))
          await walk(
            target,
            path,
            losses,
            own,
            branch ?? path,
            goes || isSpared,
            isBuilt || BUILD_FOLDERS.has(entry.name),
          );
      }
    } finally {
      entries.closeSync();
    }
  }

  const repositories = await Promise.all(targets.map(({ path }) => disk.findRepository(dirname(path))));
  const lossesOf = new Map<Repository | null, Losses>();
  for (const git of new Set(repositories))
    lossesOf.set(
      git,
      await readLosses(
        git,
        targets.flatMap(({ path }, at) => (repositories[at] === git ? path : [])),
        gaps,
      ),
    );
  for (const [at, target] of targets.entries()) {
    const { path, picks } = target;
    const git = repositories[at] ?? null;
    const losses = lossesOf.get(git) ?? OUTSIDE;
    const isGits = git !== null && relative(git.top, path).split(sep, 1)[0] === ".git";
    const state = isGits ? "git's own" : findState(losses, path);
    const stats = look(path);
    if (!stats) missing.push(show(path));
    else if (!stats.isDirectory()) noteFile(path, stats.isSymbolicLink(), state, dirname(path), false);
    else if (basename(path) === ".git") await noteHistory(dirname(path));
    else {
      const isPicked = !picks || (target.isDeep === true && picks(path, path));
      await walk(target, path, losses, state, null, isPicked, BUILD_FOLDERS.has(basename(path)));
    }
  }

  const safe = seen.files - seen.lost;
  const lines = [
    ...histories,
    `It deletes ${count(seen.files, "file")}. Paths are from ${showName(base)}.`,
    ...(seen.lost > 0
      ? [
          `Git could not bring back ${formatNumber(seen.lost)} of them:`,
          ...listSome(describeGroups([...groups.values()], show), MOST_LINES),
        ]
      : []),
    ...(safe > 0
      ? [
          `${seen.lost > 0 ? `The other ${formatNumber(safe)}` : "All"} are committed and unchanged:`,
          ...listSome(kept.toSorted().map(show), 10, safe),
        ]
      : []),
    ...(links.length > 0
      ? ["These are links. Each is removed, and what it leads to stays:", ...listSome(links, 10, seen.links)]
      : []),
    ...(missing.length > 0 ? [`Nothing is at ${listNames(missing)}.`] : []),
  ];
  return { lines, gaps: [...gaps], covers: [seen.lost, seen.sum, commits.toSorted()] };
}
