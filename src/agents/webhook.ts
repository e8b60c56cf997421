import { createHash, createHmac } from "node:crypto";
import { fetchOutside, findCause } from "../common/proxy.ts";
import { VERSION } from "../common/version.ts";
import type { Output } from "../config/agent-kinds/kind.ts";
import { DAY_MS } from "../core/policy.ts";
import { MAX_OUTPUT_BYTES } from "./replies/output.ts";

const PREFIX = "whsec_";
const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}(?:==)?|[A-Za-z\d+/]{3}=?)?$/;

/** The standard's libraries decode a secret as base64, prefix or not. Other text is what they call raw. */
function keyOf(secret: string): Buffer {
  const encoded = secret.startsWith(PREFIX) ? secret.slice(PREFIX.length) : secret;
  if (encoded !== "" && BASE64.test(encoded)) return Buffer.from(encoded, "base64");
  if (encoded === secret) return Buffer.from(secret);
  throw new Error(`Its "secret" starts with ${PREFIX}, and the rest is not base64. Copy it again`);
}

/** The three headers of Standard Webhooks. */
export function signedHeaders(
  secret: string,
  id: string,
  nowMs: number,
  body: string,
): Record<string, string> {
  const timestamp = String(Math.floor(nowMs / 1000));
  const signature = createHmac("sha256", keyOf(secret)).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

/** The standard advises 15 to 30 seconds. */
const LIMIT_MS = 30_000;
/** Masking a path such as `/1` would garble a reply and hide nothing. */
const SHORTEST_SECRET = 8;
const GONE = 410;

export interface WebhookEvent {
  key: string;
  /** When the event happened. The signature has the time of each attempt. */
  createdAtMs?: number;
  type: string;
  data: object;
}

function readAdvice({ status, headers }: Response): Output["advice"] {
  if (status === GONE) return { retry: "never" };
  const after = headers.get("retry-after") ?? "";
  const waitMs = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return waitMs > 0 ? { waitMs: Math.min(waitMs, DAY_MS) } : undefined;
}

function describeStatus(status: number): string {
  if (status === GONE)
    return `it replied ${GONE}, so it wants no more requests. Correct "webhook" in the settings`;
  return `it replied ${status}${status >= 300 && status < 400 ? ", and redirects are not followed" : ""}`;
}

/** Gives as much of the reply as came. No failure names the URL, whose path is often a secret. */
export async function postWebhook(
  url: string,
  secret: string,
  { key, createdAtMs, type, data }: WebhookEvent,
  stop: AbortSignal,
  limitMs = LIMIT_MS,
): Promise<Output> {
  const now = new Date();
  const body = JSON.stringify({ type, timestamp: new Date(createdAtMs ?? now).toISOString(), data });
  // An id may hold no dot, and a key can.
  const id = `msg_${createHash("sha256").update(key).digest("hex").slice(0, 32)}`;
  const headers = {
    "content-type": "application/json",
    "user-agent": `bulletin-tools/${VERSION}`,
    ...signedHeaders(secret, id, now.getTime(), body),
  };
  const ending = new AbortController();
  const end = (): void => ending.abort(new Error("the process that called it was ending"));
  const timer = setTimeout(() => ending.abort(new Error(`it gave no reply in ${limitMs / 1000} s`)), limitMs);
  stop.addEventListener("abort", end);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  let reason: string | null = null;
  let advice: Output["advice"];
  try {
    stop.throwIfAborted();
    const response = await fetchOutside(url, {
      method: "POST",
      headers,
      body,
      signal: ending.signal,
    });
    if (!response.ok) {
      reason = describeStatus(response.status);
      advice = readAdvice(response);
    }
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_OUTPUT_BYTES) throw new Error("its reply is over the limit of 1 MB");
    }
  } catch (error) {
    reason ??= findCause(error);
  } finally {
    clearTimeout(timer);
    stop.removeEventListener("abort", end);
  }
  // Error pages often repeat the path that was asked for.
  const { pathname, search } = new URL(url);
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  return {
    text,
    errors: "",
    cut: bytes > MAX_OUTPUT_BYTES,
    failure: reason && `The webhook failed: ${reason}`,
    advice,
    secrets: [pathname.slice(1), search.slice(1)].filter(({ length }) => length >= SHORTEST_SECRET),
  };
}
