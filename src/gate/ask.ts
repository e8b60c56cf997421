import { hostname } from "node:os";
import { requireBulletin } from "../board/access/visibility.ts";
import { MAX_TOPIC } from "../board/operations/common-fields.ts";
import { postFields } from "../board/operations/post-fields.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { clip } from "../common/clip.ts";
import { BulletinError, usageError } from "../common/errors.ts";
import { type Origin, saveOrigin, type Sources } from "../store/origins.ts";
import { type ChoiceFlags, readChoice, requireRevision } from "./terms.ts";
import { checkSeats, chooseSeats } from "./choose-seats.ts";
import { findRepository } from "../repository/git.ts";
import { type Earlier, gatherMaterial, hasSources } from "./material.ts";
import { type Client, type Extras, findGated, findOrigin } from "./client.ts";
import { addSeats, listOwnAgents } from "./own-seats.ts";

/** How the question is put, under the names of the command's flags. */
export interface AskOptions extends ChoiceFlags {
  with?: string[];
  option?: string[];
  protocol?: string;
  id?: string;
  again?: string;
  note?: string;
}

export interface Request {
  question: string | undefined;
  sources: Sources;
  flags: AskOptions;
}

interface Asked {
  bulletinId: string;
  /** The revision that holds what was asked. */
  revision: number;
  choice: ChoiceFlags;
  origin: Required<Origin>;
  /** Whether this text was already before the seats. */
  repeated: boolean;
}

function wordQuestion(question: string) {
  const line = question.trim().split("\n", 1).join().replace(/\s+/g, " ");
  const clipped = clip(line, MAX_TOPIC);
  // Cut between words, since half of a secret would not be recognised and masked.
  return { topic: clipped === line ? line : clipped.replace(/[!-~]*…$/, "…"), body: question };
}

const locate = async ({ io }: Client, sources: Sources, seats: string[]): Promise<Origin> => ({
  host: hostname(),
  folder: await findRepository(sources.cwd, io.env),
  seats: [...new Set(seats)],
  sources,
});

/** Makes a call on a board that knows the origin's seats, and keeps the origin with what it changes. */
async function actFrom({ board: plain, remote, io }: Client, origin: Origin): Promise<Extras> {
  if (remote) return {};
  const board = addSeats(plain, origin.seats, io.env);
  return { board, origin, wakes: await listOwnAgents(board, io.env) };
}

/** A repeat changes nothing on the board, yet it may come from another folder. */
async function moveOrigin({ board, remote }: Client, bulletinId: string, origin: Origin): Promise<void> {
  if (remote) return;
  await board.store.write(async (tx) => saveOrigin(tx, await requireBulletin(tx, bulletinId, null), origin));
}

async function askFirst(client: Client, request: Request): Promise<Asked> {
  const { question, sources, flags } = request;
  if (!question?.trim())
    throw usageError('Give the question first, as in: bulletin ask "Is this safe?" --diff');
  checkDiffFlags(sources);
  const chosen = await chooseSeats(client, flags.with ?? []);
  await checkSeats(client, chosen);
  const [{ attachments, reviewed }, place] = await Promise.all([
    gatherMaterial(client, sources),
    locate(client, sources, chosen.seats),
  ]);
  const { option: options, protocol = "review", id } = flags;
  const args = {
    ...wordQuestion(question),
    subscribers: chosen.subscribers,
    protocol,
    options,
    attachments,
    id,
  };
  const choice = readChoice(args, flags);
  const origin = { ...place, reviewed: { ...reviewed, revision: 1 } };
  const { message, bulletinId, duplicate } = await client.call("post", args, await actFrom(client, origin));
  client.note(message);
  return { bulletinId, revision: 1, choice, origin, repeated: duplicate };
}

/** What is named now, or else what was gathered before, with any `--exclude` or `--untracked` that is added. */
function chooseSources(given: Sources, before: Sources | undefined, bulletin: FullBulletin): Sources {
  if (hasSources(given)) return given;
  const isGatherable = before && hasSources(before) ? !before.input : bulletin.attachments.length === 0;
  if (!isGatherable)
    throw usageError(`Give the material for ${bulletin.id} again, with --diff, --file or -.`);
  if (!before) return given;
  const excluded = [...new Set([...before.excluded, ...given.excluded])];
  return { ...before, excluded, untracked: given.untracked || before.untracked };
}

function checkDiffFlags({ diff, excluded, untracked }: Sources): void {
  if (diff === null && (excluded.length > 0 || untracked))
    throw usageError(`${untracked ? "--untracked" : "--exclude"} goes with --diff.`);
}

/** The same `--diff` in the same repository starts where it did, or a commit would drop the code objected to. */
function recallEarlier(bulletin: FullBulletin, before: Origin | undefined, now: Origin): Earlier {
  const isSameDiff = before?.folder === now.folder && before.sources.diff === now.sources.diff;
  return {
    start: isSameDiff ? before.reviewed?.start : undefined,
    excluded: isSameDiff ? before.sources.excluded : [],
    about: before ? undefined : bulletin.attachments.find(({ context }) => !context)?.about,
  };
}

async function askAgain(client: Client, typedId: string, request: Request): Promise<Asked> {
  const { question, flags } = request;
  const bulletin = await findGated(client, typedId);
  const { id: bulletinId, revision } = bulletin;
  const protocol = flags.protocol && postFields.protocol.read(flags.protocol, "--protocol");
  if ((protocol ?? bulletin.protocol) !== bulletin.protocol || (flags.id ?? bulletinId) !== bulletinId)
    throw usageError(`${bulletinId} keeps its id and its protocol. To change either, ask without --again.`);
  const before = await findOrigin(client, bulletinId);
  const sources = chooseSources(request.sources, before?.sources, bulletin);
  checkDiffFlags(sources);

  const chosen = flags.with ? await chooseSeats(client, flags.with) : { subscribers: [], seats: [] };
  const added = chosen.subscribers.filter((agentId) => !bulletin.subscribers.includes(agentId));
  const place = await locate(client, sources, [...(before?.seats ?? []), ...chosen.seats]);
  await checkSeats(client, { subscribers: [...bulletin.subscribers, ...added], seats: place.seats });

  const earlier = recallEarlier(bulletin, before, place);
  const { attachments, reviewed } = await gatherMaterial(client, sources, earlier);
  const origin = { ...place, reviewed: { ...reviewed, revision: revision + 1 } };
  const { topic, body } = question === undefined ? bulletin : wordQuestion(question);
  const wording = { topic, body, options: flags.option ?? bulletin.options, attachments };
  const choice = readChoice({ ...wording, subscribers: bulletin.subscribers }, flags);

  const extras = await actFrom(client, origin);
  const amended = await client
    .call("update", { ...wording, action: "amend", bulletinId, revision, note: flags.note }, extras)
    .catch((error: unknown) => {
      // The board's own remedy is to name a parent, which `ask` cannot do.
      if (!(error instanceof BulletinError) || error.code !== "closed") throw error;
      throw new BulletinError(
        "closed",
        `${bulletinId} is closed, so it cannot take this change. Ask without --again.`,
      );
    });
  if (added.length > 0)
    await client.call("update", { action: "subscribe", bulletinId, subscribers: added }, extras);
  const now = await findGated(client, bulletinId);
  const repeated = !amended.changed;
  client.note(
    repeated
      ? `Nothing has changed since revision ${revision} of ${bulletinId}, so its answers stand.`
      : `Asked ${now.subscribers.join(", ")} again, as revision ${now.revision} of ${bulletinId}.`,
  );
  return { bulletinId, revision: repeated ? revision : revision + 1, choice, origin, repeated };
}

/** Whoever repeats a question after mending a key, or after the deadline, wants the silent seats woken again. */
async function retrySilent(client: Client, bulletin: FullBulletin): Promise<FullBulletin> {
  const { id: bulletinId, escalation, waitingOn, unheard } = bulletin;
  const isStuck =
    escalation?.reason === "absent" ||
    (waitingOn === "subscribers" && unheard.some(({ cause }) => cause === "failing"));
  if (!isStuck || client.caller.actor.kind !== "operator") return bulletin;
  const result = await client.attempt("retry", { bulletinId });
  if (result.status === "ok") client.note(`Waking ${bulletin.silent.join(", ")} again.`);
  return findGated(client, bulletinId);
}

/** Posts the question, or amends the bulletin that `again` names, and gives what a gate should then wait on. */
export async function ask(client: Client, request: Request) {
  const { again } = request.flags;
  const { bulletinId, revision, choice, origin, repeated } = await (again === undefined
    ? askFirst(client, request)
    : askAgain(client, again, request));
  const found = await findGated(client, bulletinId);
  if (repeated)
    await moveOrigin(client, bulletinId, { ...origin, reviewed: { ...origin.reviewed, revision } });
  const bulletin = repeated ? await retrySilent(client, found) : found;
  return {
    bulletin,
    terms: { ...choice, text: requireRevision(found, revision), material: origin },
    repeated,
  };
}
