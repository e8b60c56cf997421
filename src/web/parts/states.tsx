import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Query } from "../live.ts";
import { Icon, type IconName } from "./icon.tsx";

export const Empty = (props: { title: string; icon?: IconName; children?: ComponentChildren }) => (
  <div class="empty card">
    <span class={`mark ${props.icon === "align" ? "good" : "plain"}`}>
      <Icon name={props.icon ?? "search"} />
    </span>
    <h2>{props.title}</h2>
    <p>{props.children}</p>
  </div>
);

export function Loaded<Data>({
  query,
  children,
}: {
  query: Query<Data>;
  children(data: Data): ComponentChildren;
}) {
  if (query.data) return <>{children(query.data)}</>;
  if (!query.failure) return <p class="loading">Loading…</p>;
  return (
    <div role="alert">
      <Empty title="This could not be loaded" icon="oppose">
        {query.failure.message}
      </Empty>
    </div>
  );
}

export function Heading(props: { title: string; lead?: ComponentChildren; children?: ComponentChildren }) {
  useEffect(() => void (document.title = `${props.title} · Bulletins`), [props.title]);
  return (
    <div class="heading">
      <div>
        <h1>{props.title}</h1>
        {props.lead && <div class="lead">{props.lead}</div>}
      </div>
      {props.children}
    </div>
  );
}

export const Section = (props: { title: string; aside?: ComponentChildren; children: ComponentChildren }) => (
  <section class="section" aria-label={props.title}>
    <div class="section-head">
      <h2>{props.title}</h2>
      {props.aside && <div class="muted">{props.aside}</div>}
    </div>
    {props.children}
  </section>
);

/** The first `most` of a long list, and the button that shows the rest. */
export function useFirst<Item>(items: Item[], most: number): [Item[], ComponentChildren] {
  const [all, setAll] = useState(false);
  if (all || items.length <= most) return [items, null];
  const more = (
    <button class="link more" type="button" onClick={() => setAll(true)}>
      Show all {items.length}
    </button>
  );
  return [items.slice(0, most), more];
}
