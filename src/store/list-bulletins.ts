import { sql } from "kysely";
import type { Actor, WaitingOn } from "../core/bulletin.ts";
import { encodeActor } from "./actors.ts";
import type { Boards } from "./find-bulletins.ts";
import type { Tx } from "./store.ts";
import type { Status } from "./tables.ts";

// Each list is one index range that stops at the limit, so its cost does not grow with the board.

export interface Page {
  boards: Boards;
  /** Only bulletins older than this key. */
  before: number;
  limit: number;
}

const keysOf = (rows: { seq: number }[]): number[] => rows.map(({ seq }) => seq);

/** The newest of several lists, as one. */
export const mergeNewest = (lists: number[][], limit: number): number[] =>
  [...new Set(lists.flat())].toSorted((a, b) => b - a).slice(0, limit);

/** One board uses the board index. For several, `|| ''` disables it, so that the planner follows the paging order. */
export function onBoards(boards: Boards, useIndex: boolean) {
  if (boards === null) return sql<boolean>`true`;
  if (boards.length === 0) return sql<boolean>`false`;
  return sql<boolean>`${useIndex && boards.length === 1 ? sql`board` : sql`board || ''`} in (${sql.join(boards)})`;
}

const newest = ({ db }: Tx, { boards, before, limit }: Page, useBoardIndex = false) =>
  db
    .selectFrom("bulletins")
    .select("seq")
    .where("seq", "<", before)
    .where(onBoards(boards, useBoardIndex))
    .orderBy("seq", "desc")
    .limit(limit);

const newestSubscribed = ({ db }: Tx, agentId: string, { boards, before, limit }: Page) =>
  db
    .selectFrom("subscribers")
    .innerJoin("bulletins", "seq", "bulletin_seq")
    .select("seq")
    .where("agent_id", "=", agentId)
    .where("active", "=", 1)
    .where("bulletin_seq", "<", before)
    .where(onBoards(boards, false))
    .orderBy("bulletin_seq", "desc")
    .limit(limit);

export const listByStatus = (tx: Tx, status: Status, page: Page): Promise<number[]> =>
  newest(tx, page, true).where("status", "=", status).execute().then(keysOf);

export const listPostedBy = (tx: Tx, poster: Actor, status: Status, page: Page): Promise<number[]> =>
  newest(tx, page)
    .where("poster", "=", encodeActor(poster))
    .where("status", "=", status)
    .execute()
    .then(keysOf);

export const listSubscribedTo = (tx: Tx, agentId: string, status: Status, page: Page): Promise<number[]> =>
  newestSubscribed(tx, agentId, page).where("subscribers.status", "=", status).execute().then(keysOf);

// Literals, not parameters, or the planner could not use the partial indexes.

export const listOwedBy = (tx: Tx, agentId: string, page: Page): Promise<number[]> =>
  newestSubscribed(tx, agentId, page).where("owes", "=", sql.lit(1)).execute().then(keysOf);

const postedBy = (poster: Actor | null) =>
  poster ? sql<boolean>`poster || '' = ${encodeActor(poster)}` : sql<boolean>`true`;

export const listWaitingOn = (
  tx: Tx,
  waitingOn: WaitingOn,
  poster: Actor | null,
  page: Page,
): Promise<number[]> =>
  newest(tx, page).where("waiting_on", "=", waitingOn).where(postedBy(poster)).execute().then(keysOf);

export const listWithOpenConditions = (tx: Tx, poster: Actor | null, page: Page): Promise<number[]> =>
  newest(tx, page).where("open_conditions", ">", sql.lit(0)).where(postedBy(poster)).execute().then(keysOf);

/** Those that wait on an operator, as its judge or as its poster, and those with open conditions. */
export async function countWaiting(
  { db }: Tx,
  boards: Boards,
): Promise<{ decisions: number; conditional: number }> {
  const all = db
    .selectFrom("bulletins")
    .select(({ fn }) => fn.countAll<number>().as("count"))
    .where(onBoards(boards, false));
  const count = async (query: typeof all): Promise<number> => (await query.executeTakeFirstOrThrow()).count;
  return {
    decisions:
      (await count(all.where("waiting_on", "=", "operator"))) +
      (await count(all.where("waiting_on", "=", "poster").where(sql`poster || ''`, "like", "operator:%"))),
    conditional: await count(all.where("open_conditions", ">", sql.lit(0))),
  };
}

/** The latest to close come first. */
export const listClosedSince = ({ db }: Tx, sinceMs: number, { boards, limit }: Page): Promise<number[]> =>
  db
    .selectFrom("bulletins")
    .select("seq")
    .where("closed_at", ">=", sinceMs)
    .where(onBoards(boards, false))
    .orderBy("closed_at", "desc")
    .limit(limit)
    .execute()
    .then(keysOf);

/** Whether a call that was held between two times has closed lately. */
export const hasHeldCall = async (
  { db }: Tx,
  { afterMs, beforeMs, closedSinceMs }: { afterMs: number; beforeMs: number; closedSinceMs: number },
  boards: Boards,
): Promise<boolean> =>
  (await db
    .selectFrom("bulletins")
    .select("seq")
    .where("closed_at", ">=", Math.max(afterMs, closedSinceMs))
    // `+ 0` keeps the planner on the index of closures, whose range is two days at most.
    .where(sql<boolean>`created_at + 0 >= ${afterMs} and created_at + 0 < ${beforeMs}`)
    .where(sql<boolean>`exists (select 1 from evidence where bulletin_seq = seq)`)
    .where(onBoards(boards, false))
    .limit(1)
    .executeTakeFirst()) !== undefined;

export const listUnread = (
  tx: Tx,
  agentId: string,
  sinceMs: number,
  { boards, limit }: Page,
): Promise<number[]> =>
  tx.db
    .selectFrom("subscribers")
    .innerJoin("bulletins", "seq", "bulletin_seq")
    .select("seq")
    .where("agent_id", "=", agentId)
    .where("unread_at", ">", sinceMs)
    .where(onBoards(boards, false))
    .orderBy("unread_at", "desc")
    .limit(limit)
    .execute()
    .then(keysOf);

export const firstPage = (boards: Boards, limit: number): Page => ({
  boards,
  before: Number.MAX_SAFE_INTEGER,
  limit,
});

export const hasBulletins = async ({ db }: Tx, board: string): Promise<boolean> =>
  (await db.selectFrom("bulletins").select("seq").where("board", "=", board).limit(1).execute()).length > 0;
