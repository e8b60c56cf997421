import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Provider } from "../../config/seats.ts";
import { readUpTo } from "../../common/read-up-to.ts";

const MAX_REPLY_BYTES = 8 * 1024 * 1024;

/** These providers' own clients take an address without its version. OpenAI's take it whole. */
const VERSIONS: Partial<Record<Provider, string>> = { anthropic: "/v1", google: "/v1beta", ollama: "/v1" };

function addVersion(provider: Provider, address: string): string {
  const base = address.replace(/\/+$/, "");
  return /\/v\d\w*$/.test(base) ? base : base + (VERSIONS[provider] ?? "");
}

/** A redirect would take the key to another host. */
async function fetchGuarded(...[url, init]: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: "manual" });
  if (!response.body) return response;
  const body = await readUpTo(response.body, MAX_REPLY_BYTES);
  if (body === null) throw new Error("its reply is over the limit of 8 MB");
  return new Response(body, response);
}

export interface Connection {
  provider: Provider;
  model: string;
  baseUrl: string;
  apiKey: string | null;
  /** Some of OpenAI's models answer only on its Responses API. */
  useResponses: boolean;
}

/** Loads only this provider's library. */
export async function connect(connection: Connection): Promise<LanguageModelV3> {
  const { provider, model, baseUrl, apiKey, useResponses } = connection;
  const options = { baseURL: addVersion(provider, baseUrl), apiKey: apiKey ?? "", fetch: fetchGuarded };
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(options)(model);
  if (provider === "google") return (await import("@ai-sdk/google")).createGoogleGenerativeAI(options)(model);
  if (provider === "openai") {
    const openai = (await import("@ai-sdk/openai")).createOpenAI(options);
    return useResponses ? openai.responses(model) : openai.chat(model);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ ...options, name: provider, supportsStructuredOutputs: true })(model);
}
