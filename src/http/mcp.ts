import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Handler } from "hono";
import type { Board } from "../board/board.ts";
import { createMcpServer, type Invoke } from "../mcp/server.ts";
import { MAX_BODY_BYTES } from "./body-limit.ts";
import { type Authorized, callAsHolder } from "./grant.ts";
import type { Holds } from "./holds.ts";

/** A server for each request, and no session: nothing is kept that another token could pick up. */
export function mcpRoute(board: Board, holds: Holds): Handler<Authorized> {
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
      return callAsHolder(board, holds, c, name, args, controller.signal).finally(() =>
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
