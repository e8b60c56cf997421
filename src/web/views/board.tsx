import { useEffect, useRef } from "preact/hooks";
import { capitalize } from "../../account/phrases.ts";
import { labelResolution } from "../../account/state.ts";
import { MAX_SEARCH } from "../../board/operations/common-fields.ts";
import { RESOLUTIONS } from "../../core/bulletin.ts";
import { PROTOCOLS } from "../../core/protocols/index.ts";
import { describeDamaged } from "../../account/directory.ts";
import { useQuery } from "../live.ts";
import { anyOf, Filter } from "../parts/form.tsx";
import { Icon } from "../parts/icon.tsx";
import { Rows } from "../parts/rows.tsx";
import { Empty, Heading, Loaded } from "../parts/states.tsx";
import { currentRoute, go, hrefOf } from "../route.ts";
import { labelProtocol, PERIODS } from "../words.ts";

const PAGE_SIZE = 30;
const TYPING_MS = 250;

type Params = Record<string, string | undefined>;

const readStatus = ({ status, q, resolution }: Params): string =>
  status ?? (q || resolution ? "all" : "open");

/** A search or an outcome widens the status by itself. Clearing it must not narrow the status again. */
function hrefWith(params: Params, change: Params): string {
  const status = readStatus(params) === "all" ? "all" : params.status;
  return hrefOf("board", { ...params, status, cursor: undefined, earlier: undefined, ...change });
}

// The search box is not a form, since the Control UI's sandbox allows none.
function Search({ query }: { query: string }) {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);

  useEffect(() => {
    if (input.current && timer.current === undefined && input.current.value.trim() !== query)
      input.current.value = query;
  }, [query]);
  useEffect(() => () => clearTimeout(timer.current), []);

  function search(): void {
    timer.current = undefined;
    const { params } = currentRoute();
    const href = hrefWith(params, { q: input.current?.value.trim() });
    // One search is one step back, however many letters it took.
    if (params.q) location.replace(href);
    else go(href);
  }
  function typed(): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(search, TYPING_MS);
  }
  return (
    <div class="search" role="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search by words or id"
        maxLength={MAX_SEARCH}
        onInput={typed}
      />
    </div>
  );
}

function Nothing({ filtered, status }: { filtered: boolean; status: string }) {
  if (filtered) {
    return (
      <Empty title="Nothing matches">
        Try fewer words, or <a href={hrefOf("board", { status: "all" })}>clear the search and filters</a>.
      </Empty>
    );
  }
  return (
    <Empty title={status === "all" ? "No bulletins yet" : `No ${status} bulletins`} icon="list">
      Tell an agent to post a bulletin when a decision touches others' work. It shows here at once.
    </Empty>
  );
}

/** A cursor leads only forward, so the address also keeps those of the pages between the first and this one. */
function Pager({ params, nextCursor }: { params: Params; nextCursor: string | null }) {
  const trail = [...(params.earlier?.split(" ") ?? []), ...(params.cursor ? [params.cursor] : [])];
  const link = (label: string, cursors: string[]) => (
    <a
      class="button"
      href={hrefWith(params, { cursor: cursors.at(-1), earlier: cursors.slice(0, -1).join(" ") })}
    >
      {label}
    </a>
  );
  return (
    <div class="buttons pager">
      {trail.length > 1 && link("First page", [])}
      {trail.length > 0 && link("Previous page", trail.slice(0, -1))}
      {nextCursor && link("Next page", [...trail, nextCursor])}
    </div>
  );
}

export function BoardView({
  params,
  boards,
  agents,
}: {
  params: Params;
  boards: string[];
  agents: string[];
}) {
  const { q, board, protocol, agent, resolution, since, cursor } = params;
  const status = readStatus(params);
  const filters = { search: q, board, protocol, agent, resolution, since };
  // With no status, an operator's list is the open bulletins with the escalations first.
  const plain = status === "open" && !(q || protocol || agent || resolution || since);
  const listing = useQuery("list", {
    ...filters,
    status: plain ? undefined : status,
    cursor,
    limit: PAGE_SIZE,
  });
  const filter = (name: string) => ({
    value: params[name],
    pick: (value: string) => go(hrefWith(params, { [name]: value })),
  });

  return (
    <>
      <Heading title="Board" />
      <div class="filters">
        <nav class="segments" aria-label="Status">
          {["open", "closed", "all"].map((each) => (
            <a
              key={each}
              href={hrefWith(params, { status: each, ...(each === "open" && { resolution: undefined }) })}
              aria-current={each === status ? "true" : undefined}
            >
              {capitalize(each)}
            </a>
          ))}
        </nav>
        <Search query={q ?? ""} />
        {(boards.length > 1 || board) && (
          <Filter label="Board" options={anyOf("Any board", boards)} {...filter("board")} />
        )}
        <Filter
          label="Protocol"
          options={anyOf("Any protocol", PROTOCOLS, labelProtocol)}
          {...filter("protocol")}
        />
        {(agents.length > 0 || agent) && (
          <Filter label="Agent" options={anyOf("Any agent", agents)} {...filter("agent")} />
        )}
        {status !== "open" && (
          <Filter
            label="Outcome"
            options={anyOf("Any outcome", RESOLUTIONS, (each) => capitalize(labelResolution(each).label))}
            {...filter("resolution")}
          />
        )}
        {(status !== "open" || since) && (
          <Filter
            label="Posted"
            options={anyOf(
              "Any time",
              PERIODS.map((days) => `${days}d`),
              (age) => `Last ${parseInt(age)} days`,
            )}
            {...filter("since")}
          />
        )}
      </div>
      <Loaded query={listing}>
        {({ bulletins, nextCursor, damaged, ...found }) => (
          <>
            {damaged && <p class="card padded">{describeDamaged(damaged)}</p>}
            {"partial" in found && found.partial === true && (
              <p class="callout warn" role="status">
                No bulletin holds all of these words. These near misses hold most of them.
              </p>
            )}
            {bulletins.length > 0 ? (
              <Rows rows={bulletins} />
            ) : (
              !damaged && <Nothing filtered={Object.values(filters).some(Boolean)} status={status} />
            )}
            <Pager params={params} nextCursor={nextCursor} />
          </>
        )}
      </Loaded>
    </>
  );
}
