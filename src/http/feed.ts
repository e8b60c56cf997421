import { canSee, visibleBoards } from "../board/access/visibility.ts";
import type { Context } from "../board/board.ts";
import type { Actor } from "../core/bulletin.ts";
import type { RecordedEvent } from "../core/events.ts";
import { loadChangesAfter } from "../store/history.ts";
import type { Tx } from "../store/store.ts";
import { findBySeqs } from "../store/find-bulletins.ts";
import { timeOf } from "../account/views/summary.ts";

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
      const { agentId, round, revision, late, position, choice } = event.vote;
      return [{ type, agentId, round, revision, late, ...(operator && { position, choice }) }];
    }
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
    default:
      return [{ type }];
  }
}

/** A page of the changes after `version`, as the caller may see them, and the version that it reaches. */
export async function readFeed(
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
