import { readDetail } from "../account/views/detail.ts";
import type { Detail } from "../account/views/schemas.ts";
import { canSee, visibleBoards } from "../board/access/visibility.ts";
import type { Context } from "../board/board.ts";
import { type Bulletin, closedInFavour, isConfidential, sameActor } from "../core/bulletin.ts";
import { DAY_MS } from "../core/policy.ts";
import { findDisputedNearby } from "../store/evidence.ts";
import { findByIds } from "../store/find-bulletins.ts";
import { loadReadable, type Stored } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";

// The other bulletins that a wake shows, as the woken agent may see them.

const MOST_REFUSED = 5;
const MOST_CANDIDATES = 20;

function readPrecedent(tx: Tx, earlier: Stored, bulletin: Bulletin, { caller }: Context): Promise<Detail> {
  // The answer may repeat a precedent to this bulletin's readers.
  const isOverheard = !(isConfidential(bulletin) && sameActor(bulletin.poster, earlier.bulletin.poster));
  return readDetail(tx, earlier, { ...caller.actor, isOverheard });
}

export async function readRelated(
  tx: Tx,
  { relatedIds, bulletin }: Stored,
  context: Context,
): Promise<Detail[]> {
  const found = await findByIds(tx, relatedIds, await visibleBoards(tx, context));
  const seqs = found
    .toSorted((a, b) => relatedIds.indexOf(a.id) - relatedIds.indexOf(b.id))
    .map(({ seq }) => seq);
  const related: Detail[] = [];
  for (const stored of (await loadReadable(tx, seqs)).readable)
    related.push(await readPrecedent(tx, stored, bulletin, context));
  return related;
}

/** The held calls of the last day, in this one's folder or conversation, that reviewers or an operator refused. */
export async function readRefusedLately(tx: Tx, stored: Stored, context: Context): Promise<Detail[]> {
  const { seq, bulletin, relatedIds } = stored;
  if (!bulletin.heldCall) return [];
  const visible = await visibleBoards(tx, context);
  // Even a member must not carry a private board's call to another board.
  const boards = [...context.settings.boards.values()]
    .filter(({ name, members }) => canSee(visible, name) && (!members || name === bulletin.board))
    .map(({ name }) => name);
  const seqs = await findDisputedNearby(tx, seq, {
    boards,
    sinceMs: tx.nowMs - DAY_MS,
    limit: MOST_CANDIDATES,
  });
  const refused: Detail[] = [];
  for (const earlier of (await loadReadable(tx, seqs)).readable.toSorted((a, b) => b.seq - a.seq)) {
    const { id, takenBack } = earlier.bulletin;
    if (relatedIds.includes(id) || (closedInFavour(earlier.bulletin) && !takenBack)) continue;
    const detail = await readPrecedent(tx, earlier, bulletin, context);
    // Judged from the reader's view, so that being listed gives no sealed objection away.
    if (takenBack || detail.verdict === "reject" || detail.standing.length > 0) refused.push(detail);
    if (refused.length === MOST_REFUSED) break;
  }
  return refused;
}
