import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf } from "../../common/errors.ts";
import { parseJson } from "../../common/parse-json.ts";
import { readUpTo } from "../../common/read-up-to.ts";
import type { GatewayCall, HostRuntime, HttpRoute } from "../host/host.ts";
import { runEnded, startWake } from "./runs.ts";
import { formatSessionKey, parseWakeSession } from "./sessions.ts";

export const WAKE_PATH = "/bulletin/wake";
const MAX_BODY_BYTES = 1024 * 1024;

export interface WakeParams {
  agentId: string;
  task: string;
  label: string;
  idempotencyKey: string;
  /** Reply when the turn has ended, not when it is accepted. */
  wait: boolean;
}

export type WakeReply =
  | {
      ok: true;
      payload: { status: "accepted" | "ok" | "error"; runId: string; sessionKey: string; error?: string };
    }
  | { ok: false; error: { code: "INVALID_PARAMS" | "WAKE_FAILED"; message: string } };

const isText = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

/** Gives the parameters, or what is wrong with them. */
function parseParams(input: unknown): WakeParams | string {
  const { agentId, task, label, idempotencyKey, wait }: Record<string, unknown> = Object(input);
  if (!isText(agentId) || !/^[\w-]+$/.test(agentId.trim()))
    return "agentId must be an agent's id, such as main.";
  if (!isText(task)) return "task must be the text to give the agent.";
  const [name, key] = [label || `wake-${randomUUID()}`, idempotencyKey || randomUUID()];
  if (!isText(name)) return "label must be text. Leave it out to get a new session.";
  if (!isText(key)) return "idempotencyKey must be text. Leave it out to get a new run.";
  return { agentId: agentId.trim(), task, label: name, idempotencyKey: key, wait: wait === true };
}

const refusal = (code: "INVALID_PARAMS" | "WAKE_FAILED", message: string): WakeReply => ({
  ok: false,
  error: { code, message },
});

/** Starts the turn with the rights of whatever calls this. `ok: false` means that none started. */
export async function wakeHere(
  runtime: HostRuntime,
  params: WakeParams,
  signal: AbortSignal,
): Promise<WakeReply> {
  const requested = formatSessionKey(params.agentId, params.label);
  let run;
  try {
    run = await startWake(runtime, {
      sessionKey: requested,
      message: params.task,
      idempotencyKey: params.idempotencyKey,
      disableTools: parseWakeSession(requested)?.mode === "toolless",
    });
  } catch (error) {
    return refusal("WAKE_FAILED", messageOf(error));
  }
  const started = { runId: run.runId, sessionKey: run.sessionKey ?? requested };
  if (!params.wait) return { ok: true, payload: { status: "accepted", ...started } };
  try {
    await runEnded(runtime, run.runId, signal);
    return { ok: true, payload: { status: "ok", ...started } };
  } catch (error) {
    return { ok: true, payload: { status: "error", ...started, error: messageOf(error) } };
  }
}

async function readBody(request: IncomingMessage): Promise<string | null> {
  const bytes = await readUpTo(request.iterator({ destroyOnReturn: false }), MAX_BODY_BYTES);
  return bytes && new TextDecoder().decode(bytes);
}

function send(response: ServerResponse, status: number, body: object, headers = {}): true {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  return true;
}

/** The host gives this route `operator.write` alone, so a turn started in it is not the owner's. */
export const wakeRoute = (runtime: () => HostRuntime): HttpRoute => ({
  path: WAKE_PATH,
  auth: "gateway",
  match: "exact",
  async handler(request, response) {
    if (request.method !== "POST") {
      return send(response, 405, { ok: false, error: "Method not allowed. Use POST." }, { allow: "POST" });
    }
    const body = await readBody(request);
    if (body === null) {
      request.resume();
      return send(response, 413, {
        ok: false,
        error: "The body is over the limit of 1 MB. Send a shorter task.",
      });
    }
    const input = parseJson(body);
    if (input === undefined)
      return send(response, 400, { ok: false, error: "Invalid JSON. Send {agentId, task, label}." });
    const params = parseParams(input);
    const hungUp = new AbortController();
    response.once("close", () => hungUp.abort());
    const reply =
      typeof params === "string"
        ? refusal("INVALID_PARAMS", params)
        : await wakeHere(runtime(), params, hungUp.signal);
    return send(response, reply.ok ? 200 : 400, reply);
  },
});

/** The caller may be the owner, so `wake` must start the turn from outside this request. */
export const wakeMethod =
  (wake: (params: WakeParams) => Promise<WakeReply>) =>
  async ({ params: input, respond }: GatewayCall): Promise<void> => {
    const params = parseParams(input);
    const reply =
      typeof params === "string"
        ? refusal("INVALID_PARAMS", params)
        : await wake(params).catch((error: unknown) => refusal("WAKE_FAILED", messageOf(error)));
    if (reply.ok) respond(true, reply.payload);
    else respond(false, undefined, reply.error);
  };
