import type { APICallError } from "@ai-sdk/provider";
import { parseJson } from "../../common/parse-json.ts";
import { type ModelSeat, PROVIDERS } from "../../config/agent-kinds/model.ts";
import type { Failure } from "../consultation.ts";
import { citeOutput, entriesAt, numberAt, textAt } from "../replies/output.ts";

/** A request that a provider turned down. */
export interface Refusal {
  status: number;
  /** The provider's error, as it was sent. */
  body: string;
  message: string;
  headers: Record<string, string>;
}

export function readRefusal({
  statusCode,
  responseBody = "",
  responseHeaders = {},
}: APICallError): Refusal | null {
  if (statusCode === undefined) return null;
  const json = parseJson(responseBody);
  // OpenRouter has already sent a 200 when the provider behind it fails.
  const status = statusCode < 300 ? numberAt(json, "error", "code") : statusCode;
  const said = textAt(json, "error", "message") ?? textAt(json, "error") ?? responseBody;
  // OpenRouter's own message says only that the provider failed.
  const message = [said, textAt(json, "error", "metadata", "raw")].filter(Boolean).join(": ");
  return status === undefined ? null : { status, body: responseBody, message, headers: responseHeaders };
}

// Providers share no error codes, and Google and OpenRouter give a plain 400 for these.
const isBadKey = ({ status, body }: Refusal): boolean =>
  status === 401 || (status === 400 && /API_KEY_INVALID|api key (?:not valid|expired)/i.test(body));

const isUnknownModel = ({ status, body }: Refusal): boolean =>
  status === 404 ||
  (status === 400 && /not a valid model|model_not_found|(?:invalid|unknown) model/i.test(body));

const isOutOfCredit = ({ status, body }: Refusal): boolean =>
  status === 402 || /insufficient_quota|credit balance is too low/i.test(body);

export const isTooLong = ({ status, body }: Refusal): boolean =>
  status === 413 ||
  (status === 400 && /context.(?:length|window|size|limit)|too long|token count.*exceeds/i.test(body)) ||
  // OpenAI's answer to one request that is larger than a whole minute's allowance. No wait would help.
  (status === 429 && /request too large/i.test(body));

/** Google advises a wait of seconds even then. A server that sends `Retry-After` counts a sliding day, and means it. */
const isOutOfDailyQuota = ({ status, body, headers }: Refusal): boolean =>
  status === 429 && /per.?day/i.test(body) && !headers["retry-after"] && !headers["retry-after-ms"];

export const needsResponsesApi = ({ status, message }: Refusal): boolean =>
  (status === 400 || status === 404) && /v1\/responses|not a chat model/.test(message);

/** Servers word this in many ways, so any complaint about the request with no other known cause counts. */
export function mayLackSchemas(refusal: Refusal): boolean {
  if ([isBadKey, isOutOfCredit, isTooLong].some((test) => test(refusal))) return false;
  if (refusal.status !== 429 && /response.?format|json.?schema|structured/i.test(refusal.message))
    return true;
  return [400, 422, 501].includes(refusal.status) && !isUnknownModel(refusal);
}

function readWaitMs({ headers, body }: Refusal): number | undefined {
  const after = headers["retry-after"] ?? "";
  const delays = entriesAt(parseJson(body), "error", "details").map(([, each]) => textAt(each, "retryDelay"));
  return [
    Number(headers["retry-after-ms"] || Number.NaN),
    /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
    Number.parseFloat(delays.find(Boolean) ?? "") * 1000,
    // OpenRouter's, which is a time in milliseconds.
    Number(headers["x-ratelimit-reset"]) - Date.now(),
  ].find((ms) => Number.isFinite(ms) && ms >= 0);
}

export function explainRefusal(seat: ModelSeat, refusal: Refusal, mask: (text: string) => string): Failure {
  const { provider, model } = seat;
  const { status } = refusal;
  const said = `${status}${citeOutput(": ", mask(refusal.message.trim()))}`;
  const lasting = (cause: string, fix: string): Failure => ({
    reason: `${cause} (${said}). ${fix}`,
    retry: "never",
  });
  if (isBadKey(refusal)) {
    // The provider's words are left out, since they often quote both ends of the key.
    const fix = `Check the seat's "apiKey", or ${PROVIDERS[provider].keyVariables[0]} if it has none`;
    return { reason: `${provider} refused the API key for ${model} (${status}). ${fix}`, retry: "never" };
  }
  if (isOutOfCredit(refusal)) return lasting(`The ${provider} account has no credit left`, "Add some");
  if (isTooLong(refusal))
    return lasting(`The bulletin is too long for ${provider}/${model}`, "Shorten it, or ask another model");
  if (isUnknownModel(refusal)) {
    const fix =
      provider === "ollama"
        ? `Run: ollama pull ${model}`
        : "Check its name, and any address that you set, which usually ends in /v1";
    return lasting(`${provider} does not know the model ${model}`, fix);
  }
  if (isOutOfDailyQuota(refusal))
    return lasting(`The daily quota for ${provider}/${model} is used up`, "Raise it, or wait until tomorrow");
  if (status === 429)
    return {
      reason: `${provider} asked us to wait (${said})`,
      retry: "when_allowed",
      waitMs: readWaitMs(refusal),
    };
  if (status >= 500 || status === 408 || status === 409)
    return { reason: `${provider} failed to run ${model} (${said})`, retry: "soon" };
  if (status < 400) return lasting(`${provider} redirected the request`, 'Give the new address as "baseUrl"');
  return lasting(`${provider} refused the request for ${model}`, "Check the seat, and what its key may use");
}
