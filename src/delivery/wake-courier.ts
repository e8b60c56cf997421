import { hostname } from "node:os";
import type { Board } from "../board/board.ts";
import { isMoveKey } from "../board/change/poster-move.ts";
import { messageOf } from "../common/errors.ts";
import { maskingFor, maskSecrets } from "../board/secrets.ts";
import { HOUR_MS, MINUTE_MS, type Policy } from "../core/policy.ts";
import type { WakeFault } from "../core/silence.ts";
import { readMark } from "../store/marks.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import { saveFault, saveProgress } from "../store/outbox/finish.ts";
import { cancelWake, PAUSED_MARK, recordWakeStart } from "../store/wakes.ts";
import { prepareAnswer } from "./answer-errand.ts";
import type { Courier, Report } from "./courier.ts";
import type { WakeEnd, Owed } from "./errand.ts";
import { prepareMove } from "./move-errand.ts";
import { tellCourier } from "./tell-courier.ts";
import {
  findRoomForCost,
  hasWakeBudget,
  isKeptBackByCap,
  noteSpentCost,
  readSpending,
} from "./wake-budget.ts";
import { WakeFailure, type Waker } from "./waker.ts";

const FIRST_GAP_MS = 15_000;
/** How often a wake looks whether those that are running have left room under `maxCostPerDay`. */
const COST_WAIT_MS = 1000;

/** Gaps double, and are short enough that the usual three attempts all fall inside the round. */
function gapAfter(attempts: number, { roundTimeoutMs }: Policy, ending: WakeEnd): number {
  const { answersLater, waitMs = 0 } = ending;
  const firstMs = answersLater ? roundTimeoutMs / 4 : Math.min(FIRST_GAP_MS, roundTimeoutMs / 20);
  return Math.max(firstMs * 2 ** Math.min(attempts - 1, 10), waitMs);
}

/**
 * A delivery's progress is how many wakes it has started, since an attempt can fail before its wake
 * does. An operator's retry resets the attempts, and with them this count.
 */
const wakesSpent = ({ attempts, progress }: Delivery): number =>
  Math.min(attempts - 1, typeof progress === "number" ? progress : 0);

async function readFailure(board: Board, id: string, error: unknown): Promise<WakeEnd> {
  const facts = error instanceof WakeFailure ? error.facts : {};
  const said = { thrown: messageOf(error), output: facts.output };
  const { thrown, output } = await maskSecrets(said, maskingFor(board, { kind: "agent", id }));
  return {
    ...facts,
    thrown: thrown.replace(/(?<![.!?])$/, "."),
    output: output?.replaceAll("\0", "").toWellFormed(),
  };
}

/** As long as the provider asks. One that does not say, or that keeps turning us away, is asked less and less often. */
function waitOutLimit({ attempts }: Delivery, askedMs: number | undefined): number {
  const leastMs = (askedMs === undefined ? 2000 : 100) * 2 ** (attempts - 1);
  return Math.max(Math.min(askedMs ?? 0, 24 * HOUR_MS), Math.min(leastMs, 5 * MINUTE_MS));
}

function classifyFault({ thrown, output, answersLater }: WakeEnd, stopped: boolean): WakeFault {
  if (thrown === undefined) return answersLater ? "answers_later" : "no_answer";
  if (stopped) return "cut_short";
  return output === undefined ? "error" : "unreadable";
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
  const prepare = isMoveKey(delivery.key) ? prepareMove : prepareAnswer;
  const errand = await board.store.read((tx) => prepare(tx, board, delivery, owed, spent > 0));
  if ("type" in errand) return errand;
  const { policy, keepsFault } = errand;
  const giveUp = (failure: string): Report => ({ type: "dead", error: errand.explainExhausted(failure) });
  if (spent >= policy.maxWakes) return giveUp(delivery.lastError ?? "Its wake was cut short.");

  const settings = board.settings();
  const estimate =
    settings.maxCostPerDay === null
      ? null
      : ((await waker.estimateCost?.(recipient, errand.prompt ?? "")) ?? null);
  const wakeId = await board.store.write(async (tx) => {
    if (!(await hasWakeBudget(tx, settings))) return null;
    const reserve = await findRoomForCost(tx, settings, {
      agentId: recipient,
      deliveryId: delivery.id,
      estimate,
    });
    if (!reserve) return "crowded";
    if (!(await saveProgress(tx, delivery.id, delivery.owner, spent + 1))) return null;
    // This fault stands if this process dies, so that a crash is never taken for the agent's failure.
    if (keepsFault) await saveFault(tx, delivery, "cut_short");
    const id = await recordWakeStart(tx, owed.seq, owed);
    await reserve(id);
    return id;
  });
  if (wakeId === "crowded") return { type: "wait", afterMs: COST_WAIT_MS };
  // The row keeps its place, and the courier claims nothing more until the cap has room.
  if (wakeId === null) return { type: "wait", afterMs: 0 };

  const ending = await errand.run(waker, wakeId, signal).then(
    (report): WakeEnd => ({ ...report }),
    (error: unknown) => readFailure(board, recipient, error),
  );
  const fault = keepsFault ? classifyFault(ending, signal.aborted) : null;
  const error = await board.store.write(async (tx) => {
    const unanswered = await errand.settle(tx, wakeId, ending);
    if (fault) await saveFault(tx, delivery, fault);
    if (ending.retry === "when_allowed") {
      await saveProgress(tx, delivery.id, delivery.owner, spent);
      // An assistant can meet the limit part of the way through, and what it has spent stays on the bill.
      if (Object.values(readSpending(ending)).every((figure) => figure === null))
        await cancelWake(tx, wakeId);
    }
    await noteSpentCost(tx, settings);
    return unanswered;
  });
  if (error === null) return { type: "done" };
  if (ending.retry === "when_allowed")
    return { type: "retry", error, afterMs: waitOutLimit(delivery, ending.waitMs) };
  if (ending.retry === "never") return { type: "dead", error: errand.explainUnable(error) };
  const answersLater = ending.answersLater ?? false;
  if (spent + 1 >= policy.maxWakes && !answersLater) return giveUp(error);
  // The agent was not at fault, so whoever picks the bulletin up need not wait.
  if (fault === "cut_short") return { type: "retry", error, afterMs: 0 };
  return { type: "retry", error, afterMs: gapAfter(spent + 1, policy, ending) };
}

/** Wakes subscribers for their answers, and a review's poster for its move. */
export const wakeCourier = (board: Board, waker: Waker): Courier => ({
  name: `${waker.name} wakes`,
  concurrency: waker.concurrency,
  async scope(tx) {
    const recipients = waker.agents();
    if (recipients.length === 0 || (await readMark(tx, PAUSED_MARK)) !== null) return null;
    if (await isKeptBackByCap(tx, board.settings())) return null;
    return {
      kinds: ["wake"],
      recipients,
      busy: waker.busy?.() ?? [],
      host: waker.usesFolder ? hostname() : undefined,
    };
  },
  deliver: (delivery, { signal }) => deliver(board, waker, delivery as Delivery<"wake">, signal),
});

export const couriersFor = (board: Board, ...wakers: Waker[]): Courier[] =>
  wakers.flatMap((waker) => [wakeCourier(board, waker), tellCourier(board, waker)]);
