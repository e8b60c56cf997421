import { formatHeadline } from "../../account/account.ts";
import { agendaText, decidedText, openBulletinsText } from "../../account/agenda.ts";
import { countAgents, describeDamaged, type Directory, nameDamaged } from "../../account/directory.ts";
import { pointToAttachments } from "../../account/fence.ts";
import { paragraphs, plural, sentences } from "../../account/phrases.ts";
import { answerTool, MOST_DECIDED } from "../../account/state.ts";
import { readMorning, startOfYesterday } from "../../account/views/morning.ts";
import type { Morning, Summary } from "../../account/views/schemas.ts";
import { findDamaged } from "../../store/damage.ts";
import type { Boards } from "../../store/find-bulletins.ts";
import {
  firstPage,
  listByStatus,
  listClosedSince,
  listPostedBy,
  listSubscribedTo,
  listWaitingOn,
  listWithOpenConditions,
  mergeNewest,
} from "../../store/list-bulletins.ts";
import { loadBulletin, loadReadable } from "../../store/load-bulletins.ts";
import type { Status } from "../../store/tables.ts";
import { isUnread } from "../../store/unread.ts";
import { readDirectory } from "../access/directory.ts";
import { readSummaries, requireBulletin, visibleBoards } from "../access/visibility.ts";
import { type Context, readerOf } from "../board.ts";
import type { FullBulletin } from "../operations/results.ts";
import { findAgenda, markNoticesSeen, readAgenda } from "./agenda.ts";
import { findPage, type Paging, type Part } from "./paging.ts";
import { readFull, readFullStored, withAttachedText } from "./read-full.ts";
import { readEvidence } from "../../account/views/evidence.ts";

export interface Listing extends Partial<Directory> {
  message: string;
  count: number;
  /** In full when asked for by id, or for their conditions. */
  bulletins: (Summary | FullBulletin)[];
  nextCursor: string | null;
  filter?: string;
  query?: string;
  content?: string;
  /** For an operator: the latest to close since the start of yesterday. */
  decided?: Summary[];
  morning?: Morning;
  /** The ids of those that were left out because they cannot be read. */
  damaged?: string[];
}

const buildListing = (bulletins: Listing["bulletins"], nextCursor: string | null, noun: string): Listing => ({
  message: `${plural(bulletins.length, noun)}.${nextCursor ? " There are more: pass nextCursor as cursor." : ""}`,
  count: bulletins.length,
  bulletins,
  nextCursor,
});

const without = (seqs: number[], damaged: { seq: number }[]): number[] =>
  seqs.filter((seq) => !damaged.some((each) => each.seq === seq));

const listParts = (context: Context, parts: Part[], paging: Paging, noun: string): Promise<Listing> =>
  context.board.store.read(async (tx) => {
    const { seqs, nextCursor } = await findPage(tx, parts, paging);
    const { summaries, damaged } = await readSummaries(tx, seqs, context);
    return nameDamaged(buildListing(summaries, nextCursor, noun), damaged);
  });

export async function showBulletin(
  context: Context,
  typed: string,
  withAttachments = false,
): Promise<Listing & { bulletins: [FullBulletin] }> {
  const { board, caller } = context;
  const agentId = caller.actor.kind === "agent" ? caller.actor.id : null;
  const { full, unread, readAtMs } = await board.store.read(async (tx) => {
    const seq = await requireBulletin(tx, typed, await visibleBoards(tx, context));
    const stored = await loadBulletin(tx, seq);
    const named = {
      ...(await readFullStored(tx, stored, context)),
      ...(await readEvidence(tx, stored, readerOf(caller))),
    };
    const read = withAttachments ? await withAttachedText(tx, seq, named) : named;
    const isNotice = agentId !== null && (read.waitingOn === "nobody" || read.status === "closed");
    return {
      full: read,
      unread: isNotice && (await isUnread(tx, seq, agentId)) ? [seq] : [],
      readAtMs: tx.nowMs,
    };
  });
  if (agentId !== null) await markNoticesSeen(board, agentId, unread, readAtMs);
  const owes = agentId !== null && full.pending.includes(agentId);
  const next = owes
    ? ` You owe it an answer: call ${answerTool(full)}, naming revision ${full.revision}.`
    : "";
  const message = sentences(
    formatHeadline(full) + next,
    agentId !== null && !withAttachments && pointToAttachments(full),
  );
  return { message, count: 1, bulletins: [full], nextCursor: null };
}

export async function listByStatusFor(
  context: Context,
  filter: Status | "all",
  paging: Paging,
): Promise<Listing> {
  const { actor } = context.caller;
  const find: Part = async (tx, page) => {
    const lists: number[][] = [];
    for (const status of filter === "all" ? (["open", "closed"] as const) : [filter]) {
      if (actor.kind === "operator") lists.push(await listByStatus(tx, status, page));
      else
        lists.push(
          await listSubscribedTo(tx, actor.id, status, page),
          await listPostedBy(tx, actor, status, page),
        );
    }
    return mergeNewest(lists, page.limit);
  };
  return {
    ...(await listParts(context, [find], paging, filter === "all" ? "bulletin" : `${filter} bulletin`)),
    filter,
  };
}

export async function listAgents(context: Context, boards: Boards): Promise<Listing> {
  const directory = await context.board.store.read((tx) => readDirectory(tx, context, boards));
  return { message: countAgents(directory), count: 0, bulletins: [], nextCursor: null, ...directory };
}

const readSinceYesterday = (
  context: Context,
  { boards }: Paging,
): Promise<Pick<Listing, "decided" | "morning">> =>
  context.board.store.read(async (tx) => {
    const seqs = await listClosedSince(tx, startOfYesterday(tx.nowMs), firstPage(boards, MOST_DECIDED));
    return {
      decided: (await readSummaries(tx, seqs, context)).summaries,
      morning: await readMorning(tx, readerOf(context.caller), boards),
    };
  });

export async function listOpen(context: Context, paging: Paging): Promise<Listing> {
  const escalated: Part = (tx, page) => listWaitingOn(tx, "operator", null, page);
  const others: Part = async (tx, page) => {
    const lists: number[][] = [];
    for (const who of ["subscribers", "poster", "nobody"] as const)
      lists.push(await listWaitingOn(tx, who, null, page));
    return mergeNewest(lists, page.limit);
  };
  const listing = await listParts(context, [escalated, others], paging, "open bulletin");
  const { decided = [], morning } =
    paging.cursor === undefined ? await readSinceYesterday(context, paging) : {};
  return {
    ...listing,
    decided,
    ...(morning && { morning }),
    content: paragraphs(
      openBulletinsText(listing.bulletins),
      decidedText(decided),
      listing.damaged !== undefined && describeDamaged(listing.damaged),
    ),
  };
}

export function listConditional(context: Context, paging: Paging): Promise<Listing> {
  const { actor } = context.caller;
  const find: Part = (tx, page) => listWithOpenConditions(tx, actor.kind === "agent" ? actor : null, page);
  return context.board.store.read(async (tx) => {
    const { seqs, nextCursor } = await findPage(tx, [find], paging);
    const bulletins: FullBulletin[] = [];
    const damaged = await findDamaged(tx, seqs);
    for (const seq of without(seqs, damaged)) bulletins.push(await readFull(tx, seq, context));
    return nameDamaged(buildListing(bulletins, nextCursor, "conditional bulletin"), damaged);
  });
}

/** `news` is whether it holds more than open conditions, which can stand for weeks. */
export async function listAgenda(
  context: Context,
  paging: Paging,
): Promise<{ listing: Listing; news: boolean }> {
  const { board, caller } = context;
  const { listing, found } = await board.store.read(async (tx) => {
    const all = await findAgenda(tx, caller.actor, paging);
    const { damaged } = await loadReadable(tx, [
      ...all.owed,
      ...all.toMove,
      ...all.conditional,
      ...all.notices,
    ]);
    const keys = {
      ...all,
      owed: without(all.owed, damaged),
      toMove: without(all.toMove, damaged),
      conditional: without(all.conditional, damaged),
      notices: without(all.notices, damaged),
    };
    const { nextCursor } = keys;
    const seqs = [...keys.owed, ...keys.toMove, ...keys.conditional];
    const content = agendaText(await readAgenda(tx, context, keys)) ?? "You owe nothing.";
    const owed =
      seqs.length === 0 ? "You owe nothing." : `${plural(seqs.length, "bulletin")} for you to act on.`;
    const message =
      keys.notices.length === 0 ? owed : `${owed} See content for ${plural(keys.notices.length, "notice")}.`;
    const bulletins = (await readSummaries(tx, seqs, context)).summaries;
    const page = { message, count: seqs.length, bulletins, nextCursor, content };
    return { listing: nameDamaged(page, damaged), found: keys };
  });
  await markNoticesSeen(board, caller.actor.id, found.notices, found.readAtMs);
  return { listing, news: [found.owed, found.toMove, found.notices].some((seqs) => seqs.length > 0) };
}
