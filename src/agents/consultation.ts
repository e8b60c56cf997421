import type { Seat } from "../config/outside-agents.ts";
import { seatingOf } from "../config/seats.ts";
import { POSITIONS } from "../core/bulletin.ts";
import type { FailureFacts, WakeReport } from "../delivery/waker.ts";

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

interface Tokens {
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
  /** With a failure, only a no is taken from `text`. */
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

/** Chinese has no spaces between words, so four of its characters count as one. "Don't" is often one token. */
const WORD = /\p{sc=Han}{1,4}|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}]|(?<=\p{L})['’]){1,200}/gu;
/** No server's context is smaller. */
const LEAST_CONTEXT_TOKENS = 512;

/**
 * Whether the input that was reported is far too small for `sent`. Tokenizers pack a run of spaces, rules or one
 * letter into few tokens, but give nearly every word at least one, so only words are counted.
 */
export function wasCutShort(sent: string, { tokens }: Reply): boolean {
  if (!tokens?.input) return false;
  const { input, cacheRead = 0 } = tokens;
  // Some compatible servers count cached tokens apart.
  const reported = cacheRead > input ? input + cacheRead : input;
  const least = ((sent.match(WORD)?.length ?? 0) * 2) / 3;
  return least > LEAST_CONTEXT_TOKENS && reported < least;
}

/** What the same model costs on anyone else's server is not known. */
const LISTED = ["openai", "anthropic", "google", "openrouter"];
const REPORT_THEIR_COST = ["openrouter", "claude", "opencode"];

async function lookUpCost(providerId: string, model: string, tokens: Tokens): Promise<number | null> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const usage = {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_tokens: tokens.cacheRead ?? 0,
    cache_write_tokens: tokens.cacheWrite ?? 0,
  };
  try {
    return calcPrice(usage, model, { providerId })?.total_price ?? null;
  } catch {
    // The library refuses counts that do not add up, which must not cost the seat its answer.
    return null;
  }
}

/** The model and usage of one reply. A seat's own `price` comes first, since only its owner knows the contract. */
export async function measureUsage(
  seat: Seat,
  reply: Reply,
): Promise<Required<Pick<WakeReport, "model" | "usage">>> {
  const { service, provider } = seatingOf(seat).identify(seat);
  const name = reply.model || seat.model;
  // Some servers fill in zeros when they do not count.
  const tokens = reply.tokens && reply.tokens.input + reply.tokens.output > 0 ? reply.tokens : null;

  async function findCost(): Promise<number | null> {
    if (tokens && seat.price)
      return (tokens.input * seat.price.input + tokens.output * seat.price.output) / 1e6;
    if (reply.cost !== undefined) return reply.cost;
    return tokens && name && provider && LISTED.includes(provider)
      ? lookUpCost(provider, name, tokens)
      : null;
  }
  return {
    model: name ? [provider, name].filter(Boolean).join("/") : service,
    usage: {
      inputTokens: tokens && Math.round(tokens.input),
      outputTokens: tokens && Math.round(tokens.output),
      cost: await findCost(),
    },
  };
}

/** Whether a reply of this seat can be expected to have a cost. */
export async function canKnowCost(seat: Seat): Promise<boolean> {
  const { service } = seatingOf(seat).identify(seat);
  // Gemini's command names the model that it chose. Codex does not.
  if (REPORT_THEIR_COST.includes(service) || (service === "gemini" && !seat.model)) return true;
  const { usage } = await measureUsage(seat, { text: "", failure: null, tokens: { input: 1, output: 1 } });
  return usage.cost !== null;
}

/** A long answer, with the thinking before it. */
const EXPECTED_OUTPUT_TOKENS = 4000;

/** In US dollars, and on the high side. It is 0 if the cost will not be known, and null if only the reply can tell. */
export async function estimateCost(seat: Seat, prompt: string): Promise<number | null> {
  if (!(await canKnowCost(seat))) return 0;
  // A seat that reads files makes any number of requests.
  if (seatingOf(seat).usesFolder) return null;
  const tokens = { input: Buffer.byteLength(prompt) / 3, output: EXPECTED_OUTPUT_TOKENS };
  return (await measureUsage(seat, { text: "", failure: null, tokens })).usage?.cost ?? null;
}
