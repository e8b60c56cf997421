import { isUtf8 } from "node:buffer";
import { devNull } from "node:os";
import { inline, listNames } from "../account/phrases.ts";
import { refuseBinary, refuseLargeFile } from "../board/arguments/attachments.ts";
import { BulletinError } from "../common/errors.ts";
import type { Env } from "../config/settings.ts";
import type { Attachment } from "../core/text.ts";
import { type Git, openGit } from "./git.ts";

/** Whatever the repository's settings say, the diff runs no driver, hides no change and has the usual form. */
const DIFF_FLAGS = [
  "--no-ext-diff",
  "--no-textconv",
  "--text",
  "--no-relative",
  "--no-color",
  "--unified=3",
  "--find-renames",
  "--submodule=short",
  "--ignore-submodules=dirty",
  "--src-prefix=a/",
  "--dst-prefix=b/",
  `-O${devNull}`,
];

export interface Diff {
  /** The changes to each file, under its path. */
  parts: Attachment[];
  /** Files that git does not track, and so are in no diff. */
  untracked: string[];
}

const refuse = (message: string): BulletinError => new BulletinError("invalid_argument", message);

/** Only the id that this gives goes into another command, so no name can be taken for an option. */
async function findCommit(git: Git, ref: string): Promise<string> {
  const found = await git("rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}^{commit}`);
  if (found.ok && /^[\da-f]+$/.test(found.text)) return found.text;
  throw refuse(
    `Git knows no branch or commit ${inline(ref)}. Give --diff one that it knows, or fetch it first.`,
  );
}

async function findFork(git: Git, ref: string, tip: string): Promise<string> {
  const fork = await git("merge-base", await findCommit(git, ref), await findCommit(git, tip));
  if (fork.ok) return fork.text;
  throw refuse(`${inline(ref)} and ${tip} share no history. In a shallow clone, run: git fetch --unshallow`);
}

/** One commit, to compare with the working tree, or two. */
async function findEnds(git: Git, ref: string): Promise<string[]> {
  const [, from, dots, to] = /^(.*?)(\.{2,3})(.*)$/.exec(ref) ?? [];
  if (dots) {
    const [base, tip] = [from || "HEAD", to || "HEAD"];
    const start = dots === "..." ? await findFork(git, base, tip) : await findCommit(git, base);
    return [start, await findCommit(git, tip)];
  }
  const isUnborn = ref === "HEAD" && !(await git("rev-parse", "--quiet", "--verify", "HEAD")).ok;
  return [
    isUnborn ? (await git("hash-object", "-t", "tree", "--stdin")).text : await findFork(git, ref, "HEAD"),
  ];
}

/** Every line of a file's own text has a mark before it, so none can pass for a heading. */
function splitByFile(diff: Buffer): { name: string; bytes: Buffer }[] {
  if (diff.length === 0) return [];
  return diff
    .toString("latin1")
    .split(/(?<=\n)(?=diff --git )/)
    .map((part) => {
      const heading = String(Buffer.from(part.slice(0, part.indexOf("\n")), "latin1"));
      return { name: /^.* "?b\/(.*?)"?$/s.exec(heading)?.[1] ?? heading, bytes: Buffer.from(part, "latin1") };
    });
}

/** A path that git would take from this folder, such as ./a.env, matches nothing from the top, and would be sent. */
async function checkExcluded(git: Git, ends: string[], path: string): Promise<void> {
  const listChanged = async (spec: string): Promise<string[]> =>
    (await git("diff", "--name-only", "-z", "--no-relative", ...ends, "--", spec)).text
      .split("\0")
      .filter(Boolean);
  if ((await listChanged(`:(top)${path}`)).length > 0) return;
  const meant = await listChanged(path);
  if (meant.length === 0) return;
  throw refuse(
    `--exclude ${inline(path)} would not leave out ${listNames(meant.map(inline))}, so nothing was sent. Write it from the top of the repository.`,
  );
}

/** The changes in the whole repository since this branch left `ref`, committed or not. */
export async function readDiff(ref: string, excluded: string[], cwd: string, env: Env): Promise<Diff> {
  const git = await openGit(cwd, env);
  const ends = await findEnds(git, ref);
  for (const path of excluded) await checkExcluded(git, ends, path);
  const paths = ["--", ":/", ...excluded.map((path) => `:(top,exclude)${path}`)];
  const [diff, others] = await Promise.all([
    git("diff", ...DIFF_FLAGS, ...ends, ...paths),
    ends.length === 1 && git("ls-files", "-z", "--others", "--exclude-standard", "--full-name", ...paths),
  ]);
  if (!diff.ok && !diff.cut) throw refuse(`Git could not make the diff: ${diff.errors}`);
  const untracked = others ? others.text.split("\0").filter(Boolean) : [];

  const files = splitByFile(diff.bytes);
  const [largest] = files.toSorted((a, b) => b.bytes.length - a.bytes.length);
  if (!largest) {
    const hint =
      untracked.length > 0 ? ` ${describeUntracked(untracked)}` : " Name another branch or commit.";
    throw refuse(`There are no changes against ${ref}, so there is nothing to ask about.${hint}`);
  }
  const binary = files.filter(({ bytes }) => bytes.includes(0) || !isUtf8(bytes)).map(({ name }) => name);
  if (binary.length > 0) throw refuseBinary(binary, "Leave each out with --exclude PATH.");
  if (diff.cut) throw refuseLargeFile(largest.name);
  return { parts: files.map(({ name, bytes }) => ({ name, text: String(bytes) })), untracked };
}

export const describeUntracked = (paths: string[]): string =>
  `Untracked files are not in the diff: ${listNames(paths.map(inline))}. To include one, run: git add -N FILE`;
