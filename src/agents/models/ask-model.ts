import {
  APICallError,
  type LanguageModelV3,
  type LanguageModelV3CallOptions,
  type LanguageModelV3GenerateResult,
} from "@ai-sdk/provider";
import { fetchOutside, findCause } from "../../common/proxy.ts";
import { readUpTo } from "../../common/read-up-to.ts";
import { findBaseUrl, findKey, type ModelSeat, type Provider } from "../../config/agent-kinds/model.ts";
import { nameSeat } from "../../config/seats.ts";
import type { Env } from "../../config/settings.ts";
import type { Consultation, Failure, Reply } from "../consultation.ts";
import { citeOutput, numberAt, textAt } from "../replies/output.ts";
import { askOllama, type OllamaRequest } from "./ollama.ts";
import { explainRefusal, isTooLong, mayLackSchemas, needsResponsesApi, readRefusal } from "./refusals.ts";

const MAX_REPLY_BYTES = 8 * 1024 * 1024;

const fetchWithin =
  (limitMs: number): typeof fetch =>
  async (url, init = {}) => {
    const response = await fetchOutside(String(url), init, limitMs);
    const body = response.body && (await readUpTo(response.body, MAX_REPLY_BYTES));
    if (response.body && body === null) throw new Error("its reply is over the limit of 8 MB");
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };

interface Question extends OllamaRequest {
  /** Some of OpenAI's models answer only on its Responses API. */
  useResponses: boolean;
}

/** How one provider differs from the others. */
interface Dialect {
  ask(question: Question, send: typeof fetch): Promise<LanguageModelV3GenerateResult>;
  hasResponsesApi?: true;
  /** Whether a request sets the size of the context, so that a prompt that did not fit can be given more. */
  sizesContext?: true;
  reportsCost?: true;
}

type Connect = (
  options: { baseURL: string; apiKey: string; fetch: typeof fetch },
  question: Question,
) => Promise<LanguageModelV3>;

/** Asks through a provider's library. `version` is for one whose own clients take an address without it. */
const through =
  (connect: Connect, version = "", extras: Partial<LanguageModelV3CallOptions> = {}): Dialect["ask"] =>
  async (question, send) => {
    const { baseUrl, apiKey, role, prompt, schema, useResponses, signal } = question;
    const base = baseUrl.replace(/\/+$/, "");
    const baseURL = /\/v\d\w*$/.test(base) ? base : base + version;
    const client = await connect({ baseURL, apiKey: apiKey ?? "", fetch: send }, question);
    return client.doGenerate({
      prompt: [
        { role: "system", content: role },
        { role: "user", content: [{ type: "text", text: prompt }] },
      ],
      ...(schema && { responseFormat: { type: "json", name: "answer", schema } }),
      ...extras,
      // That API keeps what it is sent, unless it is told not to.
      ...(useResponses && { providerOptions: { openai: { store: false } } }),
      abortSignal: signal,
    });
  };

const connectCompatible =
  (name: Provider): Connect =>
  async (options, { model }) => {
    const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
    return createOpenAICompatible({ ...options, name, supportsStructuredOutputs: true })(model);
  };

/** Each loads its library only when it is asked. */
const DIALECTS: Record<Provider, Dialect> = {
  openai: {
    ask: through(async (options, { model, useResponses }) => {
      const openai = (await import("@ai-sdk/openai")).createOpenAI(options);
      return useResponses ? openai.responses(model) : openai.chat(model);
    }),
    hasResponsesApi: true,
  },
  anthropic: {
    ask: through(
      async (options, { model }) => (await import("@ai-sdk/anthropic")).createAnthropic(options)(model),
      "/v1",
      // Anthropic requires a limit, and it covers thinking too. This is more than a model writes in the time that it
      // has, and the library lowers it for a model that allows less.
      { maxOutputTokens: 64_000 },
    ),
  },
  google: {
    ask: through(
      async (options, { model }) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(options)(model),
      "/v1beta",
    ),
  },
  openrouter: {
    ask: through(connectCompatible("openrouter"), "", {
      // OpenRouter would otherwise drop the middle of a prompt that does not fit.
      providerOptions: { openrouter: { plugins: [{ id: "context-compression", enabled: false }] } },
    }),
    reportsCost: true,
  },
  ollama: { ask: askOllama, sizesContext: true },
  "openai-compatible": { ask: through(connectCompatible("openai-compatible")) },
};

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
    cost: DIALECTS[seat.provider].reportsCost ? numberAt(result.response?.body, "usage", "cost") : undefined,
  };
}

/** Asks once. It asks again only in another form, if the server cannot take the first. */
export async function askModel(seat: ModelSeat, env: Env, consultation: Consultation): Promise<Reply> {
  const { role, prompt, schema, limitMs, signal, mask } = consultation;
  const { ask, hasResponsesApi, sizesContext } = DIALECTS[seat.provider];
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

  const send = fetchWithin(limitMs);
  const question = {
    baseUrl,
    apiKey: findKey(seat, env),
    model: seat.model,
    role,
    prompt,
    signal: AbortSignal.any([signal, timeout]),
  };
  let roomy = false;

  for (;;) {
    try {
      const { plain, useResponses } = form;
      const result = await ask({ ...question, schema: plain ? null : schema, useResponses, roomy }, send);
      lessons.set(lesson, form);
      return readResult(seat, result);
    } catch (error) {
      const refusal = APICallError.isInstance(error) ? readRefusal(error) : null;
      if (!refusal) return { text: "", failure: explainError(error) };
      if (hasResponsesApi && !form.useResponses && needsResponsesApi(refusal)) form.useResponses = true;
      else if (sizesContext && !roomy && isTooLong(refusal)) roomy = true;
      else if (schema && !form.plain && mayLackSchemas(refusal)) form.plain = true;
      else return { text: "", failure: explainRefusal(seat, refusal, mask) };
    }
  }
}
