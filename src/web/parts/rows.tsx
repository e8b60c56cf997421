import type { ComponentChildren } from "preact";
import { listNames } from "../../account/phrases.ts";
import { listFacts } from "../../account/state.ts";
import type { Summary } from "../../account/views/schemas.ts";
import { bulletinHref } from "../route.ts";
import { Icon } from "./icon.tsx";
import { StateBadge, Tally } from "./position.tsx";
import { Time, TimeLeft } from "./time.tsx";

type Row = Summary & { snippet?: string; match?: { highlights: number[][] } };

function Snippet({ row: { snippet = "", match } }: { row: Row }) {
  const parts: ComponentChildren[] = [];
  let from = 0;
  for (const [start = 0, end = 0] of match?.highlights ?? []) {
    parts.push(snippet.slice(from, start), <mark>{snippet.slice(start, end)}</mark>);
    from = end;
  }
  return (
    <>
      {parts}
      {snippet.slice(from)}
    </>
  );
}

export const Byline = ({ bulletin }: { bulletin: Summary }) => (
  <span class="byline">
    {listFacts(bulletin).map(({ label, text }) =>
      label === "marked" ? (
        <span key={label} class="urgent">
          <Icon name="bolt" />
          {text}
        </span>
      ) : (
        <span key={label}>
          {label !== "protocol" && label} <bdi>{text}</bdi>
        </span>
      ),
    )}
    <Time at={bulletin.createdAt} />
  </span>
);

function Progress({ row }: { row: Row }) {
  if (row.closedAt)
    return (
      <>
        {row.choice && (
          <span>
            Chose <bdi>{row.choice}</bdi>
          </span>
        )}
      </>
    );
  return (
    <>
      {row.pending.length > 0 && <span>Waiting on {listNames(row.pending, 3)}</span>}
      <TimeLeft bulletin={row} />
    </>
  );
}

export const Rows = ({ rows }: { rows: Row[] }) => (
  <ul class="rows card">
    {rows.map((row) => (
      <li key={row.id}>
        <div class="row-state">
          <StateBadge bulletin={row} />
        </div>
        <div class="row-text">
          <a href={bulletinHref(row.id)} dir="auto">
            {row.snippet === row.topic ? <Snippet row={row} /> : row.topic}
          </a>
          {row.snippet && row.snippet !== row.topic && (
            <p class="snippet" dir="auto">
              <Snippet row={row} />
            </p>
          )}
          <Byline bulletin={row} />
        </div>
        <div class="row-progress">
          <Progress row={row} />
        </div>
        <div class="row-tally">
          <Tally tally={row.tally} options={row.options} pending={row.pending.length} />
        </div>
      </li>
    ))}
  </ul>
);
