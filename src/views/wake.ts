import { keyOf } from "../core/bulletin.ts";
import type { StoredAnswer } from "../store/load-bulletins.ts";
import type { StoredWake } from "../store/wakes.ts";
import { toDollars } from "./bill.ts";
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
  usage: {
    inputTokens: wake.input_tokens,
    outputTokens: wake.output_tokens,
    cost: toDollars(wake.cost_nanos),
  },
  output: wake.output,
});

/** A host may name the model only when the wake ends, after the answer is in. */
export function withWakeModels(answers: StoredAnswer[], wakes: StoredWake[]): StoredAnswer[] {
  const models = new Map(
    wakes
      .filter(({ failure, model }) => failure === null && model !== null)
      .map((wake) => [keyOf({ ...wake, agentId: wake.agent_id }), wake.model]),
  );
  return answers.map((answer) => ({ ...answer, model: answer.model ?? models.get(keyOf(answer)) ?? null }));
}
