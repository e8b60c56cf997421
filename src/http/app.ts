import { isIP } from "node:net";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { type Context, type Handler, Hono, type MiddlewareHandler } from "hono";
import type { Board } from "../board/board.ts";
import { reportFailure } from "../board/call.ts";
import type { Failure } from "../board/operation.ts";
import { operations } from "../board/operations/index.ts";
import { readUpTo } from "../common/read-up-to.ts";
import { createMcpServer, type Invoke } from "../mcp/server.ts";
import { latestChangeId } from "../store/history.ts";
import { apiRoutes } from "./api.ts";
import { type Authorized, callAsHolder, requireToken } from "./grant.ts";
import type { LongRequests } from "./long-requests.ts";
import { type Log, logRequests } from "./log.ts";
import { failure, reply } from "./reply.ts";

const parseUrl = (text: string): URL | null => (URL.canParse(text) ? new URL(text) : null);

/** The name in `example.com`, `example.com:8080` or a whole URL. */
const hostnameOf = (text: string): string | undefined =>
  parseUrl(text.includes("://") ? text : `http://${text}`)?.hostname;

/**
 * Keeps other sites' pages out. A page can point its own DNS name at this machine, so a name must be one
 * that we were given; an address cannot be borrowed that way.
 */
function siteCheck(allowedHosts: string[]): MiddlewareHandler {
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

/** The longest body and attachments fit, even if JSON spells each character as two `\u` escapes. */
const MAX_BODY_BYTES = 5 * 1024 * 1024;

function tooLarge(c: Context): Response {
  // The rest of the body is not read, so the connection cannot be used again.
  c.header("Connection", "close");
  return reply(c, failure("body_too_large", "The request is over its limit of 5 MB. Send less."));
}

/**
 * Not Hono's own, which copies a request that gives no length: the Node adapter's requests can be
 * copied only if it may replace the global `Request` and `Response`, for every library in the process.
 */
const bodyLimit: MiddlewareHandler = async (c, next) => {
  if (Number(c.req.header("content-length")) > MAX_BODY_BYTES) return tooLarge(c);
  if (!c.req.header("transfer-encoding") || !c.req.raw.body) return next();

  const { url, method, headers, signal, body } = c.req.raw;
  const bytes = await readUpTo(body.values({ preventCancel: true }), MAX_BODY_BYTES);
  if (!bytes) return tooLarge(c);
  c.req.raw = new Request(url, { method, headers, signal, body: bytes });
  return next();
};

/** A server for each request, and no session: nothing is kept that another token could pick up. */
function mcpRoute(board: Board, longRequests: LongRequests): Handler<Authorized> {
  // Before revision 2026-07-28, a client that gives up leaves its request open and cancels it in another.
  // Two clients with one token can use the same request id. Both waits then end, and neither loses news.
  const running = new Set<{ tokenId: string; requestId: unknown; cancel(): void }>();

  return (c) => {
    const tokenId = c.get("grant").id;
    const invoke: Invoke = async (name, args, disconnected, requestId) => {
      const controller = new AbortController();
      const entry = { tokenId, requestId, cancel: () => controller.abort() };
      if (disconnected.aborted) entry.cancel();
      disconnected.addEventListener("abort", entry.cancel);
      running.add(entry);
      return callAsHolder(board, longRequests, c, name, args, controller.signal).finally(() =>
        running.delete(entry),
      );
    };
    return createMcpHandler(
      () => {
        const server = createMcpServer(invoke);
        server.setNotificationHandler("notifications/cancelled", ({ params }) => {
          for (const each of running)
            if (each.tokenId === tokenId && each.requestId === params.requestId) each.cancel();
        });
        return server;
      },
      { maxRequestBodySize: MAX_BODY_BYTES },
    ).fetch(c.req.raw);
  };
}

export interface AppOptions {
  board: Board;
  allowedHosts: string[];
  /** Requests a minute, for each token. */
  rateLimit: number;
  log: Log;
  longRequests: LongRequests;
  /** Routes that need no token. */
  open: Hono[];
}

export function createApp({
  board,
  allowedHosts,
  rateLimit,
  log,
  longRequests,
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
  app.route("/api/v1", apiRoutes(board, longRequests, report));
  app.all("/mcp", authorize, mcpRoute(board, longRequests));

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
