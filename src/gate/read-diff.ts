import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { refuseLargeFile } from "../board/arguments/attachments.ts";
import type { Attachment } from "../core/text-key.ts";
import type { Span } from "./find-span.ts";
import { type Git, refuse, showPath } from "../repository/git.ts";
import { findFiltered, findGenerated, inspectContents } from "./inspect-files.ts";
import { type Change, listPaths, parseChanges, RAW_FLAGS, type Side } from "./list-changes.ts";

/** Whatever the repository's settings say, the diff runs no driver and has the usual form. */
const PATCH_FLAGS = ["--patch", "--unified=3", "--text", "--no-ext-diff", "--no-textconv", "--no-color"];

/** Why the seats do not see a file as it is. One in another `encoding` is shown, but for the bytes that are not UTF-8. */
export type Gap = "binary" | "filtered" | "generated" | "encoding";

export interface Diff {
  /** The changes to each file, under its path. */
  parts: Attachment[];
  gaps: Map<Change, Gap>;
}

type Part = Attachment & { change: Change; isUtf8: boolean };

async function writeTree(git: Git, sides: (Side | null)[]): Promise<string> {
  const index = join(git.scratch, randomUUID());
  const items = sides.flatMap((side) => (side ? `${side.mode} ${side.id}\t${side.path}` : []));
  await git.list(["update-index", "-z", "--index-info"], { index, items });
  return (await git.run(["write-tree"], { index })).text;
}

/** Each byte that is not UTF-8 is shown by its number, or a change from one accent to another would look like none. */
const showBytes = (piece: string): string =>
  piece.replace(/[\x80-\xff]+/g, (run) => {
    const bytes = Buffer.from(run, "latin1");
    return isUtf8(bytes) ? String(bytes) : bytes.toString("hex").toUpperCase().replace(/../g, "\ufffd$&");
  });

/** The patch of just these changes, made between two trees that hold nothing else. `cutAt` names where git was stopped. */
async function makePatch(git: Git, changes: Change[]): Promise<{ parts: Part[]; cutAt: string | undefined }> {
  const trees = await Promise.all([
    writeTree(
      git,
      changes.map(({ before }) => before),
    ),
    writeTree(
      git,
      changes.map(({ after }) => after),
    ),
  ]);
  const { ok, cut, bytes, errors } = await git.run([
    "diff-tree",
    "-r",
    ...RAW_FLAGS,
    ...PATCH_FLAGS,
    ...trees,
  ]);
  if (!ok && !cut) throw refuse(`Git could not make the diff: ${errors}`);
  const [listing = "", patch = ""] = bytes.toString("latin1").split("\0\0");
  // Every line of a file's own text has a mark before it, so none can pass for a heading.
  const pieces = patch.split(/(?<=\n)(?=diff --git )/).values();
  const parts = (listing ? parseChanges(listing.split("\0")) : []).flatMap((change) => {
    const { before, after, path } = change;
    // A file that becomes a link, or the reverse, is printed as one deleted and one added.
    const isRetyped = before && after && before.mode.slice(0, 2) !== after.mode.slice(0, 2);
    const piece = `${pieces.next().value ?? ""}${isRetyped ? (pieces.next().value ?? "") : ""}`;
    // With the ids of a file's contents, a reader could test guesses at a secret that was masked in it.
    const own = piece.replace(/(?<=\n)index [^\n]*\n/g, "");
    return piece
      ? { change, name: showPath(path), text: showBytes(own), isUtf8: isUtf8(Buffer.from(own, "latin1")) }
      : [];
  });
  if (!cut) return { parts, cutAt: undefined };
  return {
    parts: parts.slice(0, -1),
    cutAt: parts.toSorted((a, b) => b.text.length - a.text.length)[0]?.name ?? "",
  };
}

const sizeOf = (parts: Part[]): number => parts.reduce((sum, { text }) => sum + text.length, 0);

/** As many whole files as fit, the smallest first. */
function keepFitting(parts: Part[], room: number): Part[] {
  let left = room;
  return parts
    .toSorted((a, b) => a.text.length - b.text.length)
    .filter(({ text }) => (left -= text.length) >= 0);
}

/** Shows all hand-written text, however long, and the generated files that then fit in `room` characters. */
export async function readDiff(git: Git, span: Span, changes: Change[], room: number): Promise<Diff> {
  const [contentOf, filtered] = await Promise.all([
    inspectContents(git, changes),
    findFiltered(git, span, changes),
  ]);
  const gaps = new Map<Change, Gap>();
  for (const change of changes) {
    if (filtered.before.has(change) || filtered.after.has(change)) gaps.set(change, "filtered");
    else if (contentOf(change.after ?? change.before).isBinary) gaps.set(change, "binary");
  }
  const wasText = (change: Change): boolean => {
    const { isBinary, head } = contentOf(change.before);
    return !isBinary && head.trim() !== "" && !filtered.before.has(change);
  };
  // One NUL would otherwise take any file out of review.
  const turned = [...gaps.keys()].filter((change) => change.after && wasText(change));
  if (turned.length > 0) {
    throw refuse(
      `This change turns text into something that cannot be shown, in ${listPaths(turned.map(({ path }) => path))}. ` +
        "If that is meant, leave each out with --exclude PATH.",
    );
  }

  // A binary file that has become text is shown whole.
  const texts = changes
    .filter((change) => !gaps.has(change))
    .map((change) => (contentOf(change.before).isBinary ? { ...change, before: null } : change));
  const whole = await makePatch(git, texts);
  let { parts } = whole;
  if (whole.cutAt !== undefined || sizeOf(parts) > room) {
    const generated = await findGenerated(git, span.base, texts, contentOf);
    const [written, rest] = await Promise.all([
      makePatch(
        git,
        texts.filter((change) => !generated.has(change)),
      ),
      makePatch(git, [...generated]),
    ]);
    if (written.cutAt !== undefined) throw refuseLargeFile(written.cutAt);
    parts = [...written.parts, ...keepFitting(rest.parts, room - sizeOf(written.parts))];
    const shown = new Set(parts.flatMap(({ change }) => [change.path, change.before?.path]));
    for (const change of generated) if (!shown.has(change.path)) gaps.set(change, "generated");
  }
  for (const part of parts) if (!part.isUtf8) gaps.set(part.change, "encoding");
  return { parts: parts.map(({ name, text }) => ({ name, text })), gaps };
}
