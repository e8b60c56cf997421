import { inline } from "../account/phrases.ts";
import type { Start } from "../store/origins.ts";
import { type Git, refuse } from "../repository/git.ts";

/** What `--diff` names. */
export interface Span extends Start {
  /** Whether the change ends at the working tree, and not at `tip`. */
  isWorkingTree: boolean;
  /** The branch at `tip`, if it was named by one. */
  branch: string | null;
  /** Whether the name of its base moves with each new commit, as `HEAD` does. */
  isBaseMoving: boolean;
}

/** Only the id that this gives goes into another command, so no name can be taken for an option. */
async function findCommit(git: Git, ref: string): Promise<string> {
  const found = await git.run(["rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}^{commit}`]);
  if (found.ok && /^[\da-f]+$/.test(found.text)) return found.text;
  throw refuse(
    `Git knows no branch or commit ${inline(ref)}. Give --diff one that it knows, or fetch it first.`,
  );
}

/** Such as `refs/heads/main`. Empty for a commit's id, and for `main~2`. */
const findFullName = async (git: Git, ref: string): Promise<string> =>
  (await git.run(["rev-parse", "--quiet", "--verify", "--symbolic-full-name", "--end-of-options", ref])).text;

const isAncestor = async (git: Git, older: string, newer: string): Promise<boolean> =>
  (await git.run(["merge-base", "--is-ancestor", older, newer])).ok;

/** With `earlier`, it starts where that review did, unless the change was rebased on another branch's new commits. */
export async function findSpan(git: Git, ref: string, earlier?: Start): Promise<Span> {
  const [, left = ref, dots, right] = /^(.*?)(\.{2,3})(.*)$/.exec(ref) ?? [];
  const [from, to] = [left || "HEAD", right || "HEAD"];
  const isWorkingTree = dots === undefined;
  if (ref === "HEAD" && !(await git.run(["rev-parse", "--quiet", "--verify", "HEAD"])).ok) {
    const emptyTree = (await git.run(["hash-object", "-t", "tree", "--stdin"])).text;
    return { base: emptyTree, tip: null, isWorkingTree, branch: null, isBaseMoving: true };
  }
  const [start, tip] = await Promise.all([findCommit(git, from), findCommit(git, to)]);
  const [fromName, toName, fork] = await Promise.all([
    findFullName(git, from),
    findFullName(git, to),
    dots === ".." ? { ok: true, text: start } : git.run(["merge-base", start, tip]),
  ]);
  if (!fork.ok)
    throw refuse(
      `${inline(from)} and ${to} share no history. In a shallow clone, run: git fetch --unshallow`,
    );
  const isBaseMoving = fromName === "" ? !start.startsWith(from) : fromName === toName;
  // Once the other branch has taken the reviewed commits in, the fork lies after them.
  const keepsBase =
    earlier &&
    (isBaseMoving ||
      (earlier.tip !== null &&
        earlier.tip !== earlier.base &&
        (await isAncestor(git, earlier.tip, fork.text))));
  const branch = /^refs\/(?:heads|remotes)\/(.*)/.exec(toName)?.[1] ?? null;
  return { base: keepsBase ? earlier.base : fork.text, tip, isWorkingTree, branch, isBaseMoving };
}
