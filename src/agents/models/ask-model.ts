import { APICallError, type LanguageModelV3, type LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import { fetchOutside, findCause } from "../../common/proxy.ts";
import { readUpTo } from "../../common/read-up-to.ts";
import { findBaseUrl, findKey, type ModelSeat, type Provider } from "../../config/agent-kinds/model.ts";
import { nameSeat } from "../../config/seats.ts";
import type { Env } from "../../config/settings.ts";
import type { Consultation, Failure, Reply } from "../consultation.ts";
import { citeOutput, numberAt, textAt } from "../replies/output.ts";
import { askOllama } from "./ollama.ts";
import { explainRefusal, isTooLong, mayLackSchemas, needsResponsesApi, readRefusal } from "./refusals.ts";

const MAX_REPLY_BYTES = 8 * 1024 * 1024;

/** These providers' own clients take an address without its version. OpenAI's take it whole. */
const VERSIONS: Partial<Record<Provider, string>> = { anthropic: "/v1", google: "/v1beta" };

function addVersion(provider: Provider, address: string): string {
  const base = address.replace(/\/+$/, "");
  return /\/v\d\w*$/.test(base) ? base : base + (VERSIONS[provider] ?? "");
}

const fetchWithin =
  (limitMs: number): typeof fetch =>
  async (url, init = {}) => {
    const response = await fetchOutside(String(url), init, limitMs);
    const body = response.body && (await readUpTo(response.body, MAX_REPLY_BYTES));
    if (response.body && body === null) throw new Error("its reply is over the limit of 8 MB");
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };

export interface Connection {
  provider: Provider;
  model: string;
  baseUrl: string;
  apiKey: string | null;
  /** Some of OpenAI's models answer only on its Responses API. */
  useResponses: boolean;
}

/** Loads only this provider's library. */
async function connect(connection: Connection, send: typeof fetch): Promise<LanguageModelV3> {
  const { provider, model, baseUrl, apiKey, useResponses } = connection;
  const options = { baseURL: addVersion(provider, baseUrl), apiKey: apiKey ?? "", fetch: send };
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(options)(model);
  if (provider === "google") return (await import("@ai-sdk/google")).createGoogleGenerativeAI(options)(model);
  if (provider === "openai") {
    const openai = (await import("@ai-sdk/openai")).createOpenAI(options);
    return useResponses ? openai.responses(model) : openai.chat(model);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ ...options, name: provider, supportsStructuredOutputs: true })(model);
}

/**
 * Anthropic requires a limit, and it covers thinking too. This is more than a model writes in the time that it has,
 * and the library lowers it for a model that allows less.
 */
const ANTHROPIC_MAX_TOKENS = 64_000;

/** OpenRouter would otherwise drop the middle of a prompt that does not fit. */
const OPENROUTER_OPTIONS = { openrouter: { plugins: [{ id: "context-compression", enabled: false }] } };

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
      `gave no usable reply from ${new URL(baseUrl).host}${citeOutput(": ", mask(findCause(error)))}`,
    );
  }

  const apiKey = findKey(seat, env);
  const send = fetchWithin(limitMs);
  const abortSignal = AbortSignal.any([signal, timeout]);
  let roomy = false;

  async function generate(): Promise<LanguageModelV3GenerateResult> {
    const { useResponses } = form;
    const asked = form.plain ? null : schema;
    if (provider === "ollama")
      return askOllama(
        { baseUrl, apiKey, model, role, prompt, schema: asked, roomy, signal: abortSignal },
        send,
      );
    const client = await connect({ provider, model, baseUrl, apiKey, useResponses }, send);
    return client.doGenerate({
      prompt: [
        { role: "system", content: role },
        { role: "user", content: [{ type: "text", text: prompt }] },
      ],
      ...(asked && { responseFormat: { type: "json", name: "answer", schema: asked } }),
      ...(provider === "anthropic" && { maxOutputTokens: ANTHROPIC_MAX_TOKENS }),
      ...(provider === "openrouter" && { providerOptions: OPENROUTER_OPTIONS }),
      // That API keeps what it is sent, unless it is told not to.
      ...(useResponses && { providerOptions: { openai: { store: false } } }),
      abortSignal,
    });
  }

  for (;;) {
    try {
      const result = await generate();
      lessons.set(lesson, form);
      return readResult(seat, result);
    } catch (error) {
      const refusal = APICallError.isInstance(error) ? readRefusal(error) : null;
      if (!refusal) return { text: "", failure: explainError(error) };
      if (provider === "openai" && !form.useResponses && needsResponsesApi(refusal)) form.useResponses = true;
      else if (provider === "ollama" && !roomy && isTooLong(refusal)) roomy = true;
      else if (schema && !form.plain && mayLackSchemas(refusal)) form.plain = true;
      else return { text: "", failure: explainRefusal(seat, refusal, mask) };
    }
  }
}
