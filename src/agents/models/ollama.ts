import { APICallError, type LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import { parseJson } from "../../common/parse-json.ts";
import type { AnswerSchema } from "../consultation.ts";
import { numberAt, textAt } from "../replies/output.ts";

/** For the reply and the thinking before it. */
const REPLY_TOKENS = 8192;
/** Ollama loads the model again whenever the size changes, so sizes are coarse. */
const STEP_TOKENS = 8192;

export interface OllamaRequest {
  baseUrl: string;
  apiKey: string | null;
  model: string;
  role: string;
  prompt: string;
  schema: AnswerSchema | null;
  /** Whether to make room for a token in every byte, which no text exceeds. It costs the server memory. */
  roomy: boolean;
  signal: AbortSignal;
}

function sizeContext({ role, prompt, roomy }: OllamaRequest): number {
  const tokens = Buffer.byteLength(role + prompt) / (roomy ? 1 : 3) + REPLY_TOKENS;
  return Math.ceil(tokens / STEP_TOKENS) * STEP_TOKENS;
}

/** Uses Ollama's own API, since its copy of OpenAI's cuts a long prompt without a word. */
export async function askOllama(
  request: OllamaRequest,
  send: typeof fetch,
): Promise<LanguageModelV3GenerateResult> {
  const { baseUrl, apiKey, model, role, prompt, schema, signal } = request;
  const url = `${baseUrl.replace(/(?:\/v1|\/api)?\/?$/, "")}/api/chat`;
  const response = await send(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
    body: JSON.stringify({
      model,
      messages: [
        { role: "system", content: role },
        { role: "user", content: prompt },
      ],
      stream: false,
      ...(schema && { format: schema }),
      // The first cuts the prompt to fit, and the second drops its start as the reply grows.
      truncate: false,
      shift: false,
      options: { num_ctx: sizeContext(request) },
    }),
    signal,
  });
  const responseBody = await response.text();
  const reply = parseJson(responseBody);
  const text = textAt(reply, "message", "content");
  if (!response.ok || text === undefined) {
    throw new APICallError({
      message: textAt(reply, "error") ?? "its reply holds no message",
      url,
      requestBodyValues: {},
      statusCode: response.status,
      responseHeaders: Object.fromEntries(response.headers),
      responseBody,
    });
  }
  // A reply that Ollama gave up on has no reason.
  const raw = textAt(reply, "done_reason") ?? "unfinished";
  const [input, output] = [numberAt(reply, "prompt_eval_count"), numberAt(reply, "eval_count")];
  return {
    content: [{ type: "text", text }],
    finishReason: { unified: raw === "stop" || raw === "length" ? raw : "other", raw },
    usage: {
      inputTokens: { total: input, noCache: undefined, cacheRead: undefined, cacheWrite: undefined },
      outputTokens: { total: output, text: undefined, reasoning: undefined },
    },
    warnings: [],
  };
}
