import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { EvidencePart } from "../../../core/evidence.ts";
import { type GitCommand, has } from "../../shell/git.ts";
import { isUnknown, listValues } from "../../shell/words.ts";
import { listSome, type Repository, showName, showTime } from "./findings.ts";
import {
  type Branch,
  type Loss,
  findCommit,
  listCommits,
  listDropped,
  LOG,
  readDiff,
  readLines,
} from "./repository.ts";
import { reduceUrl } from "../../../repository/secret-files.ts";

const MOST_BRANCHES = 6;

/** One ref that a push sets. With no `source`, it deletes it. */
interface Update {
  source: string | null;
  target: string;
}

const shorten = (ref: string): string => ref.replace(/^(?:refs\/)?heads\//, "");

async function listUpdates(git: Repository, push: GitCommand, remote: string, { name }: Branch) {
  const [mode] = git.settings("push.default").slice(-1);
  const [upstream] = git.settings(`branch.${name}.merge`).slice(-1);
  const typed = push.operands.slice(1);
  const specs = (typed.length > 0 ? typed : git.settings(`remote.${remote}.push`)).map((spec) =>
    spec.replace(/^\+/, ""),
  );
  const isMirror = has(push, "--mirror") || git.settings(`remote.${remote}.mirror`).includes("true");
  const isMatching = specs.includes(":") || (specs.length === 0 && mode === "matching");
  const isAll = isMirror || has(push, "--all --branches") || specs.some((spec) => spec.includes("*"));
  const places = ["refs/heads/", `refs/remotes/${remote}/`];
  const rows =
    isAll || isMatching
      ? await readLines(git, ["for-each-ref", "--format=%(objectname) %(refname)", ...places])
      : [];
  const [ours = new Map<string, string>(), theirs = new Map<string, string>()] = places.map(
    (place) =>
      new Map(
        rows
          .map((row) => row.split(" "))
          .flatMap(([id = "", ref = ""]) =>
            ref.startsWith(place) ? [[ref.slice(place.length), id] as const] : [],
          ),
      ),
  );
  if (isAll || isMatching) {
    const gone =
      isMirror || has(push, "--prune")
        ? [...theirs.keys()].filter((each) => each !== "HEAD" && !ours.has(each))
        : [];
    const changed = [...ours].filter(([each, id]) => theirs.get(each) !== id && (isAll || theirs.has(each)));
    return {
      marks: rows,
      updates: [
        ...gone.map((target): Update => ({ source: null, target })),
        ...changed.map(([target]): Update => ({ source: target, target })),
      ],
    };
  }
  if (specs.length === 0 && !has(push, "--tags")) specs.push(name ?? "HEAD");
  const updates = specs.map((spec): Update => {
    const [source = "", given] = spec.split(":");
    if (has(push, "-d --delete") || source === "") return { source: null, target: shorten(given ?? source) };
    const isHead = /^(?:HEAD|@)$/.test(source);
    const tracks = /^(?:upstream|tracking)$/.test(mode ?? "") && source === name ? upstream : undefined;
    return { source, target: shorten(given ?? tracks ?? (isHead ? (name ?? source) : source)) };
  });
  return { marks: [], updates };
}

async function describeUpdate(git: Repository, remote: string, { source, target }: Update): Promise<Loss> {
  const ref = `refs/remotes/${remote}/${target}`;
  const [ours, theirs] = await Promise.all([
    source === null ? null : findCommit(git, source),
    findCommit(git, ref),
  ]);
  const covers = [target, ours, theirs];
  if (git.isBrief) return { lines: [], covers };
  const [tag, main] = await Promise.all([
    findCommit(git, target.startsWith("refs/tags/") ? target : `refs/tags/${target}`),
    git.run(["symbolic-ref", "--quiet", `refs/remotes/${remote}/HEAD`]),
  ]);
  const kind = tag !== null && theirs === null ? "the tag" : "the branch";
  const what = `${kind} ${showName(target)}${main.text === ref ? ", which is the remote's default branch" : ""}`;
  if (source !== null && ours === null)
    return {
      lines: [],
      gaps: [`${showName(source)} names no commit that is known here, so what is pushed is unknown.`],
      covers,
    };
  const lines = [source === null ? `It deletes ${what}.` : `It pushes ${showName(source)} to ${what}.`];
  const [lost, sent] = await Promise.all([
    theirs === null ? null : listDropped(git, "Commits that the remote branch would lose", ref, theirs, ours),
    ours === null
      ? null
      : listCommits(git, "Commits that it sends", [ours, "--not", theirs ?? `--remotes=${remote}`]),
  ]);
  lines.push(
    ...(lost?.lines ?? ["What the remote has under that name, if anything, is not known here."]),
    ...(sent?.lines ?? []),
  );
  let diffs: EvidencePart[] = [];
  if (ours !== null && sent?.ids.length) {
    // Commit by commit, since a secret that one adds and the next removes is sent all the same.
    const range = [
      "--format=",
      "--max-count=200",
      ours,
      "--not",
      ...(theirs ? [theirs] : []),
      `--remotes=${remote}`,
    ];
    diffs = await readDiff(git, `the diff of the commits that are new to ${showName(remote)}, latest first`, [
      ...LOG,
      ...range,
    ]);
  }
  return { lines, diffs, covers };
}

export async function describePush(git: Repository, push: GitCommand, branch: Branch): Promise<Loss> {
  const keys = [`branch.${branch.name}.pushremote`, "remote.pushdefault", `branch.${branch.name}.remote`];
  const [remote = "origin"] = [
    ...push.operands.slice(0, 1),
    ...listValues(push, "--repo"),
    ...keys.flatMap((key) => git.settings(key).slice(-1)),
  ];
  if (push.operands.some(isUnknown))
    return {
      lines: [],
      gaps: ["It names its remote or branch by a value that is unknown, so what is pushed is unknown."],
      covers: branch,
    };
  const [url = remote] = [
    ...git.settings(`remote.${remote}.pushurl`),
    ...git.settings(`remote.${remote}.url`),
  ];
  const address = reduceUrl(url, true) ?? url;
  const [{ updates, marks }, fetchHead] = await Promise.all([
    listUpdates(git, push, remote, branch),
    git.isBrief ? null : git.run(["rev-parse", "--git-path", "FETCH_HEAD"]),
  ]);
  const losses = await Promise.all(
    updates.slice(0, MOST_BRANCHES).map((update) => describeUpdate(git, remote, update)),
  );
  const rest = updates
    .slice(MOST_BRANCHES)
    .map(({ source, target }) => `${source === null ? "deletes" : "sets"} ${showName(target)}`);
  const restNames = updates
    .slice(MOST_BRANCHES)
    .flatMap(({ source, target }) => [`refs/remotes/${remote}/${target}`, ...(source ? [source] : [])]);
  const restIds =
    restNames.length === 0
      ? []
      : await readLines(git, [
          "rev-list",
          "--no-walk",
          "--ignore-missing",
          "--end-of-options",
          ...restNames,
          "--",
        ]);
  const fetchedMs =
    fetchHead && statSync(resolve(git.top, fetchHead.text), { throwIfNoEntry: false })?.mtimeMs;
  return {
    lines: [
      ...losses.flatMap(({ lines }) => lines),
      ...(rest.length > 0 ? ["It also:", ...listSome(rest, 30)] : []),
      ...(has(push, "--tags --mirror") ? ["It pushes every tag. The remote's tags are not known here."] : []),
      `The remote is ${showName(address)}.`,
    ],
    gaps: [
      ...losses.flatMap(({ gaps = [] }) => gaps),
      `The remote's state is as of the last fetch${fetchedMs ? `, at ${showTime(fetchedMs)}` : ""}. It may have gained commits since.`,
    ],
    diffs: losses.flatMap(({ diffs = [] }) => diffs),
    covers: [address, marks, rest, restIds, losses.map(({ covers }) => covers)],
  };
}
