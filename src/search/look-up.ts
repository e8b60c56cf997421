import { type RawBuilder, sql } from "kysely";
import type { Engine, Tx } from "../store/store.ts";
import { keysInScope } from "./keys.ts";
import { readPrefix } from "./unfinished.ts";
import { isInTopic, toNeedle } from "./passage.ts";
import type { Phrase } from "./query.ts";
import { IDS_PER_BULLETIN } from "../store/search-tables.ts";
import { allOf, inScope, isReadableBy, type Scope } from "./scope.ts";
import type { Step } from "./steps.ts";

interface Request {
  phrases: Phrase[];
  scope: Scope;
  beforeId: number;
  size: number;
}

/** Passages that hold the terms, newest first. `seq` is null unless one is a match that the reader may see. */
interface Page {
  rows: { id: number; seq: number | null }[];
  last: boolean;
}

const MAX_PAGE_SIZE = 2000;

const holdsAll = (phrases: Phrase[]) =>
  allOf(phrases.map((phrase) => sql`terms like ${`%${toNeedle(phrase)}%`}`));

async function withBulletins(
  { db }: Tx,
  ids: RawBuilder<unknown>,
  { phrases, scope }: Request,
): Promise<Page["rows"]> {
  const longer = phrases.filter(({ length }) => length > 1);
  // A topic is never sealed, so for single words of one the passage need not be read.
  const passes =
    longer.length === 0 && phrases.every(isInTopic)
      ? sql`true`
      : sql`(select ${isReadableBy(scope.reader)} and ${holdsAll(longer)} from search_passages where id = page.id)`;
  const { rows } = await sql<Page["rows"][number]>`
    select page.id, (
      select seq from bulletins where seq = page.id / ${sql.lit(IDS_PER_BULLETIN)} and ${inScope(scope)} and ${passes}
    ) as seq
    from (${ids}) as page order by page.id desc`.execute(db);
  return rows;
}

function toFtsTerm(term: string): string {
  const prefix = readPrefix(term);
  return prefix === undefined ? `"${term}"` : `"${prefix}"*`;
}

async function pageFromSqlite(tx: Tx, request: Request): Promise<Page> {
  const { phrases, beforeId, size } = request;
  const match = Array.from(new Set(phrases.flat()), toFtsTerm).join(" ");
  // The driver binds numbers as floats, and FTS5 seeks only to an integer.
  const ids = sql`
    select rowid as id from search_index where search_index match ${match} and rowid < cast(${beforeId} as integer)
    order by rowid desc limit ${size}`;
  const rows = await withBulletins(tx, ids, request);
  return { rows, last: rows.length < size };
}

/** The index of arrays knows only whole terms. A prefix is always looked up alone. */
function holdsTerms(terms: string[]): RawBuilder<boolean> {
  const prefix = readPrefix(terms.join(" "));
  return prefix === undefined
    ? sql`string_to_array(terms, ' ') @> ${terms}::text[]`
    : sql`array_to_tsvector(string_to_array(btrim(terms), ' ')) @@ ${`'${prefix}':*`}::tsquery`;
}

/** GIN has no order and must fetch every match, so a common word is quicker found by reading the newest rows. */
async function pageFromPostgres(tx: Tx, request: Request): Promise<Page> {
  const { phrases, beforeId, size } = request;
  const newest = sql`
    select id from (
      select id, terms from search_passages where id < ${beforeId} order by id desc limit ${size * 2}
    ) as newest where ${holdsAll(phrases)}`;
  const recent = await withBulletins(tx, newest, request);
  if (recent.length >= size / 10) return { rows: recent, last: false };

  // `+ 0` keeps the planner from walking the whole table in order of id.
  const indexed = sql`
    select id from search_passages
    where ${holdsAll(phrases)} and ${holdsTerms(phrases.flat())} and id + 0 < ${beforeId}
    order by id + 0 desc limit ${size}`;
  const rows = await withBulletins(tx, indexed, request);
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
  for (let size = limit; found.size < limit; size = Math.min(size * 2, MAX_PAGE_SIZE)) {
    const request = { phrases, scope, beforeId, size };
    const { rows, last } = await step((tx) => PAGE_FROM[tx.engine](tx, request));
    for (const { id, seq } of rows) {
      if (seq !== null) found.add(seq);
      beforeId = id;
    }
    if (last) break;
    if (rows.some(({ seq }) => seq !== null)) continue;
    // Under a narrow scope, the next bulletin within it is cheaper to find than the next match.
    const [next] = await keysInScope(step, scope, { before: Math.ceil(beforeId / IDS_PER_BULLETIN) }, 1);
    if (next === undefined) break;
    beforeId = Math.min(beforeId, (next + 1) * IDS_PER_BULLETIN);
  }
  return [...found].slice(0, limit);
}
