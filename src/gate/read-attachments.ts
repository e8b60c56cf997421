import { createReadStream } from "node:fs";
import { normalize, resolve } from "node:path";
import { decodeAttachment, MAX_ATTACHED_BYTES, refuseLargeFile } from "../board/arguments/attachments.ts";
import { BulletinError, messageOf } from "../common/errors.ts";
import { readUpTo } from "../common/read-up-to.ts";
import type { Attachment } from "../core/text.ts";
import type { Io } from "../common/terminal.ts";

async function readAttachment(path: string, cwd: string, io: Pick<Io, "stdin">): Promise<Attachment> {
  const name = path === "-" ? "standard input" : path;
  const stream = path === "-" ? io.stdin : createReadStream(resolve(cwd, path));
  const bytes = await readUpTo(stream, MAX_ATTACHED_BYTES).catch((error: unknown) => {
    throw new BulletinError(
      "unreadable_file",
      `Could not read ${name}: ${messageOf(error)}. Name a text file.`,
    );
  });
  if (!bytes) throw refuseLargeFile(name);
  // The command before the pipe has probably failed, and reviewers would approve nothing at all.
  if (path === "-" && bytes.length === 0)
    throw new BulletinError("invalid_argument", "Standard input is empty, so there is nothing to attach.");
  return decodeAttachment(name, bytes);
}

/** Each is named by its path as it was typed. `-` is standard input. */
export async function readAttachments(
  paths: string[],
  io: Pick<Io, "stdin">,
  cwd = ".",
): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  for (const path of new Set(paths.map(normalize))) attachments.push(await readAttachment(path, cwd, io));
  return attachments;
}
