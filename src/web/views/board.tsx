import { useEffect, useRef } from "preact/hooks";
import { capitalize } from "../../account/phrases.ts";
import { RESOLUTIONS } from "../../core/bulletin.ts";
import { PROTOCOLS } from "../../core/protocols/index.ts";
import { describeDamaged } from "../../text/damage.ts";
import { useQuery } from "../live.ts";
import { anyOf, Filter } from "../parts/form.tsx";
import { Icon } from "../parts/icon.tsx";
import { Rows } from "../parts/rows.tsx";
import { Empty, Heading, Loaded } from "../parts/states.tsx";
import { currentRoute, go, hrefOf } from "../route.ts";

const PAGE_SIZE = 30;
const TYPING_MS = 250;

type Params = Record<string, string | undefined>;

const hrefWith = (params: Params, change: Params): string =>
  hrefOf("board", { ...params, cursor: undefined, ...change });

// Not a form: the Control UI's sandbox allows none.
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
        placeholder="Search questions and answers"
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

export function BoardView({
  params,
  boards,
  agents,
}: {
  params: Params;
  boards: string[];
  agents: string[];
}) {
  const { q, board, protocol, agent, resolution, cursor } = params;
  const status = params.status ?? (q || resolution ? "all" : "open");
  const filters = { search: q, board, protocol, agent, resolution };
  // With no status, an operator's list is the open bulletins with the escalations first.
  const plain = status === "open" && !(q || protocol || agent || resolution);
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
        <Filter label="Protocol" options={anyOf("Any protocol", PROTOCOLS)} {...filter("protocol")} />
        {(agents.length > 0 || agent) && (
          <Filter label="Agent" options={anyOf("Any agent", agents)} {...filter("agent")} />
        )}
        {status !== "open" && (
          <Filter label="Outcome" options={anyOf("Any outcome", RESOLUTIONS)} {...filter("resolution")} />
        )}
      </div>
      <Loaded query={listing}>
        {({ bulletins, nextCursor, damaged }) => (
          <>
            {damaged && <p class="card padded">{describeDamaged(damaged)}</p>}
            {bulletins.length > 0 ? (
              <Rows rows={bulletins} />
            ) : (
              !damaged && <Nothing filtered={Object.values(filters).some(Boolean)} status={status} />
            )}
            <div class="buttons pager">
              {cursor && (
                <a class="button" href={hrefWith(params, {})}>
                  First page
                </a>
              )}
              {nextCursor && (
                <a class="button" href={hrefWith(params, { cursor: nextCursor })}>
                  Next page
                </a>
              )}
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
