import { createReadStream } from "node:fs";
import { realpath } from "node:fs/promises";
import { normalize, resolve } from "node:path";
import { decodeAttachment, MAX_ATTACHED_BYTES, refuseLargeFile } from "../board/arguments/attachments.ts";
import { BulletinError, messageOf } from "../common/errors.ts";
import { readUpTo } from "../common/read-up-to.ts";
import type { Attachment } from "../core/text-key.ts";
import type { Io } from "../common/terminal.ts";

/** Git LFS is the one filter that is known not to encrypt. */
async function refuseEncrypted(name: string, cwd: string, env: Io["env"]): Promise<void> {
  // A pipe has no real path.
  const file = await realpath(resolve(cwd, name)).catch(() => null);
  const filter = file && (await (await import("../repository/git.ts")).findFilter(file, env));
  if (filter && filter !== "lfs")
    throw new BulletinError(
      "invalid_argument",
      `Git stores ${name} through the filter ${filter}, which may encrypt it, so nothing was sent. ` +
        "To send it as plain text, give it on standard input, with: --file -",
    );
}

async function readAttachment(path: string, cwd: string, io: Pick<Io, "stdin" | "env">): Promise<Attachment> {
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
  if (path !== "-") await refuseEncrypted(path, cwd, io.env);
  return decodeAttachment(name, bytes);
}

/** Each is named by its path as it was typed. `-` is standard input. */
export async function readAttachments(
  paths: string[],
  io: Pick<Io, "stdin" | "env">,
  cwd = ".",
): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  for (const path of new Set(paths.map(normalize))) attachments.push(await readAttachment(path, cwd, io));
  return attachments;
}
