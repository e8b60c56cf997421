import { paragraphs, plural } from "../account/phrases.ts";
import { agentContext, canSee, visibleBoards } from "../board/access/visibility.ts";
import type { Board } from "../board/board.ts";
import { isMoveKey, isMoveOpen } from "../board/change/poster-turn.ts";
import { latestChangeId } from "../store/history.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import { saveProgress } from "../store/outbox/finish.ts";
import type { Tx } from "../store/store.ts";
import { loadWakes, recordWakeEnd, recordWakeStart } from "../store/wakes.ts";
import { writeToPoster } from "../account/outcome.ts";
import { readDetail } from "../account/views/detail.ts";
import type { Courier, Report } from "./courier.ts";
import { hasWakeBudget, noteSpentCost, readSpending } from "./wake-budget.ts";
import { gapAfter, readFailure, type Turn, wakeCourier, wakesSpent } from "./wake-courier.ts";
import type { Notice, Waker } from "./waker.ts";
import { readWordings } from "./wordings.ts";

type TurnRow = Delivery<"wake"> & { recipient: string; bulletinSeq: number };

/** The turn as the board stands now, or why there should be none. */
async function prepareTurn(tx: Tx, board: Board, row: TurnRow) {
  const { key, recipient: agentId, bulletinSeq: seq, createdAtMs, payload } = row;
  const context = agentContext(board, agentId);
  const stored = await loadBulletin(tx, seq);
  if (!isMoveOpen(stored, key)) return "moot";
  const { id, policy, deadlineMs, expiresAtMs } = stored.bulletin;
  if (!canSee(await visibleBoards(tx, context), stored.bulletin.board)) return "hidden";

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
  const notice: Notice = {
    // A receiver drops what it has seen before, so a turn that asks again needs a new key.
    key: `${key}/${unread.length}`,
    createdAtMs,
    agentId,
    bulletinId: id,
    conversation: stored.conversation,
    reason: "poster_asked",
    text: paragraphs(
      writeToPoster(bulletin, null),
      fault && `You were asked this before, and no act could be taken from your reply. ${fault}`,
    ),
    bulletin,
    turn: {
      wordings: await readWordings(tx, seq),
      version: await latestChangeId(tx, seq),
      timeLeftMs: Math.max(0, Math.min(deadlineMs ?? Infinity, expiresAtMs ?? Infinity) - tx.nowMs),
    },
  };
  return { notice, policy };
}

const giveUp = (cause: string): Report => ({
  type: "dead",
  error: `${cause} Act on the bulletin yourself, or fix that and resend.`,
});

/** A turn that ends well with no act is not repeated, since the poster may be asking its user. */
async function deliverTurn(board: Board, waker: Waker, row: TurnRow, signal: AbortSignal): Promise<Report> {
  const { recipient: agentId, bulletinSeq: seq } = row;
  const prepared = await board.store.read((tx) => prepareTurn(tx, board, row));
  if (prepared === "moot") return { type: "moot" };
  if (prepared === "hidden") return giveUp(`${agentId} is no longer among the "members" of this board.`);
  const { notice, policy } = prepared;
  const spent = wakesSpent(row);
  const exhausted = `${agentId} did not act after ${plural(policy.maxWakes, "wake")}. The last time:`;
  if (spent >= policy.maxWakes) return giveUp(`${exhausted} ${row.lastError ?? "Its wake was cut short."}`);

  const settings = board.settings();
  const wakeId = await board.store.write(async (tx) => {
    if (!(await hasWakeBudget(tx, settings))) return null;
    if (!(await saveProgress(tx, row.id, row.owner, spent + 1))) return null;
    return recordWakeStart(tx, seq, { ...row.payload, agentId });
  });
  if (wakeId === null) return { type: "wait", afterMs: 0 };

  const turn = await waker.tell(notice, signal).then(
    (report): Turn => ({ ...report }),
    (error: unknown) => readFailure(error, settings.secrets),
  );
  const failure = await board.store.write(async (tx) => {
    const stored = await loadBulletin(tx, seq);
    // If the poster has acted with its tools, nothing that it printed counts against it.
    const isMoot = !isMoveOpen(stored, row.key) && stored.bulletin.waitingOn !== "operator";
    const { thrown = null, output = null, model = null } = turn;
    const end = isMoot ? { failure: null, output: null } : { failure: thrown, output };
    await recordWakeEnd(tx, wakeId, { ...end, model, ...readSpending(turn) });
    await noteSpentCost(tx, settings);
    return end.failure;
  });
  if (failure === null) return { type: "done" };
  if (turn.retry === "never") return giveUp(`${agentId} cannot take its turn: ${failure}`);
  if (spent + 1 >= policy.maxWakes) return giveUp(`${exhausted} ${failure}`);
  return { type: "retry", error: failure, afterMs: gapAfter(spent + 1, policy, turn) };
}

/** Wakes subscribers, and gives the poster of a review its turn. */
export function turnCourier(board: Board, waker: Waker): Courier {
  const wakes = wakeCourier(board, waker);
  return {
    ...wakes,
    deliver: (delivery, lease) =>
      isMoveKey(delivery.key)
        ? deliverTurn(board, waker, delivery as TurnRow, lease.signal)
        : wakes.deliver(delivery, lease),
  };
}
