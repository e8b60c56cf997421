import { paragraphs } from "../account/phrases.ts";
import { adviseOnRelay } from "../board/access/channels.ts";
import { agentContext, canSee, visibleBoards } from "../board/access/visibility.ts";
import type { Board } from "../board/board.ts";
import type { Bulletin } from "../core/bulletin.ts";
import { messageOf } from "../common/errors.ts";
import { HOUR_MS } from "../core/policy.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import type { Delivery, Payloads } from "../store/outbox/delivery.ts";
import { writeToFollower, writeToPoster } from "../account/outcome.ts";
import { readDetail } from "../account/views/detail.ts";
import type { Courier, Report } from "./courier.ts";
import { WakeFailure, type Waker } from "./waker.ts";

// Each attempt may cost a model call. The quick ones span about an hour; the rest are hourly, for a week.
const QUICK_ATTEMPTS = 20;
const MAX_ATTEMPTS = QUICK_ATTEMPTS + 7 * 24;

/** Whether the wait that this row announces has ended. Whatever ended it sends its own word or restarts the round. */
const isOvertaken = ({ deadlineMs, waitingOn }: Bulletin, { event }: Payloads["tell"]): boolean =>
  "deadlineMs" in event &&
  (event.deadlineMs !== deadlineMs || waitingOn !== (event.type === "poster_asked" ? "poster" : "operator"));

async function deliver(
  board: Board,
  waker: Waker,
  delivery: Delivery<"tell">,
  signal: AbortSignal,
): Promise<Report> {
  const { key, recipient: agentId, bulletinSeq, payload, attempts, createdAtMs } = delivery;
  if (agentId === null || bulletinSeq === null) return { type: "moot" };
  const context = agentContext(board, agentId);
  const { stored, visible, bulletin } = await board.store.read(async (tx) => {
    const loaded = await loadBulletin(tx, bulletinSeq);
    return {
      stored: loaded,
      visible: canSee(await visibleBoards(tx, context), loaded.bulletin.board),
      bulletin: await readDetail(tx, loaded, context.caller.actor),
    };
  });
  if (isOvertaken(stored.bulletin, payload)) return { type: "moot" };
  if (!visible) {
    const error = `${agentId} may no longer see this bulletin's board. Add it to the board's "members", then resend.`;
    return { type: "dead", error };
  }
  const { reason, followsIn } = payload;
  const conversation = followsIn ?? stored.conversation;
  try {
    const text =
      followsIn !== undefined
        ? writeToFollower(bulletin)
        : paragraphs(
            writeToPoster(bulletin, payload.event.type === "answered" ? payload.event.vote : null),
            adviseOnRelay(context, bulletin),
          );
    await waker.tell(
      { key, createdAtMs, agentId, bulletinId: bulletin.id, conversation, reason, text, bulletin },
      signal,
    );
    return { type: "done" };
  } catch (error) {
    if (attempts === 1 && !signal.aborted) board.logUnexpected(error);
    const failure = `${agentId} could not be told the outcome: ${messageOf(error)}`;
    const { retry, waitMs = 0 } = error instanceof WakeFailure ? error.facts : {};
    if (attempts >= MAX_ATTEMPTS || retry === "never") return { type: "dead", error: failure };
    const afterMs = Math.max(waitMs, attempts >= QUICK_ATTEMPTS ? HOUR_MS : 0);
    return { type: "retry", error: failure, ...(afterMs > 0 && { afterMs }) };
  }
}

/** Neither a pause nor the daily cap keeps an outcome back: the asker is always told. */
export const tellCourier = (board: Board, waker: Waker): Courier => ({
  name: `${waker.name} outcomes`,
  concurrency: waker.concurrency,
  scope: () => ({ kinds: ["tell"], recipients: waker.agents() }),
  deliver: (delivery, { signal }) => deliver(board, waker, delivery as Delivery<"tell">, signal),
});
