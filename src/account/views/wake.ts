import { type Actor, type Bulletin, keyOf } from "../../core/bulletin.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import type { StoredAnswer } from "../../store/load-bulletins.ts";
import { NANOS_PER_DOLLAR, type Spending, type StoredWake } from "../../store/wakes.ts";
import type { Bill } from "./record.ts";
import { timeOf } from "./summary.ts";

/** A total of those wakes for which a figure is known. */
class Total {
  sum: number | null = null;
  known = 0;

  add(figure: number | null): void {
    if (typeof figure !== "number") return;
    this.sum = (this.sum ?? 0) + figure;
    this.known += 1;
  }
}

const toDollars = (nanos: number | null): number | null =>
  typeof nanos === "number" ? nanos / NANOS_PER_DOLLAR : null;

/** Adds up wakes. */
export class Meter {
  #wakes = 0;
  readonly #tokens = new Total();
  readonly #input = new Total();
  readonly #output = new Total();
  readonly #nanos = new Total();

  /** Pass null for a wake whose figures are hidden from the reader. */
  charge(wake: Spending | null): void {
    this.#wakes += 1;
    if (!wake) return;
    this.#tokens.add(wake.tokens);
    this.#input.add(wake.input_tokens);
    this.#output.add(wake.output_tokens);
    this.#nanos.add(wake.cost_nanos);
  }

  read(): Bill {
    const wakes = this.#wakes;
    return {
      wakes,
      tokens: this.#tokens.sum,
      usage: {
        inputTokens: this.#input.sum,
        outputTokens: this.#output.sum,
        cost: toDollars(this.#nanos.sum),
      },
      unmetered: {
        tokens: wakes - this.#tokens.known,
        inputTokens: wakes - this.#input.known,
        outputTokens: wakes - this.#output.known,
        cost: wakes - this.#nanos.known,
      },
    };
  }
}

/** Tokens tell how long an answer is. That hints at a sealed answer, and matches an alias to its agent. */
export function isUsageHidden(bulletin: Bulletin, reader: Actor): boolean {
  if (reader.kind === "operator" || !protocolOf(bulletin).asksForAnswers) return false;
  const { roundOpen, round, policy, votes } = bulletin;
  const hidesAnswers = policy.sealed || (policy.anonymous && round === "critique");
  return (roundOpen && hidesAnswers) || votes.some(({ sealed }) => sealed);
}

export function addUpBill(bulletin: Bulletin, wakes: Spending[], reader: Actor): Bill {
  const meter = new Meter();
  const hidden = isUsageHidden(bulletin, reader);
  for (const wake of wakes) meter.charge(hidden ? null : wake);
  return meter.read();
}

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
