import { getProxyForUrl } from "proxy-from-env";
import type { Dispatcher } from "undici";

/**
 * The proxy that `HTTPS_PROXY` and `NO_PROXY` choose for an address. A plain `http:` address is a server of
 * one's own, and a proxy could read the key on the way to it.
 */
export function findProxy(url: string): string | null {
  const proxy = /^https:/i.test(url) ? getProxyForUrl(url) : "";
  if (!/^https?:/i.test(proxy)) return null;
  if (URL.canParse(proxy)) return proxy;
  // The value is left out, because it can hold a password.
  throw new Error("HTTPS_PROXY is not a URL such as http://proxy:3128");
}

const dispatchers = new Map<string | null, Dispatcher>();

/** It sets no time limit, since each caller has its own. With a null `proxy` it connects directly. */
export function dispatcherFor(
  proxy: string | null,
  { Agent, ProxyAgent }: Pick<typeof import("undici"), "Agent" | "ProxyAgent">,
): Dispatcher {
  const limits = { headersTimeout: 0, bodyTimeout: 0 };
  const dispatcher =
    dispatchers.get(proxy) ?? (proxy ? new ProxyAgent({ uri: proxy, ...limits }) : new Agent(limits));
  dispatchers.set(proxy, dispatcher);
  return dispatcher;
}

/** Node's own `fetch` gives up on a reply after this long. */
const NODE_LIMIT_MS = 5 * 60_000;

/**
 * `fetch`, through the proxy if there is one. It follows no redirect, which would take a key to another host.
 * `waitMs` is how long the reply may take, which the caller's signal must enforce.
 */
export async function fetchOutside(url: string | URL, init: RequestInit, waitMs = 0): Promise<Response> {
  const proxy = findProxy(String(url));
  const request = { ...init, redirect: "manual" as const };
  // The library takes longer to load than most commands take to run.
  if (proxy === null && waitMs <= NODE_LIMIT_MS) return fetch(url, request);
  const undici = await import("undici");
  // Node's types for `fetch` are those of another release of the same library.
  const send = undici.fetch as unknown as (url: string | URL, init: object) => Promise<Response>;
  return send(url, { ...request, dispatcher: dispatcherFor(proxy, undici) }).catch((error: unknown) => {
    if (proxy === null || init.signal?.aborted) throw error;
    throw new Error(`${findCause(error)}, through HTTPS_PROXY`);
  });
}

/** `fetch` says only that it failed, and keeps the reason in a chain of causes. */
export function findCause(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause instanceof Error) return findCause(error.cause);
  return error.message || String((error as NodeJS.ErrnoException).code);
}
