import { BulletinError } from "../../common/errors.ts";
import { flag, forPrograms, integer, line, oneOf, shown, text, unlisted } from "../arguments/fields.ts";
import { FILTERS, scopeOf } from "../arguments/filters.ts";
import { findByFilters, findByWords } from "../read/find.ts";
import {
  type Listing,
  listAgenda,
  listAgents,
  listByStatusFor,
  listConditional,
  listOpen,
  showBulletin,
} from "../read/listings.ts";
import { defineOperation } from "../operation.ts";
import { MAX_LIMIT, MAX_SEARCH } from "./common-fields.ts";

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
