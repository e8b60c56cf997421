import type { StoredWake } from "../store/wakes.ts";
import { timeOf } from "./summary.ts";

export const wakeOf = (wake: StoredWake) => ({
  agentId: wake.agent_id,
  round: wake.round,
  revision: wake.revision,
  startedAt: timeOf(wake.started_at),
  endedAt: wake.ended_at === null ? null : timeOf(wake.ended_at),
  failure: wake.failure,
  model: wake.model,
  tokens: wake.tokens,
  output: wake.output,
});
