import type { Listing } from "../../board/listings.ts";
import type { FullBulletin } from "../../board/results.ts";
import type { Summary } from "../../views/schemas.ts";
import type { Paint } from "../terminal.ts";
import { oneLine, quoted, relativeTime, styleOfState } from "./words.ts";

function stateLabel({
  status,
  resolution,
  escalation,
  waitingOn,
  round,
  subscribers,
  pending,
}: Summary): string {
  if (status === "closed") return resolution ?? "closed";
  if (escalation) return `escalated: ${escalation.reason}`;
  if (waitingOn === "poster") return "waits on poster";
  return waitingOn === "nobody"
    ? "fyi"
    : `${round} ${subscribers.length - pending.length}/${subscribers.length}`;
}

function details(bulletin: Summary | FullBulletin, paint: Paint): string[] {
  const conditions =
    "conditions" in bulletin ? bulletin.conditions.filter(({ status }) => status === "open") : [];
  return [
    ...(bulletin.snippet ? [quoted(oneLine(bulletin.snippet), paint)] : []),
    ...conditions.map(({ id, raisedBy, text }) => `  ${id}, raised by ${raisedBy}\n${quoted(text, paint)}`),
  ];
}

export function renderListing({ bulletins, nextCursor, message }: Listing, paint: Paint): string {
  if (bulletins.length === 0) return message;
  const rows = bulletins.map((bulletin) => ({
    bulletin,
    id: oneLine(bulletin.id),
    state: oneLine(stateLabel(bulletin)),
    age: oneLine(relativeTime(bulletin.createdAt)),
  }));
  const padded = (row: (typeof rows)[number], column: "id" | "state" | "age"): string =>
    row[column].padEnd(Math.max(...rows.map((each) => each[column].length)));
  const lines = rows.flatMap((row) => [
    [
      padded(row, "id"),
      paint(styleOfState(row.bulletin), padded(row, "state")),
      paint("dim", padded(row, "age")),
      oneLine(row.bulletin.topic),
    ].join("  "),
    ...details(row.bulletin, paint),
  ]);
  return [...lines, ...(nextCursor ? [paint("dim", `For more, add --cursor ${nextCursor}`)] : [])].join("\n");
}
