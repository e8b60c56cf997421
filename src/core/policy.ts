export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** The part of a board's settings that a bulletin keeps from the moment it is posted. */
export interface Policy {
  dissentThreshold: number;
  consensusPartialThreshold: number;
  sealed: boolean;
  anonymous: boolean;
  roundTimeoutMs: number;
  urgentRoundTimeoutMs: number;
  escalationTimeoutMs: number;
  maxWakes: number;
}

export const DEFAULT_POLICY: Policy = {
  dissentThreshold: 2,
  consensusPartialThreshold: 0.3,
  sealed: true,
  anonymous: true,
  roundTimeoutMs: 30 * MINUTE_MS,
  urgentRoundTimeoutMs: 5 * MINUTE_MS,
  escalationTimeoutMs: 7 * DAY_MS,
  maxWakes: 3,
};
