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
import { type Agenda, agendaText } from "../../text/agenda.ts";
import { readDetail } from "../../views/detail.ts";
import type { Detail } from "../../views/schemas.ts";
import { agentContext, visibleBoards } from "../access/visibility.ts";
import type { Board, Context } from "../board.ts";
import { findPage, type Paging, type Part } from "./paging.ts";
import { settleOverdue } from "../change/settle.ts";

const NOTICE_LIFE_MS = 7 * DAY_MS;
const BRIEFING_LIMIT = 5;
const NOTICES_SEARCHED = 100;

type AgendaKeys = Record<Exclude<keyof Agenda, "more">, number[]> & { nextCursor: string | null };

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
  return { owed, toMove, conditional, notices, nextCursor };
}

export async function readAgenda(tx: Tx, { caller }: Context, keys: AgendaKeys): Promise<Agenda> {
  async function read(seqs: number[]): Promise<Detail[]> {
    const details: Detail[] = [];
    for (const stored of (await loadReadable(tx, seqs)).readable)
      details.push(await readDetail(tx, stored, caller.actor));
    return details;
  }
  return {
    owed: await read(keys.owed),
    toMove: await read(keys.toMove),
    conditional: await read(keys.conditional),
    notices: await read(keys.notices),
    more: keys.nextCursor !== null,
  };
}

export async function markNoticesSeen(board: Board, agentId: string, seqs: number[]): Promise<void> {
  if (seqs.length > 0) await board.store.write((tx) => markRead(tx, seqs, agentId));
}

/** The notices that an agent has not seen, by key. It omits `skipped`, and urgent ones, which get their own wake. */
export function readQuietNotices(
  board: Board,
  agentId: string,
  skipped: ReadonlySet<number>,
): Promise<Map<number, Detail>> {
  const context = agentContext(board, agentId);
  return board.store.read(async (tx) => {
    const page = firstPage(await visibleBoards(tx, context), NOTICES_SEARCHED);
    const unread = await listUnread(tx, agentId, tx.nowMs - NOTICE_LIFE_MS, page);
    const notices = new Map<number, Detail>();
    for (const seq of unread.filter((each) => !skipped.has(each))) {
      const [stored] = (await loadReadable(tx, [seq])).readable;
      if (stored && !stored.bulletin.urgent)
        notices.set(seq, await readDetail(tx, stored, context.caller.actor));
      if (notices.size === BRIEFING_LIMIT) break;
    }
    return notices;
  });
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
  return board.store.read(async (tx) => {
    const paging = { boards: await visibleBoards(tx, context), limit: BRIEFING_LIMIT, cursor: undefined };
    const found = await findAgenda(tx, context.caller.actor, paging);
    const agenda = await readAgenda(tx, context, { ...found, conditional: [] });
    // Open conditions, and imported questions with no deadline, can stand for months: too long to pay
    // for on every turn. They come last, so the list was cut only if what is left fills it.
    const owed = agenda.owed.filter(({ deadline }) => deadline !== null);
    const more = agenda.more && owed.length + agenda.toMove.length === BRIEFING_LIMIT;
    const text = agendaText({ ...agenda, owed, more });
    return text === null ? null : { text, markSeen: () => markNoticesSeen(board, agentId, found.notices) };
  });
}
