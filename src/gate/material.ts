import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { inline, listNames } from "../account/phrases.ts";
import { checkAttachedSize, MAX_ATTACHED } from "../board/arguments/attachments.ts";
import { maskingFor } from "../board/secrets.ts";
import { BulletinError } from "../common/errors.ts";
import type { Attachment } from "../core/text-key.ts";
import { digestWithKey } from "../masking/mask.ts";
import type { Reviewed, Sources, Start } from "../store/origins.ts";
import { readAttachments } from "./read-attachments.ts";
import { describeChange, type Hash, shortId } from "./describe-change.ts";
import { findSpan } from "./find-span.ts";
import { fingerprintChanges, fingerprintFiles } from "./fingerprints.ts";
import { type Git, type GitPath, refuse, showPath, withGit } from "../repository/git.ts";
import { checkExcluded, listChanges, listPaths, listUntracked } from "./list-changes.ts";
import { readDiff } from "./read-diff.ts";
import type { Client } from "./client.ts";

const DIFF_NAME = "changes.diff";
/** Kept from generated files for the context. It is fixed, so that a commit message cannot change what the diff holds. */
const CONTEXT_ROOM = 40_000;
const EXCLUDE_REMEDY = "Leave files out of the diff with --exclude PATH.";

export const hasSources = ({ files, diff, input }: Sources): boolean =>
  files.length > 0 || diff !== null || input;

/** Seats would approve nothing at all, if the command that should have made the material had failed. */
function checkSomethingAttached({ note }: Client, attachments: Attachment[]): void {
  if (attachments.length === 0)
    note("Nothing is attached, so the seats get only the question. To attach piped text, add a dash: -");
  else if (attachments.every(({ text }) => text.trim() === "")) {
    const names = listNames(attachments.map(({ name }) => inline(name)));
    throw new BulletinError(
      "invalid_argument",
      `There is no text in ${names}, so there is nothing to ask about.`,
    );
  }
}

/** What `--again` knows of the review so far. */
export interface Earlier {
  start: Start | undefined;
  /** Paths that were checked when they were first given. One may no longer match, if its file is now unchanged. */
  excluded: string[];
  /** What the bulletin says of its diff, if it has one. */
  about: string | undefined;
}

/** An untracked file may be code that the seats must see, or data that they must not, so the asker decides. */
async function chooseUntracked(git: Git, { cwd, files, excluded, untracked }: Sources): Promise<GitPath[]> {
  const attached = await Promise.all(files.map((path) => realpath(resolve(cwd, path)).catch(() => path)));
  const found = (await listUntracked(git, excluded)).filter(
    (path) => !attached.includes(join(git.top, showPath(path))),
  );
  if (untracked || found.length === 0) return found;
  throw refuse(
    `Git does not track ${listPaths(found)}, so nothing was sent. ` +
      "Include such files with --untracked or git add, or leave one out with --exclude PATH or .gitignore.",
  );
}

/** A server does not give out its key, and the caller's token is as secret from the readers. */
async function loadHash({ board, caller, remote, io }: Client): Promise<Hash> {
  const key = remote
    ? (io.env.BULLETIN_TOKEN?.trim() ?? "")
    : await maskingFor(board, caller.actor).loadKey();
  return (data) => digestWithKey(key, data).slice(0, 24);
}

const sizeOf = (parts: Attachment[]): number => parts.reduce((sum, { text }) => sum + text.length, 0);

async function gatherDiff(
  git: Git,
  ref: string,
  sources: Sources,
  files: Attachment[],
  hash: Hash,
  earlier?: Earlier,
) {
  const { cwd, excluded } = sources;
  const span = await findSpan(git, ref, earlier?.start);
  // A server keeps no origin, and the commits made since the first review would drop out of the diff.
  if (
    earlier?.about &&
    !earlier.start &&
    span.isBaseMoving &&
    span.tip &&
    !earlier.about.includes(` ${shortId(span.base)}`)
  )
    throw refuse(
      `${inline(ref)} has moved since the last review. Give --diff the commit that it began at. ${earlier.about}`,
    );
  for (const path of excluded)
    if (!earlier?.excluded.includes(path)) await checkExcluded(git, span, path, cwd);
  const untracked = span.isWorkingTree ? await chooseUntracked(git, sources) : [];
  const { changes, uncommitted } = await listChanges(git, span, excluded, untracked);
  if (changes.length === 0)
    throw refuse(
      `There are no changes against ${ref}, so there is nothing to ask about. Name another branch or commit.`,
    );

  const { parts, gaps } = await readDiff(git, span, changes, MAX_ATTACHED - CONTEXT_ROOM - sizeOf(files));
  if (parts.length === 0)
    throw refuse(
      `Nothing in this change can be shown, so there is nothing to ask about. It has only ${listPaths(changes.map(({ path }) => path))}.`,
    );
  const room = MAX_ATTACHED - sizeOf([...parts, ...files]);
  const { about, context } = await describeChange(git, { span, excluded, uncommitted, gaps }, hash, room);
  checkAttachedSize([...parts, ...files, ...context], EXCLUDE_REMEDY);
  return {
    context,
    diff: { name: DIFF_NAME, text: parts.map(({ text }) => text).join(""), about },
    start: { base: span.base, tip: span.tip },
    changes: span.isWorkingTree ? fingerprintChanges(changes) : null,
  };
}

/** The attachments, and what is needed to tell later whether they still match the files. */
export async function gatherMaterial(
  client: Client,
  sources: Sources,
  earlier?: Earlier,
): Promise<{ attachments: Attachment[]; reviewed: Omit<Reviewed, "revision"> }> {
  const { io } = client;
  const { cwd, files, diff: ref, input } = sources;
  // Before the files are read, so that one which changes in between fails the gate.
  const fingerprints = await fingerprintFiles(files, cwd);
  const attached = await readAttachments([...files, ...(input ? ["-"] : [])], io, cwd);
  if (ref === null) {
    checkSomethingAttached(client, attached);
    return { attachments: attached, reviewed: { files: fingerprints, changes: null } };
  }
  const hash = await loadHash(client);
  const { context, diff, start, changes } = await withGit(cwd, io.env, (git) =>
    gatherDiff(git, ref, sources, attached, hash, earlier),
  );
  return { attachments: [diff, ...attached, ...context], reviewed: { files: fingerprints, start, changes } };
}
