import type { Board } from "../board/board.ts";
import { redact } from "../config/redact.ts";
import { messageOf } from "../core/errors.ts";
import type { Policy } from "../core/policy.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import { readMark } from "../store/marks.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import { markRead } from "../store/unread.ts";
import { PAUSED_MARK, recordWakeEnd, recordWakeStart } from "../store/wakes.ts";
import { plural } from "../text/quote.ts";
import type { Courier, Report } from "./courier.ts";
import { isStillWanted, type Owed, prepareWake } from "./prepare-wake.ts";
import { hasWakeBudget } from "./wake-budget.ts";
import type { Waker, WakeReport } from "./waker.ts";

const CAP_RECHECK_MS = 30_000;
const FIRST_GAP_MS = 15_000;

/** Gaps double, and are short enough that the usual three attempts all fall inside the round. */
function gapAfter(attempts: number, { roundTimeoutMs }: Policy, answersLater: boolean): number {
  const firstMs = answersLater ? roundTimeoutMs / 4 : Math.min(FIRST_GAP_MS, roundTimeoutMs / 20);
  return firstMs * 2 ** Math.min(attempts - 1, 10);
}

const gaveUp = ({ agentId }: Owed, { maxWakes }: Policy, failure: string): Report => ({
  type: "dead",
  error:
    `${agentId} gave no answer after ${plural(maxWakes, "wake")}. The last time: ${failure} ` +
    `Fix that and retry the bulletin, or unsubscribe ${agentId}.`,
});

async function deliver(
  board: Board,
  waker: Waker,
  delivery: Delivery<"wake">,
  signal: AbortSignal,
): Promise<Report> {
  const { attempts, payload, recipient, bulletinSeq } = delivery;
  if (recipient === null || bulletinSeq === null) return { type: "moot" };
  const owed: Owed = { ...payload, agentId: recipient, seq: bulletinSeq };
  const prepared = await board.store.read((tx) => prepareWake(tx, board, owed, attempts > 1));
  if (prepared === "moot") return { type: "moot" };
  if (prepared === "hidden") {
    const error = `${recipient} may not see this bulletin's board. Add it to the board's "members", or unsubscribe it.`;
    return { type: "dead", error };
  }
  const { policy, waitingOn } = prepared.bulletin;
  if (attempts > policy.maxWakes)
    return gaveUp(owed, policy, delivery.lastError ?? "Its wake was cut short.");

  const settings = board.settings();
  const wakeId = await board.store.write(async (tx) =>
    (await hasWakeBudget(tx, settings)) ? recordWakeStart(tx, owed.seq, owed) : null,
  );
  if (wakeId === null) return { type: "wait", afterMs: CAP_RECHECK_MS };

  // The time keeps it unique after a restore, when the same numbers come round again.
  const key = `bulletin-${delivery.createdAtMs}-${delivery.id}-${wakeId}`;
  let report: WakeReport = {};
  let thrown: string | null = null;
  try {
    report = await waker.wake({ ...prepared.wake, key }, signal);
  } catch (error) {
    thrown = redact(messageOf(error), settings.secrets).replace(/(?<![.!?])$/, ".");
  }

  const failure = await board.store.write(async (tx) => {
    const notice = waitingOn === "nobody";
    const { bulletin } = await loadBulletin(tx, owed.seq);
    const answered = bulletin.votes.some(
      ({ agentId, round, revision }) =>
        agentId === recipient && round === owed.round && revision === owed.revision,
    );
    const silence = notice || report.answersLater ? null : "Its turn ended without an answer.";
    const fault = answered ? null : (thrown ?? silence);
    if (notice && fault === null) await markRead(tx, [owed.seq], recipient);
    await recordWakeEnd(tx, wakeId, {
      failure: fault,
      model: report.model ?? null,
      tokens: report.tokens ?? null,
    });
    if (answered || !isStillWanted(bulletin, owed) || (notice && fault === null)) return null;
    return fault ?? "It took the wake, and has not answered.";
  });
  if (failure === null) return { type: "done" };
  const answersLater = report.answersLater ?? false;
  if (attempts >= policy.maxWakes && !answersLater) return gaveUp(owed, policy, failure);
  return { type: "retry", error: failure, afterMs: gapAfter(attempts, policy, answersLater) };
}

export const wakeCourier = (board: Board, waker: Waker): Courier => ({
  name: `${waker.name} wakes`,
  concurrency: waker.concurrency,
  async scope(tx) {
    const recipients = waker.agents();
    if (recipients.length === 0 || (await readMark(tx, PAUSED_MARK)) !== null) return null;
    return { kinds: ["wake"], recipients, busy: waker.busy?.() ?? [] };
  },
  deliver: (delivery, { signal }) => deliver(board, waker, delivery as Delivery<"wake">, signal),
});
