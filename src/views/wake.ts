import type { Selectable } from "kysely";
import type { WakesTable } from "../store/tables.ts";
import { timeOf } from "./summary.ts";

export const wakeOf = (wake: Selectable<WakesTable>) => ({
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
