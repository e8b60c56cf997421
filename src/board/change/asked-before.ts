import { expandNames } from "../../config/groups.ts";
import type { BoardSettings } from "../../config/settings.ts";
import {
  everyoneAsked,
  findRejection,
  findUnapproved,
  escalateInsteadOfClosing,
  passesWithoutOperator,
} from "../../core/asked-before.ts";
import { type Bulletin, revisionOf, sameActor } from "../../core/bulletin.ts";
import type { BulletinEvent } from "../../core/events.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import { findAskingsBy, findRuledAskings, loadTextKey } from "../../store/find-askings.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { agentContext, canSee, visibleBoards } from "../access/visibility.ts";
import { loadKnownAgents } from "../access/agents.ts";
import type { Board, Context } from "../board.ts";

type Asker = Pick<Bulletin, "poster" | "policy" | "protocol">;

export interface AskedBefore {
  /** Those who must be asked this time too. */
  agentIds: string[];
  /** The latest bulletins that asked them. */
  bulletinIds: string[];
}

const MOST_NAMED = 3;

/** Who heard this text from this agent lately, with no approval since, and may see `place`. */
export async function findAskedBefore(
  tx: Tx,
  { board, caller, settings }: Context,
  asker: Asker,
  textKey: string,
  place: BoardSettings | undefined,
): Promise<AskedBefore> {
  if (caller.actor.kind === "operator" || !protocolOf(asker).asksForAnswers)
    return { agentIds: [], bulletinIds: [] };
  const sinceMs = tx.nowMs - asker.policy.escalationTimeoutMs;
  const askings = findUnapproved(await findAskingsBy(tx, textKey, asker.poster), sinceMs);
  const { all } = await loadKnownAgents(tx, board, settings);
  const members = place?.members && new Set(expandNames(place.members, settings.groups, all));
  return {
    agentIds: everyoneAsked(askings).filter(
      (id) => (all.size === 0 || all.has(id)) && (!members || members.has(id)),
    ),
    bulletinIds: [...new Set(askings.map(({ bulletin }) => bulletin.id))].slice(-MOST_NAMED).toReversed(),
  };
}

/**
 * The bulletin on which an operator lately rejected this text. Another poster's counts too, or a friend could
 * ask instead, unless it is on a board that this poster may not see.
 */
export async function findOperatorRejection(
  tx: Tx,
  board: Board,
  { poster, policy }: Asker,
  textKey: string,
): Promise<Bulletin | undefined> {
  const ruled = poster.kind === "agent" ? await findRuledAskings(tx, textKey) : [];
  if (ruled.length === 0) return undefined;
  const boards = await visibleBoards(tx, agentContext(board, poster.id));
  const known = ruled.filter(
    ({ bulletin }) => sameActor(bulletin.poster, poster) || canSee(boards, bulletin.board),
  );
  return findRejection(known, tx.nowMs - policy.escalationTimeoutMs);
}

/** `events`, unless they approve what an operator has rejected: then it goes to an operator instead. */
export async function respectRulings(
  tx: Tx,
  board: Board,
  { seq, bulletin }: Stored,
  events: BulletinEvent[],
): Promise<BulletinEvent[]> {
  if (!passesWithoutOperator(bulletin, events, tx.nowMs)) return events;
  // Looked up now and not when it was posted, since the ruling can come in between.
  const textKey = await loadTextKey(tx, seq, revisionOf(bulletin));
  return (await findOperatorRejection(tx, board, bulletin, textKey))
    ? escalateInsteadOfClosing(bulletin, events, tx.nowMs)
    : events;
}
