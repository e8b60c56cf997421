import { useEffect, useState } from "preact/hooks";
import { type Api, type Ok, useConnection } from "./api.ts";
import type { Query } from "./live.ts";
import { Icon, Logo } from "./parts/icon.tsx";
import { hrefOf } from "./route.ts";
import { countNeeds } from "./views/needs-you/needs-you.tsx";

const PAGES = [
  { path: "", label: "Needs you", icon: "inbox" },
  { path: "board", label: "Board", icon: "list" },
  { path: "insights", label: "Insights", icon: "chart" },
] as const;

function Session({ session, online }: { session: NonNullable<Api["session"]>; online: boolean }) {
  const [name, setName] = useState<string>();
  useEffect(() => {
    if (!name) void session.readName().then(setName);
  }, [session, online]);
  return (
    <>
      {name && (
        <span class="operator" title={`Signed in as ${name}`}>
          <small>Signed in as</small> <bdi>{name}</bdi>
        </span>
      )}
      <button
        class="button quiet"
        type="button"
        title="Sign out"
        aria-label="Sign out"
        onClick={() => void session.signOut()}
      >
        <Icon name="exit" />
      </button>
    </>
  );
}

export function Header({
  path,
  overview: { data, failure },
}: {
  path: string;
  overview: Query<Ok<"overview">>;
}) {
  const { api } = useConnection();
  const needs = data ? countNeeds(data) : 0;
  const section = path === "bulletin" ? "board" : path;
  return (
    <header class="top">
      <a class="brand" aria-label="Bulletins" href={hrefOf("")}>
        <Logo /> <span>Bulletins</span>
      </a>
      <nav aria-label="Pages">
        {PAGES.map((page) => (
          <a
            key={page.path}
            href={hrefOf(page.path)}
            aria-current={page.path === section ? "page" : undefined}
          >
            <Icon name={page.icon} />
            {page.label}
            {page.path === "" && needs > 0 && <span class="count">{needs > 99 ? "99+" : needs}</span>}
          </a>
        ))}
      </nav>
      <span class={`pulse ${failure ? "bad" : "good"}`} role="status">
        {failure ? "Reconnecting" : data && "Live"}
      </span>
      {api.readOnly ? (
        <span
          class="badge plain"
          title="To act, use the dashboard of bulletin serve, the command line or chat."
        >
          Read-only
        </span>
      ) : (
        <>
          <a class="button primary" href={hrefOf("new")}>
            <Icon name="plus" /> Post
          </a>
          {api.session && <Session session={api.session} online={!failure} />}
        </>
      )}
    </header>
  );
}
