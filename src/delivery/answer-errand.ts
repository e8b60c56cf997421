import { plural } from "../account/phrases.ts";
import type { Board } from "../board/board.ts";
import { keyOf } from "../core/bulletin.ts";
import { HOUR_MS } from "../core/policy.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import type { Tx } from "../store/store.ts";
import { markRead } from "../store/unread.ts";
import { recordWakeEnd, recordWakeSpending } from "../store/wakes.ts";
import { type Ending, type Prepared, readWordings } from "./errand.ts";
import { isStillWanted, type Owed, prepareWake } from "./prepare-wake.ts";
import { readSpending } from "./wake-budget.ts";

/** After this, an urgent `fyi` is no reason to wake anyone. It is still put before the agent at its next turn. */
const NOTICE_URGENT_MS = HOUR_MS;

async function settleAnswer(tx: Tx, wakeId: number, owed: Owed, ending: Ending): Promise<string | null> {
  const { bulletin } = await loadBulletin(tx, owed.seq);
  const isNotice = !protocolOf(bulletin).asksForAnswers;
  const vote = bulletin.votes.find((each) => keyOf(each) === keyOf(owed));
  const answered = vote !== undefined;
  // An answer cannot be changed, but a no that came after it must not be lost.
  const isContradicted = ending.refused !== undefined && ending.refused !== vote?.position;
  const silence = isNotice || ending.answersLater ? null : "Its turn ended without an answer.";
  const isSettled = answered && !isContradicted;
  const failure = isSettled ? null : (ending.thrown ?? silence);
  const { model = null, output = null } = ending;
  await recordWakeEnd(tx, wakeId, {
    failure,
    model,
    ...readSpending(ending),
    output: isSettled ? null : output,
  });
  if (isNotice && failure === null) {
    await markRead(tx, [owed.seq], owed.agentId);
    return null;
  }
  if (answered || !isStillWanted(bulletin, owed)) return null;
  return failure ?? "It took the wake, and has not answered.";
}

/** Asks a subscriber for its answer. */
export async function prepareAnswer(
  tx: Tx,
  board: Board,
  row: Delivery<"wake">,
  owed: Owed,
  repeated: boolean,
): Promise<Prepared> {
  const { agentId, seq } = owed;
  const ready = await prepareWake(tx, board, owed, repeated, row.queuedMs);
  if (ready === "moot") return { type: "moot" };
  if (ready === "hidden") {
    const error = `${agentId} may not see this bulletin's board. Add it to the board's "members", or unsubscribe it.`;
    return { type: "dead", error };
  }
  const { policy, waitingOn } = ready.bulletin;
  if (waitingOn === "nobody" && tx.nowMs - row.dueAtMs > NOTICE_URGENT_MS) return { type: "moot" };
  const wordings = await readWordings(tx, seq);
  return {
    policy,
    keepsFault: true,
    run(waker, wakeId, signal) {
      // The time keeps the key unique after a restore, when the same numbers come round again.
      const key = `bulletin-${row.createdAtMs}-${row.id}-${wakeId}`;
      return waker.wake({ ...ready.wake, wordings, key }, signal, (report) =>
        board.store.write((later) => recordWakeSpending(later, wakeId, readSpending(report))),
      );
    },
    settle: (later, wakeId, ending) => settleAnswer(later, wakeId, owed, ending),
    explainExhausted: (failure) =>
      `${agentId} gave no answer after ${plural(policy.maxWakes, "wake")}. The last time: ${failure} ` +
      `Fix that and retry the bulletin, or unsubscribe ${agentId}.`,
    explainUnable: (failure) =>
      `${agentId} cannot answer: ${failure} Then retry the bulletin, or unsubscribe ${agentId}.`,
  };
}
