import { POSITIONS } from "../core/bulletin.ts";
import type { FailureFacts } from "../delivery/waker.ts";

/** One question to a model or an assistant. */
export interface Consultation {
  /** Who the seat is. */
  role: string;
  prompt: string;
  /** Null if no answer is owed. */
  schema: AnswerSchema | null;
  limitMs: number;
  signal: AbortSignal;
  /** Masks secrets. It is applied before text is cut, which could leave half of one. */
  mask(text: string): string;
}

export interface Tokens {
  /** All that was sent, the cached included. */
  input: number;
  /** All that was written, reasoning included. */
  output: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
}

export interface Failure extends Pick<FailureFacts, "retry" | "waitMs"> {
  reason: string;
}

export interface Reply {
  /** The seat's final words, without its thinking or what its tools printed. */
  text: string;
  /** With a failure, `text` is only kept for operators. */
  failure: Failure | null;
  /** The model that answered, as its provider names it. */
  model?: string | undefined;
  tokens?: Tokens | undefined;
  /** In US dollars, if the provider or the assistant said. */
  cost?: number | undefined;
}

/** Reasons come before the position, since a model writes in order. Strict modes want every key required. */
export function makeAnswerSchema(hasOptions: boolean, offersAbstain = true) {
  const text = (description: string) => ({ type: "string" as const, description });
  const properties = {
    response: text("Your reasons."),
    position: {
      type: "string" as const,
      enum: POSITIONS.filter((each) => offersAbstain || each !== "abstain"),
    },
    reservations: text("What must change, if your position is partial. Otherwise empty."),
    ...(hasOptions && { choice: text("The option that you choose, exactly as it is listed, or empty.") }),
  };
  return {
    type: "object" as const,
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  };
}

export type AnswerSchema = ReturnType<typeof makeAnswerSchema>;
