import { randomUUID } from "node:crypto";
import { join, posix } from "node:path";
import type { Span } from "./find-span.ts";
import { type Git, type GitPath, refuse } from "../repository/git.ts";
import type { Change, Side } from "./list-changes.ts";

const SUBMODULE = "160000";
const HEAD_BYTES = 500;

export interface Content {
  isBinary: boolean;
  /** Its first bytes. */
  head: string;
}

/** Reads every file once, in constant memory. A NUL makes it binary, whatever `.gitattributes` says. */
export async function inspectContents(git: Git, changes: Change[]): Promise<(side: Side | null) => Content> {
  const sides = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const ids = new Set(sides.filter(({ mode }) => mode !== SUBMODULE).map(({ id }) => `${id}\n`));
  const contents = new Map<string, Content>();
  let [heading, left, content] = ["", 0, { isBinary: false, head: "" }];
  // Each file is a line with its id and size, its bytes, and a line feed.
  for await (const chunk of git.stream(["cat-file", "--batch"], [...ids].join(""))) {
    let rest = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    while (rest.length > 0) {
      const piece = rest.subarray(0, left > 0 ? left : rest.indexOf("\n") + 1 || undefined);
      rest = rest.subarray(piece.length);
      if (left > 0) {
        left -= piece.length;
        content.isBinary ||= piece.includes(0);
        content.head += piece.toString("latin1", 0, HEAD_BYTES - content.head.length);
      } else if ((heading += String(piece)).endsWith("\n")) {
        const [id = "", , size] = heading.split(" ");
        if (size === undefined)
          throw refuse(
            `Git lacks the object ${id}. In a partial clone, run: git fetch --refetch --no-filter`,
          );
        [heading, left, content] = ["", Number(size) + 1, { isBinary: false, head: "" }];
        contents.set(id, content);
      }
    }
  }
  return (side) => contents.get(side?.id ?? "") ?? { isBinary: false, head: "" };
}

/** One attribute of these files, as of a commit or, with null, as the working tree has it. */
async function readAttribute(git: Git, name: string, commit: string | null, items: GitPath[]) {
  const index = commit === null ? undefined : join(git.scratch, randomUUID());
  if (commit !== null) await git.list(["read-tree", "--no-sparse-checkout", commit], { index });
  const found = await git.list(["check-attr", "-z", "--stdin", ...(index ? ["--cached"] : []), name], {
    index,
    items,
  });
  return items.map((_, at) => found[3 * at + 2] ?? "");
}

const listOldPaths = (changes: Change[]): GitPath[] =>
  changes.map(({ before, path }) => before?.path ?? path);

/** The files that git stores through a clean filter, which may encrypt them, at the base and at the end. */
export async function findFiltered(git: Git, { base, tip, isWorkingTree }: Span, changes: Change[]) {
  async function find(commit: string | null, paths: GitPath[]): Promise<Set<Change>> {
    const names = git.filters.size > 0 ? await readAttribute(git, "filter", commit, paths) : [];
    return new Set(changes.filter((_, at) => git.filters.has(names[at] ?? "")));
  }
  const [before, after] = await Promise.all([
    find(base, listOldPaths(changes)),
    find(
      isWorkingTree ? null : tip,
      changes.map(({ path }) => path),
    ),
  ]);
  return { before, after };
}

const LOCK_FILE =
  /(?:\.lock(?:file)?|[-.]lock\.(?:json|ya?ml|hcl)|^(?:go(?:\.work)?\.sum|npm-shrinkwrap\.json|Package\.resolved))$/;
const BUILT_FILE = /\.(?:min\.(?:js|css)|(?:js|css)\.map)$/;
const GENERATED_MARK = /@generated\b|\bgenerated\b.*\bdo not (?:edit|modify)\b/i;

/** Judged as of the base, so that a change cannot hide its own code by marking it. Only a lock file may be new. */
export async function findGenerated(
  git: Git,
  base: string,
  changes: Change[],
  contentOf: (side: Side | null) => Content,
): Promise<Set<Change>> {
  const marks = await readAttribute(git, "linguist-generated", base, listOldPaths(changes));
  return new Set(
    changes.filter(({ before, path }, at) => {
      if (marks[at] !== "unspecified") return marks[at] === "set" || marks[at] === "true";
      const name = posix.basename(before?.path ?? path);
      return (
        LOCK_FILE.test(name) ||
        (before && (BUILT_FILE.test(name) || GENERATED_MARK.test(contentOf(before).head)))
      );
    }),
  );
}
