import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { encodeActor } from "../store/actors.ts";
import type { Grant } from "../store/tokens.ts";

export type Log = (level: "info" | "warn" | "error", message: string, facts?: object) => void;

/** One JSON object a line. */
export const jsonLog =
  (write: (line: string) => void): Log =>
  (level, message, facts) =>
    write(JSON.stringify({ time: new Date().toISOString(), level, message, ...facts }));

/** The log has the route, not the URL, so nothing that a caller typed reaches the log. */
export const logRequests =
  (log: Log): MiddlewareHandler<{ Variables: { grant?: Grant } }> =>
  async (c, next) => {
    const startedAt = performance.now();
    await next();
    const { status } = c.res;
    const route = matchedRoutes(c).at(-1)?.path;
    if (route === "/healthz" && status === 200) return;
    const grant = c.get("grant");
    log(status >= 500 ? "error" : "info", "request", {
      method: c.req.method,
      route,
      status,
      ms: Math.round(performance.now() - startedAt),
      ...(grant && { actor: encodeActor(grant.actor), tokenId: grant.id }),
    });
  };
