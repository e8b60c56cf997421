import { presentHouseRules } from "../account/house-rules.ts";
import { paragraphs, plural } from "../account/phrases.ts";
import { agentContext, canSee, visibleBoards } from "../board/access/visibility.ts";
import type { Board } from "../board/board.ts";
import { isMoveOpen } from "../board/change/poster-move.ts";
import { latestChangeId } from "../store/history.ts";
import { loadHouseRules } from "../store/house-rules.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import type { Tx } from "../store/store.ts";
import { loadWakes, recordWakeEnd } from "../store/wakes.ts";
import { writeToPoster } from "../account/outcome.ts";
import { readDetail } from "../account/views/detail.ts";
import { type WakeEnd, type Prepared, readWordings, type Owed } from "./errand.ts";
import { readSpending } from "./wake-budget.ts";
import type { Tell } from "./waker.ts";

const REMEDY = "Act on the bulletin yourself, or fix that and resend.";

/** A wake that ends well with no act is not repeated, since the poster may be asking its user. */
async function settleMove(
  tx: Tx,
  wakeId: number,
  seq: number,
  key: string,
  ending: WakeEnd,
): Promise<string | null> {
  const stored = await loadBulletin(tx, seq);
  // If the poster has acted with its tools, nothing that it printed counts against it.
  const isMoot = !isMoveOpen(stored, key) && stored.bulletin.waitingOn !== "operator";
  const { thrown = null, output = null, model = null } = ending;
  const end = isMoot ? { failure: null, output: null } : { failure: thrown, output };
  await recordWakeEnd(tx, wakeId, { ...end, model, ...readSpending(ending) });
  return end.failure;
}

/** Asks the poster for its move. */
export async function prepareMove(
  tx: Tx,
  board: Board,
  row: Delivery<"wake">,
  { agentId, seq }: Owed,
): Promise<Prepared> {
  const { key, createdAtMs, payload } = row;
  const context = agentContext(board, agentId);
  const stored = await loadBulletin(tx, seq);
  if (!isMoveOpen(stored, key)) return { type: "moot" };
  const { id, policy, deadlineMs, expiresAtMs } = stored.bulletin;
  if (!canSee(await visibleBoards(tx, context), stored.bulletin.board))
    return { type: "dead", error: `${agentId} is no longer among the "members" of this board. ${REMEDY}` };

  const unread = (await loadWakes(tx, seq)).filter(
    (wake) =>
      wake.agent_id === agentId &&
      wake.round === payload.round &&
      wake.revision === payload.revision &&
      wake.started_at >= createdAtMs &&
      wake.output !== null,
  );
  const fault = unread.at(-1)?.failure;
  const bulletin = await readDetail(tx, stored, context.caller.actor);
  const tell: Tell = {
    // A receiver drops what it has seen before, so a wake that asks again needs a new key.
    key: `${key}/${unread.length}`,
    createdAtMs,
    agentId,
    bulletinId: id,
    conversation: stored.conversation,
    reason: "poster_asked",
    text: paragraphs(
      writeToPoster(bulletin, null),
      presentHouseRules(await loadHouseRules(tx, bulletin.board)),
      fault && `You were asked this before, and no act could be taken from your reply. ${fault}`,
    ),
    bulletin,
    move: {
      wordings: await readWordings(tx, seq),
      version: await latestChangeId(tx, seq),
      timeLeftMs: Math.max(0, Math.min(deadlineMs ?? Infinity, expiresAtMs ?? Infinity) - tx.nowMs),
    },
  };
  return {
    policy,
    keepsFault: false,
    run: (waker, _wakeId, signal) => waker.tell(tell, signal),
    settle: (later, wakeId, ending) => settleMove(later, wakeId, seq, key, ending),
    explainExhausted: (failure) =>
      `${agentId} did not act after ${plural(policy.maxWakes, "wake")}. The last time: ${failure} ${REMEDY}`,
    explainUnable: (failure) => `${agentId} cannot take its turn: ${failure} ${REMEDY}`,
  };
}
