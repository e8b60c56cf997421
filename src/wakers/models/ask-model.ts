import { APICallError, type LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import { findBaseUrl, findKey, type ModelSeat, nameSeat } from "../../config/seats.ts";
import type { Env } from "../../config/settings.ts";
import { messageOf } from "../../common/errors.ts";
import type { Consultation, Failure, Reply } from "../consultation.ts";
import { numberAt, textAt } from "../loose-json.ts";
import { citeOutput } from "../output.ts";
import { connect } from "./connect.ts";
import { explainRefusal, mayLackSchemas, needsResponsesApi, readRefusal } from "./refusals.ts";

/** Anthropic requires a limit, and wants a reply that may be much longer to be streamed. */
const ANTHROPIC_MAX_TOKENS = 16_000;

/** What a server has shown that it needs, so that only the first wake pays a request to learn it. */
const lessons = new Map<string, { plain: boolean; useResponses: boolean }>();

function findFault(seat: ModelSeat, result: LanguageModelV3GenerateResult): string | null {
  const { unified, raw } = result.finishReason;
  const refusal = textAt(result.response?.body, "choices", "0", "message", "refusal");
  if (refusal || unified === "content-filter") return `${nameSeat(seat)} refused to answer, or was filtered`;
  if (unified === "length")
    return `The reply of ${nameSeat(seat)} was cut off at its limit. Give a shorter one`;
  // Some compatible servers give no reason, or their own word for the end of the text.
  if (unified === "stop" || !raw || /^(?:eos|eos_token|end_turn)$/.test(raw)) return null;
  return `The reply of ${nameSeat(seat)} ended early (${raw.slice(0, 40)})`;
}

function readResult(seat: ModelSeat, result: LanguageModelV3GenerateResult): Reply {
  const { inputTokens, outputTokens } = result.usage;
  const reason = findFault(seat, result);
  return {
    text: result.content.map((part) => (part.type === "text" ? part.text : "")).join(""),
    failure: reason === null ? null : { reason, retry: "soon" },
    model: result.response?.modelId,
    tokens: { ...inputTokens, input: inputTokens.total ?? 0, output: outputTokens.total ?? 0 },
    cost: seat.provider === "openrouter" ? numberAt(result.response?.body, "usage", "cost") : undefined,
  };
}

/** Asks once. It asks again only in another form, if the server cannot take the first. */
export async function askModel(seat: ModelSeat, env: Env, consultation: Consultation): Promise<Reply> {
  const { role, prompt, schema, limitMs, signal, mask } = consultation;
  const { provider, model } = seat;
  const baseUrl = findBaseUrl(seat, env) ?? "";
  const timeout = AbortSignal.timeout(Math.ceil(limitMs));
  const lesson = `${baseUrl} ${nameSeat(seat)}`;
  const form = { plain: false, useResponses: false, ...lessons.get(lesson) };

  function explainError(error: unknown): Failure {
    const fail = (reason: string): Failure => ({ reason: `${nameSeat(seat)} ${reason}`, retry: "soon" });
    if (signal.aborted) return fail("was stopped, because the process that asked it was ending");
    if (timeout.aborted) return fail(`gave no reply in ${Math.ceil(limitMs / 1000)} s`);
    return fail(
      `gave no usable reply from ${new URL(baseUrl).host}${citeOutput(": ", mask(messageOf(error)))}`,
    );
  }

  for (;;) {
    try {
      const { useResponses } = form;
      const client = await connect({ provider, model, baseUrl, apiKey: findKey(seat, env), useResponses });
      const result = await client.doGenerate({
        prompt: [
          { role: "system", content: role },
          { role: "user", content: [{ type: "text", text: prompt }] },
        ],
        ...(schema && !form.plain && { responseFormat: { type: "json", name: "answer", schema } }),
        ...(provider === "anthropic" && { maxOutputTokens: ANTHROPIC_MAX_TOKENS }),
        // That API keeps what it is sent, unless it is told not to.
        ...(useResponses && { providerOptions: { openai: { store: false } } }),
        abortSignal: AbortSignal.any([signal, timeout]),
      });
      lessons.set(lesson, form);
      return readResult(seat, result);
    } catch (error) {
      const refusal = APICallError.isInstance(error) ? readRefusal(error) : null;
      if (!refusal) return { text: "", failure: explainError(error) };
      if (provider === "openai" && !form.useResponses && needsResponsesApi(refusal)) form.useResponses = true;
      else if (schema && !form.plain && mayLackSchemas(refusal)) form.plain = true;
      else return { text: "", failure: explainRefusal(seat, refusal, mask) };
    }
  }
}
