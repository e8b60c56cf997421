import { nameDamaged } from "../../account/directory.ts";
import { plural } from "../../account/phrases.ts";
import { summaryOf } from "../../account/views/summary.ts";
import { BulletinError } from "../../common/errors.ts";
import { keysInScope } from "../../search/keys.ts";
import type { Scope } from "../../search/scope.ts";
import { searchBoard } from "../../search/search.ts";
import { stepsOn } from "../../search/steps.ts";
import { readSummaries, visibleBoards } from "../access/visibility.ts";
import { flag, forPrograms, integer, line, oneOf, shown, text, unlisted } from "../arguments/fields.ts";
import { FILTERS, scopeOf } from "../arguments/filters.ts";
import type { Context } from "../board.ts";
import { defineOperation } from "../operation.ts";
import {
  listAgenda,
  listAgents,
  listByStatusFor,
  listConditional,
  type Listing,
  listOpen,
  showBulletin,
} from "../read/listings.ts";
import { type Paging, readCursor } from "../read/paging.ts";
import { MAX_LIMIT, MAX_SEARCH } from "./common-fields.ts";
import type { Hit } from "./results.ts";

function foundListing(bulletins: Listing["bulletins"], nextCursor: string | null, advice: string): Listing {
  const count = bulletins.length;
  const more = nextCursor ? " There are more: pass nextCursor as cursor." : "";
  const message = count === 0 ? `Nothing matches. ${advice}` : `Found ${plural(count, "bulletin")}.${more}`;
  return { message, count, bulletins, nextCursor };
}

async function findByWords(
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
    await context.board.store.read((tx) => visibleBoards(tx, context)),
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
async function findByFilters(context: Context, scope: Scope, { limit, cursor }: Paging): Promise<Listing> {
  const step = stepsOn(context.board.store);
  const [before = Infinity] = cursor ? readCursor(cursor, /^f(\d{1,15})$/) : [];
  const seqs = await keysInScope(step, scope, { before }, limit + 1);
  const { summaries, damaged } = await step((tx) => readSummaries(tx, seqs.slice(0, limit), context));
  const nextCursor = seqs.length > limit ? `f${seqs[limit - 1]}` : null;
  return nameDamaged(foundListing(summaries, nextCursor, "Try fewer filters."), damaged);
}

const { status: _status, ...narrowing } = FILTERS;

const words = text('Words or "phrases" to look for.', MAX_SEARCH);
// A query is never stored, so even a NUL is no reason to refuse it.
const query: typeof words = {
  ...words,
  read: (value, name) =>
    words.read(typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value, name),
};

export const list = defineOperation({
  description:
    "Read bulletins. No arguments: what you owe. bulletinId: one in full. status: yours. search: past decisions. agents: whom you can ask.",
  access: "read",
  fields: {
    bulletinId: forPrograms(line("Read this one in full.")),
    attachments: forPrograms(flag("With bulletinId: their text too.")),
    status: shown(oneOf("List those that you posted or subscribe to.", ["open", "closed", "all"]), {
      help: "Only those in this state.",
    }),
    search: query,
    ...narrowing,
    limit: shown(integer("Default: 10.", MAX_LIMIT), { help: "How many. Default: 10." }),
    cursor: shown(line("nextCursor from the page before."), { help: "Carry on from an earlier page." }),
    agents: forPrograms(flag("List the agents and groups instead, with what each agent is for.")),
    conditions: unlisted(flag("List those with open conditions, in full.")),
  },
  resultSchema: async () => (await import("./results.ts")).ListResult,
  async run(context, args): Promise<Listing> {
    const { bulletinId, status, search, limit = 10, cursor, conditions } = args;
    if (bulletinId !== undefined) return showBulletin(context, bulletinId, args.attachments);
    const scope = await scopeOf(context, args);
    if (args.agents) return listAgents(context, scope.boards);
    const page = { boards: scope.boards, limit, cursor };
    const narrowed = Boolean(args.protocol ?? args.resolution ?? args.agent ?? args.since ?? args.until);
    if (conditions) {
      if (!narrowed && search === undefined) return listConditional(context, page);
      throw new BulletinError(
        "invalid_argument",
        "conditions can be narrowed only by board. Leave the rest out.",
      );
    }
    if (search !== undefined) return findByWords(context, search, scope, page);
    if (narrowed) return { ...(await findByFilters(context, scope, page)), filter: status ?? "all" };
    if (status !== undefined) return listByStatusFor(context, status, page);
    if (context.caller.actor.kind === "operator") return listOpen(context, page);
    return (await listAgenda(context, page)).listing;
  },
});
