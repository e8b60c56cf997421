import { type Ok, useConnection } from "./api.ts";
import type { Query } from "./live.ts";
import { Icon, Logo } from "./parts/icon.tsx";
import { hrefOf } from "./route.ts";
import { countNeeds } from "./views/needs-you.tsx";

const PAGES = [
  { path: "", label: "Needs you", icon: "inbox" },
  { path: "board", label: "Board", icon: "list" },
  { path: "insights", label: "Insights", icon: "chart" },
] as const;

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
      <a class="brand" href={hrefOf("")}>
        <Logo /> Bulletins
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
          <button
            class="button quiet"
            type="button"
            title="Sign out"
            aria-label="Sign out"
            onClick={() => void api.signOut?.()}
          >
            <Icon name="exit" />
          </button>
        </>
      )}
    </header>
  );
}
