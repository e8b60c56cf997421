import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Context } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import type { Board } from "../board/board.ts";
import { integer } from "../board/arguments/fields.ts";
import { settleOverdue } from "../board/change/settle.ts";
import { moments } from "../board/read/watch.ts";
import { latestChangeId } from "../store/history.ts";
import { findToken } from "../store/tokens.ts";
import type { Holds } from "./holds.ts";
import { readFeed } from "./feed.ts";
import { type Authorized, tokenOf } from "./grant.ts";

/** Keeps proxies from closing a quiet stream. */
const PING_MS = 15_000;

async function follow(
  board: Board,
  stream: SSEStreamingApi,
  token: string,
  start: number,
  signal: AbortSignal,
): Promise<void> {
  let version = start;
  let pingedAt = performance.now();
  await stream.writeSSE({ event: "ready", id: String(version), data: JSON.stringify({ version }) });
  for await (const _ of moments(board, { signal })) {
    await settleOverdue(board);
    while (!signal.aborted) {
      // The token and the members are checked for each page, so lost access takes effect at the next change.
      const page = await board.store.read(async (tx) => {
        const grant = await findToken(tx, token);
        return grant && readFeed(tx, { board, caller: grant, settings: board.settings() }, version);
      });
      if (!page) return;
      if (page.reached === version) break;
      for (const change of page.changes)
        await stream.writeSSE({ event: "change", id: String(change.version), data: JSON.stringify(change) });
      version = page.reached;
      await yieldToEventLoop();
    }
    if (performance.now() - pingedAt < PING_MS) continue;
    pingedAt = performance.now();
    await stream.write(": ping\n\n");
  }
}

export async function streamEvents(
  board: Board,
  c: Context<Authorized>,
  holds: Holds,
  onError: (error: unknown) => void,
): Promise<Response> {
  const given = c.req.header("last-event-id") || c.req.query("after");
  const after = given ? integer("", undefined, 0).read(given, "Last-Event-ID or after") : Infinity;
  // After a restore, a client can be ahead of the board.
  const start = Math.min(after, await board.store.read((tx) => latestChangeId(tx)));
  const { signal, release } = holds.hold(c.get("grant").id, c.req.raw.signal);
  c.header("X-Accel-Buffering", "no");
  // After a fault the client reconnects with the last id that it saw, and loses nothing.
  return streamSSE(c, (stream) =>
    follow(board, stream, tokenOf(c), start, signal).catch(onError).finally(release),
  );
}
