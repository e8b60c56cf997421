import { foldName } from "../../config/groups.ts";
import { searchBoard } from "../../search/search.ts";
import { summaryOf } from "../../views/summary.ts";
import type { Boards } from "../../store/find-bulletins.ts";
import { hasBulletins } from "../../store/list-bulletins.ts";
import { requireBoard, visibleBoards } from "../access.ts";
import type { Context } from "../board.ts";
import { flag, integer, line, oneOf, text, unlisted } from "../fields.ts";
import {
  type Listing,
  listAgenda,
  listByStatusFor,
  listConditional,
  listOpen,
  showBulletin,
} from "../listings.ts";
import { defineOperation } from "../operation.ts";
import { MAX_LIMIT, MAX_SEARCH } from "./common-fields.ts";

async function boardsToList(context: Context, name: string | undefined): Promise<Boards> {
  const visible = await context.board.store.read((tx) => visibleBoards(tx, context));
  if (name === undefined) return visible;
  // An operator may list a board that has left the settings.
  if (visible === null && (await context.board.store.read((tx) => hasBulletins(tx, foldName(name))))) {
    return [foldName(name)];
  }
  return [requireBoard(name, visible, context).name];
}

export const list = defineOperation({
  description:
    "Read bulletins. No arguments: what you owe. bulletinId: one in full. status: yours. search: past decisions.",
  access: "read",
  fields: {
    bulletinId: line("Read this one in full."),
    status: oneOf("List those that you posted or subscribe to.", ["open", "closed", "all"]),
    search: text("Words to look for.", MAX_SEARCH),
    board: line("Only this board."),
    limit: integer("Default: 10.", MAX_LIMIT),
    cursor: line("nextCursor from the page before."),
    conditions: unlisted(flag("List those with open conditions, in full.")),
  },
  resultSchema: async () => (await import("../results.ts")).ListResult,
  async run(
    context,
    { bulletinId, status, search, board, limit = 10, cursor, conditions },
  ): Promise<Listing> {
    if (bulletinId !== undefined) return showBulletin(context, bulletinId);
    const scope = { boards: await boardsToList(context, board), limit, cursor };
    if (search !== undefined) {
      const reader = context.caller.actor;
      const { hits, nextCursor } = await searchBoard(
        context.board.store,
        search,
        { reader, ...scope },
        scope,
      );
      const bulletins = hits.map(({ stored, match }) => ({
        ...summaryOf(stored, reader),
        snippet: match.text,
      }));
      return {
        message: `Found ${bulletins.length}.`,
        count: bulletins.length,
        bulletins,
        nextCursor,
        query: search,
      };
    }
    if (conditions) return listConditional(context, scope);
    if (status !== undefined) return listByStatusFor(context, status, scope);
    if (context.caller.actor.kind === "operator") return listOpen(context, scope);
    return (await listAgenda(context, scope)).listing;
  },
});
