import { inline, paragraphs } from "./phrases.ts";
import { quoteConditions } from "./quotes.ts";
import { summaryLine } from "./state.ts";
import type { ConditionView, Summary } from "./views/schemas.ts";
import { type Directory, writeDirectory } from "./directory.ts";
import { fence, QUOTE_WARNING } from "./fence.ts";
import { fits, shorten, takeTokens, TOKEN_ROOM } from "./budget.ts";

type Entry = Summary & { snippet?: string; conditions?: ConditionView[] };

export interface LongListing extends Partial<Directory> {
  message: string;
  bulletins: Entry[];
  nextCursor: string | null;
  content?: string | undefined;
}

const LIST_ROOM = TOKEN_ROOM - 2000;
/** How many tokens each quoted text may keep, tried in turn. At 0 there is one line for each bulletin. */
const SHARES = [4000, 2000, 1000, 500, 250, 120, 60, 0];
/** What `fence` writes, with the note that `fenceSections` adds to a text that it cut. */
const FENCED = /^(`{3,})quoted\n([^]*?)\n\1$(\n\(\d+ more characters: .*)?/gm;

function writeEntry(entry: Entry, share: number): string {
  const { topic, choice, snippet, conditions = [] } = entry;
  const line = summaryLine({
    ...entry,
    topic: shorten(topic, share),
    choice: choice && shorten(choice, share),
  });
  if (share === 0) return line;
  const open = quoteConditions(conditions.filter(({ status }) => status === "open")).map(
    ({ heading, text }) => `${heading}\n${fence(shorten(text, share))}`,
  );
  return [line, ...open, ...(snippet ? [fence(shorten(snippet, share))] : [])].join("\n");
}

/** An agenda's notices are only in its text, and are shown once, so it is shortened and not written anew. */
function shortenAgenda(agenda: string, share: number): string {
  if (share > 0)
    return agenda.replace(FENCED, (whole, _bar, text: string) =>
      fits(text, share) ? whole : fence(shorten(text, share)),
    );
  return agenda
    .replace(FENCED, "")
    .split("\n")
    .filter((line) => line.startsWith("## "))
    .join("\n");
}

function shortenDirectory(directory: Directory): string {
  const write = (share: number) =>
    writeDirectory(directory, (about) => (share === 0 ? "" : shorten(about, share)));
  const list = write(SHARES.find((share) => fits(write(share), LIST_ROOM)) ?? 0);
  return paragraphs(
    shorten(list, LIST_ROOM),
    "This list is shortened to fit. Name a board to see only its agents.",
  );
}

/** A list that is too long for one result. Every bulletin is named, and the quoted texts share what is left. */
export function writeShortListing(listing: LongListing): string {
  const { message, bulletins, nextCursor, content, agents, groups = {} } = listing;
  if (agents) return paragraphs(message, shortenDirectory({ agents, groups }));
  const agenda = content?.includes("\n## ") ? content : undefined;
  let list = "";
  for (const share of SHARES) {
    list = agenda
      ? shortenAgenda(agenda, share)
      : bulletins.map((entry) => writeEntry(entry, share)).join("\n");
    if (fits(list, LIST_ROOM)) break;
  }
  const whole = fits(list, LIST_ROOM);
  return paragraphs(
    shorten(message, 1000),
    !agenda && QUOTE_WARNING,
    whole ? list : takeTokens(list, LIST_ROOM).replace(/\n[^\n]*$/, ""),
    "This list is shortened to fit. To read one in full, call bulletin_list with its bulletinId.",
    whole
      ? nextCursor !== null && `nextCursor: ${inline(nextCursor)}`
      : `Its last entries are left out. Ask again with a smaller limit${agenda ? ', and with status "open" for notices' : ""}.`,
  );
}
