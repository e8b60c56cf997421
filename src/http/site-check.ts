import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { failure, reply } from "./reply.ts";

const parseUrl = (text: string): URL | null => (URL.canParse(text) ? new URL(text) : null);

/** The name in `example.com`, `example.com:8080` or a whole URL. */
const hostnameOf = (text: string): string | undefined =>
  parseUrl(text.includes("://") ? text : `http://${text}`)?.hostname;

/**
 * Keeps other sites' pages out. A page can point its own DNS name at this machine, so a name must be one
 * that we were given; an address cannot be borrowed that way.
 */
export function siteCheck(allowedHosts: string[]): MiddlewareHandler {
  const named = new Set(allowedHosts.flatMap((host) => hostnameOf(host) ?? []));
  const isOurs = (name: string): boolean =>
    name === "localhost" || named.has(name) || isIP(name.replace(/^\[(.*)\]$/, "$1")) !== 0;

  return async (c, next) => {
    const host = c.req.header("host")?.toLowerCase() ?? "";
    if (!isOurs(hostnameOf(host) ?? "")) {
      const remedy = 'Use its address, or start "bulletin serve" with --allow-host and that name.';
      return reply(c, failure("forbidden_host", `This server does not go by that host name. ${remedy}`));
    }
    const origin = c.req.header("origin");
    const from = origin === undefined ? undefined : parseUrl(origin);
    // Behind a proxy that rewrites Host, our own pages come from an allowed name.
    if (from !== undefined && !(from && (from.host === host || named.has(from.hostname)))) {
      return reply(c, failure("forbidden_origin", "Pages of other sites may not call this server."));
    }
    return next();
  };
}
