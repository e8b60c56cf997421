import type { EscalationReason, Position, ProtocolName, Resolution } from "../core/bulletin.ts";

/** Null where there was nothing to time. */
export interface Durations {
  medianMs: number | null;
  p90Ms: number | null;
}

export interface OutcomeStatistics {
  posted: number;
  open: number;
  closed: number;
  resolutions: Partial<Record<Resolution, number>>;
  timeToClose: Durations;
  /** Bulletins that went to an operator at least once. */
  escalated: number;
  /** From 0 to 1, as is every rate. Null when there is nothing to divide by. */
  escalationRate: number | null;
  /** By each bulletin's latest escalation. */
  escalationReasons: Partial<Record<EscalationReason, number>>;
}

export interface DayStatistics {
  /** `YYYY-MM-DD`, in UTC. Days on which nothing happened are left out. */
  day: string;
  posted: number;
  wakes: number;
  /** Null if no host revealed any. */
  tokens: number | null;
}

export interface AgentStatistics {
  agentId: string;
  /** Rounds that it answered in time, or that ran out without its answer. */
  asked: number;
  answered: number;
  answerRate: number | null;
  /** From the start of a round to its answer. */
  delay: Durations;
  positions: Record<Position, number>;
  /** Times that its response differed from a majority's and it then gave a critique. */
  inMinority: number;
  /** How many of those critiques took the majority's position. */
  movedToMajority: number;
  moveRate: number | null;
  wakes: number;
  tokens: number | null;
}

export interface Statistics {
  total: OutcomeStatistics & { wakes: number; tokens: number | null };
  protocols: (OutcomeStatistics & { protocol: ProtocolName })[];
  days: DayStatistics[];
  agents: AgentStatistics[];
}
