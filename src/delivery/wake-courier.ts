import { hostname } from "node:os";
import { plural } from "../account/phrases.ts";
import type { Board } from "../board/board.ts";
import { redact } from "../config/redact.ts";
import { keyOf } from "../core/bulletin.ts";
import { messageOf } from "../common/errors.ts";
import { HOUR_MS, MINUTE_MS, type Policy } from "../core/policy.ts";
import { protocolOf } from "../core/protocols/index.ts";
import type { WakeFault } from "../core/silence.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import { readMark } from "../store/marks.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import { saveFault, saveProgress } from "../store/outbox/finish.ts";
import type { Tx } from "../store/store.ts";
import { markRead } from "../store/unread.ts";
import {
  cancelWake,
  PAUSED_MARK,
  recordWakeEnd,
  recordWakeSpending,
  recordWakeStart,
} from "../store/wakes.ts";
import type { Courier, Report } from "./courier.ts";
import { isStillWanted, type Owed, prepareWake } from "./prepare-wake.ts";
import { hasWakeBudget, isHeldByCap, noteSpentCost, readSpending } from "./wake-budget.ts";
import { type FailureFacts, WakeFailure, type WakeReport, type Waker } from "./waker.ts";
import { readWordings } from "./wordings.ts";

/** After this, an urgent `fyi` is no reason to wake anyone. It is still put before the agent at its next turn. */
const NOTICE_URGENT_MS = HOUR_MS;
const FIRST_GAP_MS = 15_000;

/** Gaps double, and are short enough that the usual three attempts all fall inside the round. */
export function gapAfter(attempts: number, { roundTimeoutMs }: Policy, turn: Turn): number {
  const { answersLater, waitMs = 0 } = turn;
  const firstMs = answersLater ? roundTimeoutMs / 4 : Math.min(FIRST_GAP_MS, roundTimeoutMs / 20);
  return Math.max(firstMs * 2 ** Math.min(attempts - 1, 10), waitMs);
}

const gaveUp = ({ agentId }: Owed, { maxWakes }: Policy, failure: string): Report => ({
  type: "dead",
  error:
    `${agentId} gave no answer after ${plural(maxWakes, "wake")}. The last time: ${failure} ` +
    `Fix that and retry the bulletin, or unsubscribe ${agentId}.`,
});

/**
 * A delivery's progress is how many wakes it has started, since an attempt can fail before its wake
 * does. An operator's retry resets the attempts, and with them this count.
 */
export const wakesSpent = ({ attempts, progress }: Delivery): number =>
  Math.min(attempts - 1, typeof progress === "number" ? progress : 0);

export interface Turn extends FailureFacts {
  thrown?: string;
}

export function readFailure(error: unknown, secrets: string[]): Turn {
  const facts = error instanceof WakeFailure ? error.facts : {};
  const { output } = facts;
  return {
    ...facts,
    thrown: redact(messageOf(error), secrets).replace(/(?<![.!?])$/, "."),
    output: output && redact(output, secrets).replaceAll("\0", "").toWellFormed(),
  };
}

/** As long as the provider asks. One that does not say, or that keeps turning us away, is asked less and less often. */
function waitOutLimit({ attempts }: Delivery, askedMs: number | undefined): number {
  const leastMs = (askedMs === undefined ? 2000 : 100) * 2 ** (attempts - 1);
  return Math.max(Math.min(askedMs ?? 0, 24 * HOUR_MS), Math.min(leastMs, 5 * MINUTE_MS));
}

function classifyTurn({ thrown, output, answersLater }: Turn, stopped: boolean): WakeFault {
  if (thrown === undefined) return answersLater ? "answers_later" : "no_answer";
  if (stopped) return "cut_short";
  return output === undefined ? "error" : "unreadable";
}

/** Puts the turn on the bill, and gives the reason to wake the agent again, if there is one. */
async function settleTurn(tx: Tx, wakeId: number, owed: Owed, turn: Turn): Promise<string | null> {
  const { bulletin } = await loadBulletin(tx, owed.seq);
  const isNotice = !protocolOf(bulletin).asksForAnswers;
  const vote = bulletin.votes.find((each) => keyOf(each) === keyOf(owed));
  const answered = vote !== undefined;
  // An answer cannot be changed, but a no that came after it must not be lost.
  const isContradicted = turn.refused !== undefined && turn.refused !== vote?.position;
  const silence = isNotice || turn.answersLater ? null : "Its turn ended without an answer.";
  const isSettled = answered && !isContradicted;
  const failure = isSettled ? null : (turn.thrown ?? silence);
  const { model = null, output = null } = turn;
  await recordWakeEnd(tx, wakeId, {
    failure,
    model,
    ...readSpending(turn),
    output: isSettled ? null : output,
  });
  if (isNotice && failure === null) {
    await markRead(tx, [owed.seq], owed.agentId);
    return null;
  }
  if (answered || !isStillWanted(bulletin, owed)) return null;
  return failure ?? "It took the wake, and has not answered.";
}

async function deliver(
  board: Board,
  waker: Waker,
  delivery: Delivery<"wake">,
  signal: AbortSignal,
): Promise<Report> {
  const { payload, recipient, bulletinSeq } = delivery;
  if (recipient === null || bulletinSeq === null) return { type: "moot" };
  const owed: Owed = { ...payload, agentId: recipient, seq: bulletinSeq };
  const spent = wakesSpent(delivery);
  const prepared = await board.store.read(async (tx) => {
    const ready = await prepareWake(tx, board, owed, spent > 0, delivery.queuedMs);
    if (typeof ready === "string") return ready;
    const isNotice = ready.bulletin.waitingOn === "nobody";
    if (isNotice && tx.nowMs - delivery.dueAtMs > NOTICE_URGENT_MS) return "moot";
    return { ...ready, wake: { ...ready.wake, wordings: await readWordings(tx, owed.seq) } };
  });
  if (prepared === "moot") return { type: "moot" };
  if (prepared === "hidden") {
    const error = `${recipient} may not see this bulletin's board. Add it to the board's "members", or unsubscribe it.`;
    return { type: "dead", error };
  }
  const { policy } = prepared.bulletin;
  if (spent >= policy.maxWakes) return gaveUp(owed, policy, delivery.lastError ?? "Its wake was cut short.");

  const settings = board.settings();
  const wakeId = await board.store.write(async (tx) => {
    if (!(await hasWakeBudget(tx, settings))) return null;
    if (!(await saveProgress(tx, delivery.id, delivery.owner, spent + 1))) return null;
    // It stands if this process dies, so that a crash is never taken for the agent's failure.
    await saveFault(tx, delivery, "cut_short");
    return recordWakeStart(tx, owed.seq, owed);
  });
  // It keeps its place, and the courier claims nothing more until the cap has room.
  if (wakeId === null) return { type: "wait", afterMs: 0 };

  // The time keeps it unique after a restore, when the same numbers come round again.
  const key = `bulletin-${delivery.createdAtMs}-${delivery.id}-${wakeId}`;
  const charge = (report: WakeReport): Promise<void> =>
    board.store.write((tx) => recordWakeSpending(tx, wakeId, readSpending(report)));
  const turn: Turn = await waker
    .wake({ ...prepared.wake, key }, signal, charge)
    .catch((error: unknown) => readFailure(error, settings.secrets));
  const fault = classifyTurn(turn, signal.aborted);
  const error = await board.store.write(async (tx) => {
    const unanswered = await settleTurn(tx, wakeId, owed, turn);
    await saveFault(tx, delivery, fault);
    if (turn.retry === "when_allowed") {
      await saveProgress(tx, delivery.id, delivery.owner, spent);
      // An assistant can meet the limit part of the way through, and what it has spent stays on the bill.
      if (Object.values(readSpending(turn)).every((figure) => figure === null)) await cancelWake(tx, wakeId);
    }
    await noteSpentCost(tx, settings);
    return unanswered;
  });
  if (error === null) return { type: "done" };
  if (turn.retry === "when_allowed")
    return { type: "retry", error, afterMs: waitOutLimit(delivery, turn.waitMs) };
  if (turn.retry === "never")
    return {
      type: "dead",
      error: `${recipient} cannot answer: ${error} Then retry the bulletin, or unsubscribe ${recipient}.`,
    };
  const answersLater = turn.answersLater ?? false;
  if (spent + 1 >= policy.maxWakes && !answersLater) return gaveUp(owed, policy, error);
  // The agent was not at fault, so whoever picks the bulletin up need not wait.
  if (fault === "cut_short") return { type: "retry", error, afterMs: 0 };
  return { type: "retry", error, afterMs: gapAfter(spent + 1, policy, turn) };
}

export const wakeCourier = (board: Board, waker: Waker): Courier => ({
  name: `${waker.name} wakes`,
  concurrency: waker.concurrency,
  async scope(tx) {
    const recipients = waker.agents();
    if (recipients.length === 0 || (await readMark(tx, PAUSED_MARK)) !== null) return null;
    if (await isHeldByCap(tx, board.settings())) return null;
    return {
      kinds: ["wake"],
      recipients,
      busy: waker.busy?.() ?? [],
      host: waker.usesFolder ? hostname() : undefined,
    };
  },
  deliver: (delivery, { signal }) => deliver(board, waker, delivery as Delivery<"wake">, signal),
});
