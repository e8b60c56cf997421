import { hostname } from "node:os";
import { describeStance } from "../../account/quotes.ts";
import { requireBulletin } from "../../board/access/visibility.ts";
import { MAX_TOPIC } from "../../board/operations/common-fields.ts";
import { postFields } from "../../board/operations/post-fields.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import { clip } from "../../common/clip.ts";
import { BulletinError } from "../../common/errors.ts";
import type { Attachment } from "../../core/attachments.ts";
import { keyOf } from "../../core/bulletin.ts";
import { loadOrigin, type Origin, saveOrigin, type Sources } from "../../store/origins.ts";
import { readTerms, type Terms } from "../gate-terms.ts";
import { findGated, formatInvocation, gate, listOwnAgents, readPatience } from "../gate.ts";
import { EXIT, usageError } from "../program.ts";
import { oneLine, shellWord } from "../render/words.ts";
import type { Extras, Session } from "../session.ts";
import { checkSeats, chooseSeats } from "./choose-seats.ts";
import { findRepository } from "./git.ts";
import { gatherMaterial, hasSources, refuseKeys } from "./material.ts";
import { addSeats } from "./seated-board.ts";

/** Gives a function that tells of each new answer once. A reader's view holds none that is sealed from it. */
function watchSeats(first: FullBulletin, note: (text: string) => void) {
  const startMs = performance.now();
  const told = new Set([...first.responses, ...first.critiques].map(keyOf));
  return ({ responses, critiques }: FullBulletin): void => {
    for (const answer of [...responses, ...critiques]) {
      // An answer with no time is under an alias, and would be told again under its name.
      if (told.has(keyOf(answer)) || answer.timestamp === null) continue;
      told.add(keyOf(answer));
      const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
      note(`  ${answer.agentId} answered after ${seconds}s: ${oneLine(describeStance(answer))}`);
    }
  };
}

export interface AskFlags {
  with?: string[];
  file?: string[];
  diff?: string | true;
  exclude?: string[];
  option?: string[];
  choice?: string;
  protocol?: string;
  for?: string;
  id?: string;
  again?: string;
  note?: string;
}

interface Request {
  question: string | undefined;
  sources: Sources;
  flags: AskFlags;
}

interface Asked {
  bulletinId: string;
  terms: Terms;
  /** Whether this text was already before the seats. */
  repeated: boolean;
}

function readRequest(words: string[], flags: AskFlags): Request {
  const [question, extra] = words.filter((word) => word !== "-");
  if (extra !== undefined)
    throw usageError(`${JSON.stringify(extra)} follows no flag. Put quotes around the question.`);
  if (flags.diff === "")
    throw usageError("--diff is blank. Is a shell variable unset? Give it a branch, or nothing at all.");
  if (flags.exclude && flags.diff === undefined) throw usageError("--exclude goes with --diff.");
  if (flags.note !== undefined && flags.again === undefined) throw usageError("--note goes with --again.");
  const paths = flags.file ?? [];
  const sources = {
    cwd: process.cwd(),
    files: paths.filter((path) => path !== "-"),
    // In "--diff -", the dash is not a branch.
    diff: flags.diff === true || flags.diff === "-" ? "HEAD" : (flags.diff ?? null),
    excluded: flags.exclude ?? [],
    input: [...words, ...paths, flags.diff].includes("-"),
  };
  return { question, sources, flags };
}

const wordQuestion = (question: string) => ({
  topic: clip(oneLine(question.trim().split("\n", 1).join()), MAX_TOPIC),
  body: question,
});

const listTyped = ({ question = "", flags: { note = "", option = [] } }: Request): Attachment[] => [
  { name: "The question", text: question },
  { name: "--note", text: note },
  ...option.map((text) => ({ name: "--option", text })),
];

const locate = async ({ io }: Session, sources: Sources, seats: string[]): Promise<Origin> => ({
  host: hostname(),
  folder: await findRepository(sources.cwd, io.env),
  seats: [...new Set(seats)],
  sources,
});

/** Makes a call on a board that knows the origin's seats, and keeps the origin with what it changes. */
async function actFrom({ board: plain, remote, io }: Session, origin: Origin): Promise<Extras> {
  if (remote) return {};
  const board = addSeats(plain, origin.seats, io.env);
  return { board, origin, wakes: await listOwnAgents(board, io.env) };
}

/** A repeat changes nothing on the board, yet it may come from another folder. */
async function moveOrigin({ board, remote }: Session, bulletinId: string, origin: Origin): Promise<void> {
  if (remote) return;
  await board.store.write(async (tx) => saveOrigin(tx, await requireBulletin(tx, bulletinId, null), origin));
}

async function askFirst(session: Session, request: Request): Promise<Asked> {
  const { question, sources, flags } = request;
  if (!question?.trim())
    throw usageError('Give the question first, as in: bulletin ask "Is this safe?" --diff');
  const chosen = await chooseSeats(session, flags.with ?? []);
  await checkSeats(session, chosen);
  refuseKeys(session, chosen.seats, listTyped(request));
  const [attachments, origin] = await Promise.all([
    gatherMaterial(session, sources, chosen.seats),
    locate(session, sources, chosen.seats),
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
  const { message, bulletinId, duplicate } = await session.call("post", args, await actFrom(session, origin));
  session.note(message);
  if (duplicate) await moveOrigin(session, bulletinId, origin);
  return { bulletinId, terms, repeated: duplicate };
}

async function findOrigin({ board, remote }: Session, bulletinId: string): Promise<Origin | undefined> {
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

async function askAgain(session: Session, typedId: string, request: Request): Promise<Asked> {
  const { question, flags } = request;
  const bulletin = await findGated(session, typedId);
  const { id: bulletinId, revision } = bulletin;
  const protocol = flags.protocol && postFields.protocol.read(flags.protocol, "--protocol");
  if ((protocol ?? bulletin.protocol) !== bulletin.protocol || (flags.id ?? bulletinId) !== bulletinId)
    throw usageError(`${bulletinId} keeps its id and its protocol. To change either, ask without --again.`);
  const before = await findOrigin(session, bulletinId);
  const sources = chooseSources(request.sources, before?.sources, bulletin);

  const chosen = flags.with ? await chooseSeats(session, flags.with) : { subscribers: [], seats: [] };
  const added = chosen.subscribers.filter((agentId) => !bulletin.subscribers.includes(agentId));
  const origin = await locate(session, sources, [...(before?.seats ?? []), ...chosen.seats]);
  await checkSeats(session, { subscribers: [...bulletin.subscribers, ...added], seats: origin.seats });

  refuseKeys(session, origin.seats, listTyped(request));
  const attachments = await gatherMaterial(session, sources, origin.seats);
  const { topic, body } = question === undefined ? bulletin : wordQuestion(question);
  const wording = { topic, body, options: flags.option ?? bulletin.options, attachments };
  const terms = readTerms({ ...wording, subscribers: bulletin.subscribers }, flags.choice);

  const extras = await actFrom(session, origin);
  await session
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
    await session.call("update", { action: "subscribe", bulletinId, subscribers: added }, extras);
  const now = await findGated(session, bulletinId);
  const repeated = now.revision === revision;
  session.note(
    repeated
      ? `Nothing has changed since revision ${revision} of ${bulletinId}, so its answers stand.`
      : `Asked ${now.subscribers.join(", ")} again, as revision ${now.revision} of ${bulletinId}.`,
  );
  if (repeated && flags.note !== undefined) {
    const contest = formatInvocation(session, `contest ${shellWord(bulletinId)} --note TEXT`);
    const wait = formatInvocation(session, `wait ${shellWord(bulletinId)}`);
    session.note(`Your note was not sent. To answer an objection without a change: ${contest}; ${wait}`);
  }
  if (repeated) await moveOrigin(session, bulletinId, origin);
  return { bulletinId, terms, repeated };
}

/** Whoever repeats a question after mending a key, or after the deadline, wants the silent seats woken again. */
async function retrySilent(session: Session, bulletin: FullBulletin): Promise<FullBulletin> {
  const { id: bulletinId, escalation, waitingOn, unheard } = bulletin;
  const isStuck =
    escalation?.reason === "absent" ||
    (waitingOn === "subscribers" && unheard.some(({ cause }) => cause === "failing"));
  if (!isStuck || session.caller.actor.kind !== "operator") return bulletin;
  const result = await session.attempt("retry", { bulletinId });
  if (result.status === "ok") session.note(`Waking ${bulletin.silent.join(", ")} again.`);
  return findGated(session, bulletinId);
}

export async function ask(session: Session, words: string[], flags: AskFlags): Promise<number> {
  const request = readRequest(words, flags);
  const forMs = readPatience(flags.for);
  const { bulletinId, terms, repeated } = await (flags.again === undefined
    ? askFirst(session, request)
    : askAgain(session, flags.again, request));
  const found = await findGated(session, bulletinId);
  const bulletin = repeated ? await retrySilent(session, found) : found;
  const exitCode = await gate(session, bulletin, terms, forMs, watchSeats(bulletin, session.note));
  if (exitCode === EXIT.stillOpen && bulletin.attachments.length > 0)
    session.note(
      `After a change, or to wake a silent seat, ask again: ${formatInvocation(session, `ask --again ${shellWord(bulletinId)}`)}`,
    );
  return exitCode;
}
