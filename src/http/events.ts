import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { Context as Exchange } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";
import { timeOf } from "../account/views/summary.ts";
import { canSee, visibleBoards } from "../board/access/visibility.ts";
import { integer } from "../board/arguments/fields.ts";
import type { Board, Context } from "../board/board.ts";
import { settleOverdue } from "../board/change/settle.ts";
import { watchCommits } from "../board/read/watch.ts";
import type { Actor } from "../core/bulletin.ts";
import type { RecordedEvent } from "../core/events.ts";
import { findBySeqs } from "../store/find-bulletins.ts";
import { latestChangeId, loadChangesAfter } from "../store/history.ts";
import type { Tx } from "../store/store.ts";
import { findToken } from "../store/tokens.ts";
import { type Authorized, tokenOf } from "./grant.ts";
import type { LongRequests } from "./long-requests.ts";

const PAGE = 200;

type PublicEvent = { type: RecordedEvent["type"] } & Record<string, unknown>;

export interface PublicChange {
  version: number;
  bulletinId: string;
  board: string;
  at: string;
  events: PublicEvent[];
}

/**
 * Names each field that may leave, since history holds sealed positions. An agent gets no position even
 * after a round: beside a name, it would undo the critique round's aliases.
 */
function publicEvents(event: RecordedEvent, reader: Actor): PublicEvent[] {
  const { type } = event;
  const operator = reader.kind === "operator";
  switch (type) {
    case "answered": {
      if (event.replaces && !operator) return [];
      const { agentId, round, revision, late, position, choice } = event.vote;
      return [{ type, agentId, round, revision, late, ...(operator && { position, choice }) }];
    }
    case "answer_returned":
      return operator ? [{ type, ...event.to }] : [];
    case "dissent_alerted":
      return operator ? [{ type, round: event.round, opposers: event.opposers }] : [];
    case "subscribed":
    case "unsubscribed":
      return [{ type, agentIds: event.agentIds }];
    case "escalated":
      return [{ type, reason: event.reason }];
    case "amended":
      return [{ type, revision: event.revision }];
    case "closed":
      return [{ type, resolution: event.closure.resolution }];
    case "condition_fulfilled":
      return [{ type, conditionId: event.conditionId }];
    case "claim_changed":
      return [{ type, conditionId: event.conditionId, claimId: event.claimId, status: event.status }];
    default:
      return [{ type }];
  }
}

/** A page of the changes after `version`, as the caller may see them, and the version that it reaches. */
async function readFeed(
  tx: Tx,
  context: Context,
  version: number,
): Promise<{ changes: PublicChange[]; reached: number }> {
  const stored = await loadChangesAfter(tx, version, PAGE);
  const last = stored.at(-1);
  if (!last) return { changes: [], reached: version };
  const boards = await visibleBoards(tx, context);
  const rows = await findBySeqs(tx, [...new Set(stored.map(({ seq }) => seq))]);
  const visible = new Map(rows.filter((row) => canSee(boards, row.board)).map((row) => [row.seq, row]));
  const changes = stored.flatMap(({ id, seq, atMs, events }) => {
    const bulletin = visible.get(seq);
    if (!bulletin) return [];
    const shown = events.flatMap((event) => publicEvents(event, context.caller.actor));
    return [{ version: id, bulletinId: bulletin.id, board: bulletin.board, at: timeOf(atMs), events: shown }];
  });
  return { changes, reached: last.id };
}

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
  for await (const _ of watchCommits(board, { signal })) {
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
  c: Exchange<Authorized>,
  longRequests: LongRequests,
  onError: (error: unknown) => void,
): Promise<Response> {
  const given = c.req.header("last-event-id") || c.req.query("after");
  const after = given ? integer("", undefined, 0).read(given, "Last-Event-ID or after") : Infinity;
  // After a restore, a client can be ahead of the board.
  const start = Math.min(after, await board.store.read((tx) => latestChangeId(tx)));
  const { signal, release } = longRequests.begin(c.get("grant").id, c.req.raw.signal);
  c.header("X-Accel-Buffering", "no");
  // After a fault the client reconnects with the last id that it saw, and loses nothing.
  return streamSSE(c, (stream) =>
    follow(board, stream, tokenOf(c), start, signal).catch(onError).finally(release),
  );
}
