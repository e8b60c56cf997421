import { Hono } from "hono";
import type { Board } from "../board/board.ts";
import { reportFailure } from "../board/call.ts";
import type { Failure } from "../board/operation.ts";
import { operations } from "../board/operations/index.ts";
import { latestChangeId } from "../store/history.ts";
import { apiRoutes } from "./api.ts";
import { bodyLimit } from "./body-limit.ts";
import type { Holds } from "./holds.ts";
import { type Authorized, requireToken } from "./grant.ts";
import { type Log, logRequests } from "./log.ts";
import { mcpRoute } from "./mcp.ts";
import { failure, reply } from "./reply.ts";
import { siteCheck } from "./site-check.ts";

export interface AppOptions {
  board: Board;
  allowedHosts: string[];
  /** Requests a minute, for each token. */
  rateLimit: number;
  log: Log;
  holds: Holds;
  /** Routes that need no token. */
  open: Hono[];
}

export function createApp({
  board,
  allowedHosts,
  rateLimit,
  log,
  holds,
  open,
}: AppOptions): Hono<Authorized> {
  function report(error: unknown): Failure {
    const result = reportFailure(board, error);
    if (!["invalid_json", "invalid_argument", "rate_limited"].includes(result.code))
      log("error", result.message, { code: result.code });
    return result;
  }

  const app = new Hono<Authorized>();
  app.use(logRequests(log), siteCheck(allowedHosts), bodyLimit);

  app.get("/healthz", async (c) => {
    try {
      await board.store.read((tx) => latestChangeId(tx));
      return reply(c, { status: "ok", message: "The database answers." });
    } catch (error) {
      report(error);
      return reply(
        c,
        failure("database_unavailable", "The database does not answer. The server's log says why."),
      );
    }
  });
  for (const routes of open) app.route("/", routes);

  const authorize = requireToken(board, rateLimit);
  app.use("/api/*", authorize, async (c, next) => {
    c.header("Cache-Control", "no-store");
    c.header("X-Content-Type-Options", "nosniff");
    await next();
  });
  app.route("/api/v1", apiRoutes(board, holds, report));
  app.all("/mcp", authorize, mcpRoute(board, holds));

  app.notFound((c) => {
    const names = Object.keys(operations).join(", ");
    return reply(c, failure("not_found", `Nothing is here. The operations under /api/v1/ are: ${names}.`));
  });
  app.onError((error, c) => {
    const result = report(error);
    // The cause can name paths and hosts, so only a caller with a token sees it.
    const known = c.get("grant") !== undefined;
    return reply(c, known ? result : { ...result, message: "The server failed. Its log says why." });
  });
  return app;
}
