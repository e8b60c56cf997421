import { inline, listNames } from "../account/phrases.ts";
import { checkAttachedSize } from "../board/arguments/attachments.ts";
import { BulletinError } from "../common/errors.ts";
import { looksLikeKey } from "../config/agent-kinds/shared.ts";
import { PROVIDERS } from "../config/agent-kinds/model.ts";
import type { Attachment } from "../core/text.ts";
import type { Sources } from "../store/origins.ts";
import { listKnownSecrets } from "../config/known-secrets.ts";
import { readAttachments } from "./read-attachments.ts";
import { describeUntracked, readDiff } from "./read-diff.ts";
import { addSeats } from "./own-seats.ts";
import type { Client } from "./client.ts";

const DIFF_NAME = "changes.diff";

export const hasSources = ({ files, diff, input }: Sources): boolean =>
  files.length > 0 || diff !== null || input;

/** Every seat gets the whole bulletin, and so would get another seat's key. */
export function refuseKeys({ board, remote, io }: Client, seats: string[], parts: Attachment[]): void {
  const variables = Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables);
  const keys = [
    ...(remote ? [] : listKnownSecrets(addSeats(board, seats, io.env).settings(), io.env)),
    ...variables.map((name) => io.env[name]?.trim()),
  ].filter(looksLikeKey);
  const holder = parts.find(({ text }) => keys.some((key) => text.includes(key)));
  if (!holder) return;
  throw new BulletinError(
    "invalid_argument",
    `${inline(holder.name)} holds one of your keys, so nothing was sent. Take the key out, or leave that part out.`,
  );
}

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

export async function gatherMaterial(
  client: Client,
  sources: Sources,
  seats: string[],
): Promise<Attachment[]> {
  const { io, note } = client;
  const { cwd, files, diff, excluded, input } = sources;
  const attachments = await readAttachments([...files, ...(input ? ["-"] : [])], io, cwd);
  refuseKeys(client, seats, attachments);
  if (diff === null) {
    checkSomethingAttached(client, attachments);
    return attachments;
  }

  const { parts, untracked } = await readDiff(diff, excluded, cwd, io.env);
  refuseKeys(client, seats, parts);
  checkAttachedSize([...parts, ...attachments], "Leave files out of the diff with --exclude PATH.");
  if (untracked.length > 0) note(describeUntracked(untracked));
  // Reviewers must know that they do not see the whole change.
  const preface = excluded.length > 0 ? `Left out of this diff: ${excluded.map(inline).join(", ")}\n\n` : "";
  return [{ name: DIFF_NAME, text: preface + parts.map(({ text }) => text).join("") }, ...attachments];
}
