import { sql } from "kysely";
import type { Engine, Tx } from "../store/store.ts";
import { spaced } from "./passage.ts";
import type { Phrase } from "./query.ts";
import { IDS_PER_BULLETIN } from "./schema.ts";
import { allOf, inScope, isReadableBy, type Scope } from "./scope.ts";
import type { Step } from "./steps.ts";

interface Request {
  phrases: Phrase[];
  scope: Scope;
  beforeId: number;
  size: number;
}

/** Matching passages, newest first, each with its bulletin if the reader may see it. */
interface Page {
  rows: { id: number; seq: number | null }[];
  last: boolean;
}

const MAX_PAGE_SIZE = 2000;

async function withBulletins({ db }: Tx, ids: ReturnType<typeof sql>, scope: Scope): Promise<Page["rows"]> {
  const { rows } = await sql<Page["rows"][number]>`
    select page.id, (
      select seq from search_passages join bulletins on seq = search_passages.bulletin_seq
      where search_passages.id = page.id and ${isReadableBy(scope.reader)} and ${inScope(scope)}
    ) as seq
    from (${ids}) as page order by page.id desc`.execute(db);
  return rows;
}

async function pageFromSqlite(tx: Tx, { phrases, scope, beforeId, size }: Request): Promise<Page> {
  const match = phrases.map((phrase) => `"${phrase.join(" ")}"`).join(" ");
  // The driver binds numbers as floats, and FTS5 seeks only to an integer.
  const ids = sql`
    select rowid as id from search_index where search_index match ${match} and rowid < cast(${beforeId} as integer)
    order by rowid desc limit ${size}`;
  const rows = await withBulletins(tx, ids, scope);
  return { rows, last: rows.length < size };
}

/** GIN has no order and must fetch every match, so a common word is quicker found by reading the newest rows. */
async function pageFromPostgres(tx: Tx, { phrases, scope, beforeId, size }: Request): Promise<Page> {
  const holds = allOf(phrases.map((phrase) => sql`strpos(terms, ${spaced(phrase)}) > 0`));
  const newest = sql`
    select id from (
      select id, terms from search_passages where id < ${beforeId} order by id desc limit ${size * 2}
    ) as newest where ${holds}`;
  const recent = await withBulletins(tx, newest, scope);
  if (recent.length >= size / 10) return { rows: recent, last: false };

  const indexed = sql`
    select id from search_passages
    where string_to_array(terms, ' ') @> ${phrases.flat()}::text[] and ${holds} and id + 0 < ${beforeId}
    order by id + 0 desc limit ${size}`;
  const rows = await withBulletins(tx, indexed, scope);
  return { rows, last: rows.length < size };
}

const PAGE_FROM: Record<Engine, typeof pageFromSqlite> = {
  sqlite: pageFromSqlite,
  postgres: pageFromPostgres,
};

/** Past every key, and still an exact number once it is made a passage id. */
export const NEWEST = 999_999_999;

/**
 * The newest bulletins before `beforeSeq` in which one text holds every phrase.
 * What the reader may not see is dropped before the limit applies, so it can displace nothing.
 */
export async function newestHolding(
  step: Step,
  phrases: Phrase[],
  scope: Scope,
  limit: number,
  beforeSeq = NEWEST,
): Promise<number[]> {
  const found = new Set<number>();
  let beforeId = beforeSeq * IDS_PER_BULLETIN;
  for (let size = limit * 2; found.size < limit; size = Math.min(size * 2, MAX_PAGE_SIZE)) {
    const request = { phrases, scope, beforeId, size };
    const { rows, last } = await step((tx) => PAGE_FROM[tx.engine](tx, request));
    for (const { id, seq } of rows) {
      if (seq !== null) found.add(seq);
      beforeId = id;
    }
    if (last) break;
  }
  return [...found].slice(0, limit);
}
