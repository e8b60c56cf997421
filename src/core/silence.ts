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
