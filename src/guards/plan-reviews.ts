import { inline } from "../account/phrases.ts";
import { loadKnownAgents, resolveSubscribers } from "../board/access/agents.ts";
import { requireBoard, visibleBoards } from "../board/access/visibility.ts";
import type { Context } from "../board/board.ts";
import { BulletinError } from "../common/errors.ts";
import type { Guard } from "../config/settings.ts";
import { withoutPoster } from "../core/acts/roster.ts";
import type { Tx } from "../store/store.ts";

/** One bulletin that a call needs, for all its guards that share a board. */
export interface Review {
  board: string;
  guards: string[];
  subscribers: string[];
  urgent: boolean;
  validForMs: number;
}

/** Throws if a guard has nobody to ask about the caller's call, or no board to ask on. */
export async function planReviews(tx: Tx, context: Context, guards: readonly Guard[]): Promise<Review[]> {
  const { board, caller, settings } = context;
  const boards = await visibleBoards(tx, context);
  const { all } = await loadKnownAgents(tx, board, settings);
  const reviews = new Map<string, Review>();
  for (const { name, urgent, validForMs, ...guard } of guards) {
    const place = requireBoard(guard.board, boards, context);
    const subscribers = withoutPoster(
      caller.actor,
      resolveSubscribers(guard.subscribers, place, all, settings),
    );
    if (subscribers.length === 0) {
      throw new BulletinError(
        "empty_roster",
        `The guard ${inline(name)} has nobody to ask, and an agent cannot review its own call. An operator must add a subscriber to it.`,
      );
    }
    const shared = reviews.get(place.name);
    reviews.set(place.name, {
      board: place.name,
      guards: [...(shared?.guards ?? []), name],
      subscribers: [...new Set([...(shared?.subscribers ?? []), ...subscribers])],
      urgent: urgent || (shared?.urgent ?? false),
      validForMs: Math.min(validForMs, shared?.validForMs ?? Infinity),
    });
  }
  return [...reviews.values()];
}
