import type { Caller } from "../board/board.ts";
import type { OperationName } from "../board/call.ts";
import type { Result } from "../board/operation.ts";
import { operations } from "../board/operations/index.ts";
import { maskArguments, noteMasking } from "../board/secrets.ts";
import { parseJson } from "../common/parse-json.ts";
import { isRecord } from "../config/read-file.ts";
import { BulletinError } from "../common/errors.ts";
import { fetchOutside, findCause } from "../common/proxy.ts";
import { failure } from "./reply.ts";

const CALL_LIMIT_MS = 5 * 60_000;
const WAIT_LIMIT_MS = 11 * 60_000;

export interface Remote {
  url: string;
  token: string | undefined;
}

export type RemoteCall = (name: OperationName, args: unknown, signal?: AbortSignal) => Promise<Result>;

function parseBaseUrl(given: string): URL {
  const url = URL.canParse(given) ? new URL(given) : null;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password) {
    const remedy = 'Give the address that "bulletin serve" prints, such as http://127.0.0.1:7767.';
    throw new BulletinError("invalid_argument", `BULLETIN_URL is not a plain http or https URL. ${remedy}`);
  }
  // People paste the address of the API or of MCP as often as the server's own.
  return new URL(`${url.origin}${url.pathname.replace(/(\/api\/v1|\/mcp)?\/?$/, "")}/api/v1/`);
}

function checkToken(token: string | undefined): string {
  if (token && /^[!-~]+$/.test(token)) return token;
  const fault = token ? "holds characters that no token has" : "is not set";
  throw new BulletinError(
    "unauthorized",
    `BULLETIN_URL is set, and BULLETIN_TOKEN ${fault}. An operator makes one with "bulletin token create".`,
  );
}

function resultIn(text: string): Result | null {
  const value = parseJson(text);
  const fits = isRecord(value) && typeof value.message === "string";
  return fits && (value.status === "ok" || typeof value.code === "string") ? (value as Result) : null;
}

interface Sending {
  method?: string;
  body?: string;
  signal: AbortSignal | undefined;
}

/** Calls a board through its HTTP API. The token says who acts, and `claimed` must not say otherwise. */
export function remoteCall(
  remote: Remote,
  claimed: Caller,
  listSecrets: () => string[] = () => [],
): RemoteCall {
  const base = parseBaseUrl(remote.url);
  const authorization = `Bearer ${checkToken(remote.token)}`;
  const { causeId, actor, postAndReadOnly, isOverheard } = claimed;
  const headers = {
    authorization,
    "content-type": "application/json",
    ...(causeId && { "bulletin-cause": encodeURIComponent(causeId) }),
    ...(isOverheard && { "bulletin-overheard": "1" }),
  };

  async function send(name: string, request: Sending): Promise<Result> {
    let cause: string;
    try {
      const waitMs = name === "wait" ? WAIT_LIMIT_MS : CALL_LIMIT_MS;
      const signals = [AbortSignal.timeout(waitMs), ...(request.signal ? [request.signal] : [])];
      const init = { ...request, headers, signal: AbortSignal.any(signals) };
      const response = await fetchOutside(new URL(name, base), init, waitMs);
      const result = resultIn(await response.text());
      if (result) return result;
      cause = `it replied ${response.status}, with something other than a result`;
    } catch (error) {
      cause = findCause(error);
    }
    const remedy = 'Check BULLETIN_URL, and that "bulletin serve" is running. Repeating an act is safe.';
    return failure("unreachable", `No board answered at ${base.origin}: ${cause}. ${remedy}`);
  }

  /** The server cannot know this machine's secrets. The token keys the masks, since no other reader has it. */
  async function maskHere(name: OperationName, args: unknown): Promise<unknown> {
    const { readOnly, fields } = operations[name];
    if (readOnly || !isRecord(args)) return args;
    return maskArguments(fields, args, { known: listSecrets(), loadKey: async () => authorization });
  }

  let confirmed = actor.kind === "operator";
  return async (name, args, signal) => {
    if (!confirmed) {
      const holder = (await send("whoami", { signal })) as Result<{ kind: string; id: string }>;
      if (holder.status === "error") return holder;
      confirmed = holder.kind === "agent" && (postAndReadOnly || holder.id === actor.id);
      const mismatch = `You act as the agent ${actor.id}, and BULLETIN_TOKEN belongs to the ${holder.kind} ${holder.id}.`;
      if (!confirmed) return failure("forbidden", `${mismatch} Use that agent's own token.`);
    }
    const masked = await maskHere(name, args);
    const result = await send(name, { method: "POST", body: JSON.stringify(masked ?? {}), signal });
    return masked === args || result.status === "error" ? result : noteMasking(result);
  };
}
