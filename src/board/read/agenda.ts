import type { Actor } from "../../core/bulletin.ts";
import { DAY_MS } from "../../core/policy.ts";
import {
  firstPage,
  listOwedBy,
  listUnread,
  listWaitingOn,
  listWithOpenConditions,
} from "../../store/list-bulletins.ts";
import { loadReadable } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { markRead } from "../../store/unread.ts";
import { type Agenda, agendaText, REMINDER_ROOM } from "../../account/agenda.ts";
import { readDetail } from "../../account/views/detail.ts";
import type { Detail } from "../../account/views/schemas.ts";
import { agentContext, visibleBoards } from "../access/visibility.ts";
import { type Board, type Context, readerOf } from "../board.ts";
import { findPage, type Paging, type Part } from "./paging.ts";
import { settleOverdue } from "../change/settle.ts";

const NOTICE_LIFE_MS = 7 * DAY_MS;
const BRIEFING_LIMIT = 5;
const NOTICES_SEARCHED = 100;

type AgendaKeys = Record<Exclude<keyof Agenda, "more">, number[]> & {
  nextCursor: string | null;
  readAtMs: number;
};

/** One page of an agent's agenda. Unseen notices come with every page, since each is shown only once. */
export async function findAgenda(tx: Tx, agent: Actor, paging: Paging): Promise<AgendaKeys> {
  const parts: Part[] = [
    (_, page) => listOwedBy(tx, agent.id, page),
    (_, page) => listWaitingOn(tx, "poster", agent, page),
    (_, page) => listWithOpenConditions(tx, agent, page),
  ];
  const { byPart, nextCursor } = await findPage(tx, parts, paging);
  const [owed = [], toMove = [], conditional = []] = byPart;
  const notices = await listUnread(
    tx,
    agent.id,
    tx.nowMs - NOTICE_LIFE_MS,
    firstPage(paging.boards, paging.limit),
  );
  return { owed, toMove, conditional, notices, nextCursor, readAtMs: tx.nowMs };
}

/** With the agent's own conditions first, since a notice quotes only so much. */
function asNotice(detail: Detail, { id }: Actor): Detail {
  const conditions = detail.conditions.toSorted(
    (a, b) => Number(b.raisedBy === id) - Number(a.raisedBy === id),
  );
  return { ...detail, conditions };
}

export async function readAgenda(tx: Tx, { caller }: Context, keys: AgendaKeys): Promise<Agenda> {
  async function read(seqs: number[]): Promise<Detail[]> {
    const details: Detail[] = [];
    for (const stored of (await loadReadable(tx, seqs)).readable)
      details.push(await readDetail(tx, stored, readerOf(caller)));
    return details;
  }
  return {
    owed: await read(keys.owed),
    toMove: await read(keys.toMove),
    conditional: await read(keys.conditional),
    notices: (await read(keys.notices)).map((detail) => asNotice(detail, caller.actor)),
    more: keys.nextCursor !== null,
  };
}

export async function markNoticesSeen(
  board: Board,
  agentId: string,
  seqs: number[],
  readAtMs?: number,
): Promise<void> {
  if (seqs.length > 0) await board.store.write((tx) => markRead(tx, seqs, agentId, readAtMs));
}

/** The notices that an agent has not seen, by key. It omits `skipped`, and an urgent `fyi`, which gets its own wake. */
export function readQuietNotices(
  board: Board,
  agentId: string,
  skipped: ReadonlySet<number>,
): Promise<Map<number, Detail>> {
  const context = agentContext(board, agentId);
  const { actor } = context.caller;
  return board.store.read(async (tx) => {
    const page = firstPage(await visibleBoards(tx, context), NOTICES_SEARCHED);
    const unread = await listUnread(tx, agentId, tx.nowMs - NOTICE_LIFE_MS, page);
    const notices = new Map<number, Detail>();
    for (const seq of unread.filter((each) => !skipped.has(each))) {
      const [stored] = (await loadReadable(tx, [seq])).readable;
      if (stored && (stored.bulletin.closure || !stored.bulletin.urgent))
        notices.set(seq, asNotice(await readDetail(tx, stored, actor), actor));
      if (notices.size === BRIEFING_LIMIT) break;
    }
    return notices;
  });
}

/** What goes before an agent's turn. Every turn pays for it, so it leaves out what can stand for months. */
export async function readTurnAgenda(
  tx: Tx,
  context: Context,
): Promise<{ agenda: Agenda; keys: AgendaKeys }> {
  const paging = { boards: await visibleBoards(tx, context), limit: BRIEFING_LIMIT, cursor: undefined };
  const keys = await findAgenda(tx, context.caller.actor, paging);
  const recent = (await loadReadable(tx, keys.conditional)).readable.filter(
    ({ bulletin: { closure, conditions } }) =>
      (closure?.atMs ?? 0) > tx.nowMs - NOTICE_LIFE_MS &&
      conditions.some(({ source, fulfilled }) => !fulfilled && "agentId" in source),
  );
  const agenda = await readAgenda(tx, context, { ...keys, conditional: recent.map(({ seq }) => seq) });
  // An imported question has no deadline.
  const owed = agenda.owed.filter(({ deadline }) => deadline !== null);
  const more = agenda.more && owed.length + agenda.toMove.length + recent.length === BRIEFING_LIMIT;
  return { agenda: { ...agenda, owed, more }, keys };
}

export interface Briefing {
  text: string;
  /** Call it once the text is sure to reach the agent: its notices are then not shown again. */
  markSeen(): Promise<void>;
}

/** What to show an agent at the start of its next turn; null if there is nothing. */
export async function readBriefing(board: Board, agentId: string): Promise<Briefing | null> {
  await settleOverdue(board);
  const context = agentContext(board, agentId);
  const { agenda, keys } = await board.store.read((tx) => readTurnAgenda(tx, context));
  const text = agendaText(agenda, REMINDER_ROOM);
  return text === null
    ? null
    : { text, markSeen: () => markNoticesSeen(board, agentId, keys.notices, keys.readAtMs) };
}
