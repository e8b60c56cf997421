import { paragraphs } from "../../account/phrases.ts";
import type { Listing } from "../../board/read/listings.ts";
import { UNREACHABLE } from "../../text/directory.ts";
import type { Paint } from "../terminal.ts";
import { oneLine } from "./words.ts";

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
