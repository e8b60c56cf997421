import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

/** How long a view may take to load and still be scrolled back to where it was. */
const PATIENCE_MS = 5000;
const READER_EVENTS = ["wheel", "touchstart", "pointerdown", "keydown"];

/** By history entry. The browser's own restoring comes before a view has loaded, when the page is still short. */
const positions = new Map<number, number>();

function identifyEntry(): number {
  if (typeof history.state !== "number") history.replaceState(Math.random(), "");
  return history.state as number;
}

/** Scrolls as the page grows, until it gets there or the reader takes over. */
function scrollOnceLoaded(top: number, ending: AbortController): void {
  const observer = new ResizeObserver(() => {
    scrollTo(0, top);
    if (Math.abs(scrollY - top) < 1) ending.abort();
  });
  observer.observe(document.body);
  const timer = setTimeout(() => ending.abort(), PATIENCE_MS);
  for (const type of READER_EVENTS) addEventListener(type, () => ending.abort(), { signal: ending.signal });
  ending.signal.addEventListener("abort", () => {
    observer.disconnect();
    clearTimeout(timer);
  });
}

/** Does what a browser does between documents: a new page starts at its top, and Back returns to where the reader was. */
export function useScrollAndFocus(route: Route, main: RefObject<HTMLElement | null>): void {
  const place = `${route.path} ${route.params.id ?? ""} ${route.params.cursor ?? ""}`;
  const lastPlace = useRef(place);
  useEffect(() => void (history.scrollRestoration = "manual"), []);

  useLayoutEffect(() => {
    const entry = identifyEntry();
    const top = positions.get(entry);
    const moved = lastPlace.current !== place;
    lastPlace.current = place;
    // A search leads from page 2 to page 1 while it is still being typed.
    if (moved && !document.activeElement?.closest(".filters")) main.current?.focus({ preventScroll: true });
    const restoring = new AbortController();
    if (top) scrollOnceLoaded(top, restoring);
    else {
      restoring.abort();
      if (moved) scrollTo(0, 0);
    }
    function remember(): void {
      if (restoring.signal.aborted && history.state === entry) positions.set(entry, scrollY);
    }
    remember();
    // A click can follow a scroll before its event has come.
    for (const type of ["scroll", "click"]) addEventListener(type, remember, true);
    return () => {
      restoring.abort();
      for (const type of ["scroll", "click"]) removeEventListener(type, remember, true);
    };
  }, [route]);
}

export interface Route {
  path: string;
  params: Record<string, string>;
}

// Routes live in the fragment, so the page works under any prefix and a search never reaches a proxy's log.

export function currentRoute(): Route {
  const [path = "", ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, params: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export function hrefOf(path: string, params: Record<string, string | undefined> = {}): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) if (value) query.set(name, value);
  return `#/${path}${query.size > 0 ? `?${query}` : ""}`;
}

export const bulletinHref = (id: string): string => hrefOf("bulletin", { id });

export const go = (href: string): void => location.assign(href);

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
