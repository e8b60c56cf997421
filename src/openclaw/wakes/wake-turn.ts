import { messageOf } from "../../common/errors.ts";
import { missingHookSetting } from "../host/host-config.ts";
import type { HostConfig, HostRuntime } from "../host/host.ts";
import type { Loopback } from "../host/loopback.ts";
import { WAKE_PATH, wakeHere, type WakeParams, type WakeReply } from "./wake-route.ts";
import { formatSessionKey, parseWakeSession } from "./sessions.ts";

export interface WakeWays {
  runtime: HostRuntime;
  loopback(config: HostConfig): Promise<Loopback>;
}

const notStarted = (message: string): WakeReply => ({ ok: false, error: { code: "WAKE_FAILED", message } });
const httpFailure = ({ status, body }: { status: number; body: string }): string =>
  `HTTP ${status} ${body.slice(0, 300)}`;

async function throughRoute({ runtime, loopback }: WakeWays, params: WakeParams, signal: AbortSignal) {
  const send = await loopback(runtime.config.current());
  const response = await send({ path: WAKE_PATH, body: params, signal });
  const ours = response.status === 200 || response.status === 400;
  return ours ? (JSON.parse(response.body) as WakeReply) : notStarted(httpFailure(response));
}

async function throughCompletions(
  { runtime, loopback }: WakeWays,
  { agentId, label, task, idempotencyKey }: WakeParams,
  signal: AbortSignal,
): Promise<WakeReply> {
  const config = runtime.config.current();
  const sessionKey = formatSessionKey(agentId, label);
  // This endpoint runs every turn with the owner's rights.
  if (parseWakeSession(sessionKey)?.mode !== "focused" || missingHookSetting(config)) {
    return notStarted(
      "it lends the owner's rights, so it is used only for focused wakes, with the hook permission",
    );
  }
  if (!config.gateway?.http?.endpoints?.chatCompletions?.enabled) {
    return notStarted("it is off; set gateway.http.endpoints.chatCompletions.enabled to true");
  }
  const send = await loopback(config);
  const response = await send({
    path: "/v1/chat/completions",
    body: { model: `openclaw/${agentId}`, messages: [{ role: "user", content: task }] },
    headers: { "x-openclaw-session-key": sessionKey },
    signal,
  });
  const run = { runId: idempotencyKey, sessionKey };
  return {
    ok: true,
    payload:
      response.status === 200
        ? { status: "ok", ...run }
        : { status: "error", ...run, error: httpFailure(response) },
  };
}

/** Tries each way in turn until one starts the agent's turn. A turn that then fails is not repeated here. */
export async function wakeTurn(ways: WakeWays, params: WakeParams, signal: AbortSignal): Promise<WakeReply> {
  const attempts = {
    "subagent.run()": () => wakeHere(ways.runtime, params, signal),
    [WAKE_PATH]: () => throughRoute(ways, params, signal),
    "/v1/chat/completions": () => throughCompletions(ways, params, signal),
  };
  const failures: string[] = [];
  for (const [way, attempt] of Object.entries(attempts)) {
    if (signal.aborted) break;
    const reply = await attempt().catch((error: unknown) => notStarted(messageOf(error)));
    if (reply.ok) return reply;
    failures.push(`${way}: ${reply.error.message}`);
  }
  return notStarted(`Could not wake ${params.agentId}. ${failures.join(" | ")}`);
}
