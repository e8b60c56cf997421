import { plural } from "../../account/phrases.ts";
import { keysInScope } from "../../search/keys.ts";
import type { Scope } from "../../search/scope.ts";
import { searchBoard } from "../../search/search.ts";
import { stepsOn } from "../../search/steps.ts";
import { nameDamaged } from "../../text/damage.ts";
import { summaryOf } from "../../views/summary.ts";
import { readSummaries } from "../access/visibility.ts";
import type { Context } from "../board.ts";
import type { Listing } from "./listings.ts";
import { type Paging, readCursor } from "./paging.ts";
import type { Hit } from "../operations/results.ts";

function foundListing(bulletins: Listing["bulletins"], nextCursor: string | null, advice: string): Listing {
  const count = bulletins.length;
  const more = nextCursor ? " There are more: pass nextCursor as cursor." : "";
  const message = count === 0 ? `Nothing matches. ${advice}` : `Found ${plural(count, "bulletin")}.${more}`;
  return { message, count, bulletins, nextCursor };
}

export async function findByWords(
  context: Context,
  query: string,
  scope: Scope,
  paging: Paging,
): Promise<Listing & { partial: boolean }> {
  const [before = 0, skip = 0] = paging.cursor ? readCursor(paging.cursor, /^s(\d{1,9})-(\d{1,4})$/) : [];
  const from = paging.cursor ? { before, skip } : undefined;
  const { hits, damaged, next, partial } = await searchBoard(
    context.board.store,
    query,
    scope,
    paging.limit,
    from,
  );
  const bulletins = hits.map(({ stored, match: { text, ...match } }): Hit => ({
    ...summaryOf(stored, scope.reader),
    snippet: text,
    match,
  }));
  const listing = foundListing(
    bulletins,
    next ? `s${next.before}-${next.skip}` : null,
    "Try fewer or other words.",
  );
  const message = partial ? "No bulletin holds every word; these hold most of them." : listing.message;
  return nameDamaged({ ...listing, message, query, partial }, damaged);
}

/** A search without words: newest first. */
export async function findByFilters(
  context: Context,
  scope: Scope,
  { limit, cursor }: Paging,
): Promise<Listing> {
  const step = stepsOn(context.board.store);
  const [before = Infinity] = cursor ? readCursor(cursor, /^f(\d{1,15})$/) : [];
  const seqs = await keysInScope(step, scope, { before }, limit + 1);
  const { summaries, damaged } = await step((tx) => readSummaries(tx, seqs.slice(0, limit), context));
  const nextCursor = seqs.length > limit ? `f${seqs[limit - 1]}` : null;
  return nameDamaged(foundListing(summaries, nextCursor, "Try fewer filters."), damaged);
}
