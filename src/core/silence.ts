import { HOUR_MS, type Policy } from "./policy.ts";

/** How a wake ended, if it brought no answer. */
export type WakeFault = "error" | "unreadable" | "no_answer" | "answers_later" | "cut_short";

export type SilenceReason =
  | WakeFault
  | "running"
  | "repeating"
  | "busy"
  | "queued"
  | "paused"
  | "capped"
  | "cost_capped"
  | "no_worker"
  | "broken_waker"
  | "undeliverable";

/** Why a subscriber that the board was meant to wake has not answered. */
export interface Silence {
  agentId: string;
  reason: SilenceReason;
  /** Its last wake's failure. That can quote a sealed answer or a private path, so it is for operators. */
  failure: string | null;
}

/** How far queued wakes can move one round's deadline. A default day's wakes, a minute each, take as long. */
const MAX_DELAY_MS = HOUR_MS;
/** Every wake waits a moment for its worker, and that moves no deadline. */
const LEAST_DELAY_MS = 1000;

/** A silent subscriber's wake that a live worker has in hand, or can take. */
export interface LiveWake {
  /** How long its earlier attempts waited behind other wakes. */
  queuedMs: number;
  /** When its present wait for a slot began, if it is in one. */
  waitingSinceMs: number | null;
}

/** What the deadlines need of a bulletin. */
interface TimedRound {
  policy: Policy;
  deadlineMs: number | null;
  firstDeadlineMs?: number | undefined;
}

/** When a subscriber's own time runs out: the round's, with the time that its wakes spent queued added. */
export function ownDeadlineMs({ firstDeadlineMs, deadlineMs }: TimedRound, queuedMs: number): number {
  const delayMs = queuedMs < LEAST_DELAY_MS ? 0 : Math.min(queuedMs, MAX_DELAY_MS);
  return (firstDeadlineMs ?? deadlineMs ?? Infinity) + delayMs;
}

/** The later deadline that the queue owes to these wakes, or null if it owes none. */
export function fairDeadlineMs(bulletin: TimedRound, wakes: LiveWake[], nowMs: number): number | null {
  const { roundTimeoutMs } = bulletin.policy;
  const owed = wakes.map(({ queuedMs, waitingSinceMs }) => {
    const ownMs = ownDeadlineMs(bulletin, queuedMs);
    if (waitingSinceMs === null || waitingSinceMs >= ownMs) return ownMs;
    // Its clock stopped when it joined the queue. The lower bound keeps the moves few.
    return nowMs + Math.min(Math.max(ownMs - waitingSinceMs, Math.ceil(roundTimeoutMs / 4)), roundTimeoutMs);
  });
  const fairMs = Math.min(Math.max(...owed), ownDeadlineMs(bulletin, MAX_DELAY_MS));
  return fairMs > nowMs ? fairMs : null;
}
