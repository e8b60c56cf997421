import { sql } from "kysely";
import type { Actor } from "../core/bulletin.ts";
import { encodeActor } from "./actors.ts";
import type { Tx } from "./store.ts";

/** The boards that a reader may see; null for all of them. */
export type Boards = string[] | null;

export interface Found {
  seq: number;
  id: string;
  board: string;
}

const MIN_TAIL = 4;
const MAX_TAIL_MATCHES = 5;

export const reverseId = (id: string): string => [...id.toLowerCase()].toReversed().join("");

const selectFound = ({ db }: Tx, boards: Boards) =>
  db
    .selectFrom("bulletins")
    .select(["seq", "id", "board"])
    // Appending '' keeps the planner off the board index, which would scan every bulletin of a board.
    .$if(boards !== null, (query) => query.where(sql<string>`board || ''`, "in", boards ?? []));

export const findByIds = async (tx: Tx, ids: string[], boards: Boards): Promise<Found[]> =>
  ids.length === 0 || boards?.length === 0 ? [] : selectFound(tx, boards).where("id", "in", ids).execute();

/** The bulletin with this id or, failing that, the first few whose ids end with it. */
export async function findByIdOrTail(tx: Tx, typed: string, boards: Boards): Promise<Found[]> {
  const exact = await findByIds(tx, [typed], boards);
  if (exact.length > 0 || typed.length < MIN_TAIL || boards?.length === 0) return exact;
  const key = reverseId(typed);
  return selectFound(tx, boards)
    .where("id_tail", ">=", key)
    .where("id_tail", "<", `${key}\u{10ffff}`)
    .orderBy("id_tail")
    .limit(MAX_TAIL_MATCHES)
    .execute();
}

export const findOpenByPostKey = (tx: Tx, postKey: string): Promise<Found | undefined> =>
  selectFound(tx, null).where("post_key", "=", postKey).executeTakeFirst();

export async function findOverdue({ db, nowMs }: Tx, limit: number): Promise<number[]> {
  const rows = await db
    .selectFrom("bulletins")
    .select("seq")
    .where("next_due_at", "<=", nowMs)
    .orderBy("next_due_at")
    .limit(limit)
    .execute();
  return rows.map(({ seq }) => seq);
}

/** When each of the poster's bulletins since `sinceMs` was posted, oldest first. Claims are left out. */
export async function findPostTimes({ db }: Tx, poster: Actor, sinceMs: number): Promise<number[]> {
  const recent = await db
    .selectFrom("bulletins")
    .select("created_at")
    .where("created_at", ">", sinceMs)
    // Appending '' makes the planner use the time index. The poster index would scan all of this poster's bulletins.
    .where((eb) => eb(eb("poster", "||", "").$castTo<string>(), "=", encodeActor(poster)))
    .where("state", "not like", '%"claim":{"conditionId":%')
    .orderBy("created_at")
    .execute();
  return recent.map((row) => row.created_at);
}

export const findBySeqs = (tx: Tx, seqs: number[]): Promise<Found[]> =>
  selectFound(tx, null).where("seq", "in", seqs).execute();

export const findConditionalStates = (tx: Tx) =>
  selectFound(tx, null).select("state").where("open_conditions", ">", sql.lit(0)).execute();

export const findEscalatedStates = (tx: Tx) =>
  selectFound(tx, null).select("state").where("waiting_on", "=", "operator").execute();
