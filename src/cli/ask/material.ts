import { inline } from "../../account/phrases.ts";
import { checkAttachedSize } from "../../board/arguments/attachments.ts";
import { BulletinError } from "../../common/errors.ts";
import { looksLikeKey, PROVIDERS } from "../../config/seats.ts";
import type { Attachment } from "../../core/attachments.ts";
import type { Sources } from "../../store/origins.ts";
import { readAttachments } from "../read-attachments.ts";
import type { Session } from "../session.ts";
import { describeUntracked, readDiff } from "./read-diff.ts";

const DIFF_NAME = "changes.diff";

export const hasSources = ({ files, diff, input }: Sources): boolean =>
  files.length > 0 || diff !== null || input;

/** Every seat gets every attachment, and so would get another seat's key. */
function refuseKeys({ board, remote, io }: Session, parts: Attachment[]): void {
  const variables = Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables);
  const keys = [
    ...(remote ? [] : board.settings().secrets),
    ...variables.map((name) => io.env[name]?.trim()),
  ].filter(looksLikeKey);
  const holder = parts.find(({ text }) => keys.some((key) => text.includes(key)));
  if (!holder) return;
  throw new BulletinError(
    "invalid_argument",
    `${inline(holder.name)} holds one of your keys, so nothing was sent. Take the key out, or leave the file out.`,
  );
}

export async function gatherMaterial(session: Session, sources: Sources): Promise<Attachment[]> {
  const { io, note } = session;
  const { cwd, files, diff, excluded, input } = sources;
  const attachments = await readAttachments([...files, ...(input ? ["-"] : [])], io, cwd);
  refuseKeys(session, attachments);
  if (diff === null) return attachments;

  const { parts, untracked } = await readDiff(diff, excluded, cwd, io.env);
  refuseKeys(session, parts);
  checkAttachedSize([...parts, ...attachments], "Leave files out of the diff with --exclude PATH.");
  if (untracked.length > 0) note(describeUntracked(untracked));
  // Reviewers must know that they do not see the whole change.
  const preface = excluded.length > 0 ? `Left out of this diff: ${excluded.map(inline).join(", ")}\n\n` : "";
  return [{ name: DIFF_NAME, text: preface + parts.map(({ text }) => text).join("") }, ...attachments];
}
