import { hostname } from "node:os";
import { requireBulletin } from "../board/access/visibility.ts";
import { MAX_TOPIC } from "../board/operations/common-fields.ts";
import { postFields } from "../board/operations/post-fields.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { clip } from "../common/clip.ts";
import { BulletinError, usageError } from "../common/errors.ts";
import type { Attachment } from "../core/text.ts";
import { loadOrigin, type Origin, saveOrigin, type Sources } from "../store/origins.ts";
import { readTerms, type Terms } from "./terms.ts";
import { checkSeats, chooseSeats } from "./choose-seats.ts";
import { findRepository } from "./git.ts";
import { gatherMaterial, hasSources, refuseKeys } from "./material.ts";
import { type Client, type Extras, findGated } from "./client.ts";
import { addSeats, listOwnAgents } from "./own-seats.ts";

/** How the question is put, under the names of the command's flags. */
export interface AskOptions {
  with?: string[];
  option?: string[];
  choice?: string;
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
  terms: Terms;
  /** Whether this text was already before the seats. */
  repeated: boolean;
}

const wordQuestion = (question: string) => ({
  topic: clip(question.trim().split("\n", 1).join().replace(/\s+/g, " "), MAX_TOPIC),
  body: question,
});

const listTyped = ({ question = "", flags: { note = "", option = [] } }: Request): Attachment[] => [
  { name: "The question", text: question },
  { name: "--note", text: note },
  ...option.map((text) => ({ name: "--option", text })),
];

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
  const chosen = await chooseSeats(client, flags.with ?? []);
  await checkSeats(client, chosen);
  refuseKeys(client, chosen.seats, listTyped(request));
  const [attachments, origin] = await Promise.all([
    gatherMaterial(client, sources, chosen.seats),
    locate(client, sources, chosen.seats),
  ]);
  const { option: options, protocol = "review", id, choice } = flags;
  const args = {
    ...wordQuestion(question),
    subscribers: chosen.subscribers,
    protocol,
    options,
    attachments,
    id,
  };
  const terms = readTerms(args, choice);
  const { message, bulletinId, duplicate } = await client.call("post", args, await actFrom(client, origin));
  client.note(message);
  if (duplicate) await moveOrigin(client, bulletinId, origin);
  return { bulletinId, terms, repeated: duplicate };
}

async function findOrigin({ board, remote }: Client, bulletinId: string): Promise<Origin | undefined> {
  if (remote) return undefined;
  return board.store.read(async (tx) => loadOrigin(tx, await requireBulletin(tx, bulletinId, null)));
}

/** What is named now, or else what was gathered before. A diff is against the same base, so it is the whole change. */
function chooseSources(given: Sources, before: Sources | undefined, bulletin: FullBulletin): Sources {
  if (hasSources(given)) return given;
  const isGatherable = before && hasSources(before) ? !before.input : bulletin.attachments.length === 0;
  if (!isGatherable)
    throw usageError(`Give the material for ${bulletin.id} again, with --diff, --file or -.`);
  return before ?? given;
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

  const chosen = flags.with ? await chooseSeats(client, flags.with) : { subscribers: [], seats: [] };
  const added = chosen.subscribers.filter((agentId) => !bulletin.subscribers.includes(agentId));
  const origin = await locate(client, sources, [...(before?.seats ?? []), ...chosen.seats]);
  await checkSeats(client, { subscribers: [...bulletin.subscribers, ...added], seats: origin.seats });

  refuseKeys(client, origin.seats, listTyped(request));
  const attachments = await gatherMaterial(client, sources, origin.seats);
  const { topic, body } = question === undefined ? bulletin : wordQuestion(question);
  const wording = { topic, body, options: flags.option ?? bulletin.options, attachments };
  const terms = readTerms({ ...wording, subscribers: bulletin.subscribers }, flags.choice);

  const extras = await actFrom(client, origin);
  await client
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
  const repeated = now.revision === revision;
  client.note(
    repeated
      ? `Nothing has changed since revision ${revision} of ${bulletinId}, so its answers stand.`
      : `Asked ${now.subscribers.join(", ")} again, as revision ${now.revision} of ${bulletinId}.`,
  );
  if (repeated) await moveOrigin(client, bulletinId, origin);
  return { bulletinId, terms, repeated };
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
  const { bulletinId, terms, repeated } = await (again === undefined
    ? askFirst(client, request)
    : askAgain(client, again, request));
  const found = await findGated(client, bulletinId);
  return { bulletin: repeated ? await retrySilent(client, found) : found, terms, repeated };
}
