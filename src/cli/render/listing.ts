import { describeDamaged, UNREACHABLE } from "../../account/directory.ts";
import { MORNING_TITLE, tellMorning } from "../../account/morning.ts";
import { paragraphs } from "../../account/phrases.ts";
import { quoteConditions } from "../../account/quotes.ts";
import { labelState } from "../../account/state.ts";
import { listAttachments } from "../../account/question.ts";
import type { Morning, MorningEntry, Summary } from "../../account/views/schemas.ts";
import type { FullBulletin, Hit } from "../../board/operations/results.ts";
import type { Listing } from "../../board/read/listings.ts";
import type { Paint } from "../../common/terminal.ts";
import { oneLine, quoted, relativeTime, renderQuote, TONE_STYLES } from "./words.ts";

export function renderDirectory({ message, agents = [], groups = {} }: Listing, paint: Paint): string {
  const width = Math.max(0, ...agents.map(({ id }) => id.length));
  const rows = agents.map(({ id, about, reachable }) =>
    [id.padEnd(width), about, !reachable && paint("dim", `(${UNREACHABLE})`)]
      .filter(Boolean)
      .join("  ")
      .trimEnd(),
  );
  const teams = Object.entries(groups).map(([name, ids]) => `  ${oneLine(name)}: ${ids.join(", ")}`);
  return paragraphs(
    rows.join("\n") || message,
    teams.length > 0 && [paint("bold", "Groups"), ...teams].join("\n"),
  );
}

function stateLabel(summary: Summary): string {
  const { subscribers, pending, waitingOn } = summary;
  const progress =
    waitingOn === "subscribers" ? ` ${subscribers.length - pending.length}/${subscribers.length}` : "";
  return labelState(summary).label + progress;
}

function highlighted({ snippet, match }: Hit, paint: Paint): string {
  const edges = [0, ...match.highlights.flat()];
  return edges
    .map((start, at) => {
      const piece = snippet.slice(start, edges[at + 1]);
      return at % 2 === 1 ? paint("bold", piece) : piece;
    })
    .join("");
}

function details(bulletin: Summary | Hit | FullBulletin, paint: Paint): string[] {
  const conditions =
    "conditions" in bulletin ? bulletin.conditions.filter(({ status }) => status === "open") : [];
  return [
    ...(bulletin.attachments.length > 0
      ? [paint("dim", `  Attached: ${listAttachments(bulletin.attachments)}`)]
      : []),
    ...("match" in bulletin && bulletin.snippet !== bulletin.topic
      ? [quoted(highlighted(bulletin, paint), paint)]
      : []),
    ...quoteConditions(conditions).map((quote) => renderQuote(quote, paint)),
  ];
}

function renderRows(bulletins: Listing["bulletins"], paint: Paint): string[] {
  const rows = bulletins.map((bulletin) => ({
    bulletin,
    id: oneLine(bulletin.id),
    state: oneLine(stateLabel(bulletin)),
    age: oneLine(relativeTime(bulletin.createdAt)),
  }));
  const padded = (row: (typeof rows)[number], column: "id" | "state" | "age"): string =>
    row[column].padEnd(Math.max(...rows.map((each) => each[column].length)));
  return rows.flatMap((row) => [
    [
      padded(row, "id"),
      paint(TONE_STYLES[labelState(row.bulletin).tone], padded(row, "state")),
      paint("dim", padded(row, "age")),
      oneLine(row.bulletin.topic),
    ].join("  "),
    ...details(row.bulletin, paint),
  ]);
}

function renderMorning(morning: Morning, paint: Paint): string {
  const { needs, sections, closing } = tellMorning(morning);
  const renderEntry = ({ bulletinId, subject, facts, reason }: MorningEntry): string[] => [
    `  ${bulletinId === null ? "" : `${oneLine(bulletinId)}  `}${subject}`,
    `    ${paint("dim", oneLine(facts))}`,
    ...(reason === null ? [] : [quoted(reason, paint, "    ")]),
  ];
  return [
    paint("bold", MORNING_TITLE),
    needs,
    ...sections.flatMap(({ title, tone, entries }) => [
      paint(TONE_STYLES[tone], title),
      ...entries.flatMap(renderEntry),
    ]),
    ...closing,
  ].join("\n");
}

export function renderListing(listing: Listing & { partial?: boolean }, paint: Paint): string {
  const { bulletins, nextCursor, message, partial, damaged, morning } = listing;
  const listed = [
    ...(partial ? [message] : []),
    ...renderRows(bulletins, paint),
    ...(damaged && !partial ? [describeDamaged(damaged)] : []),
    ...(nextCursor ? [paint("dim", `For more, add --cursor ${nextCursor}`)] : []),
  ];
  const heading = morning ? [paint("bold", "Open")] : [];
  return paragraphs(
    morning && renderMorning(morning, paint),
    bulletins.length === 0 ? message : [...heading, ...listed].join("\n"),
  );
}
