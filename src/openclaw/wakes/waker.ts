import type { Board } from "../../board/board.ts";
import { hasWaker } from "../../config/outside-agents.ts";
import { BulletinError } from "../../common/errors.ts";
import { MINUTE_MS } from "../../core/policy.ts";
import type { Wake, Waker, WakeReport } from "../../delivery/waker.ts";
import { missingHookSetting } from "../host/host-config.ts";
import type { HostRuntime, SessionRef } from "../host/host.ts";
import { createTeller } from "./tell.ts";
import { formatWakeLabel, formatSessionKey } from "./wake-session.ts";
import { wakeTurn, type WakeWays } from "./wake-turn.ts";

/** As many as the host's `subagent` lane runs at once. */
const CONCURRENCY = 8;
/** A turn may outlast its round by this much, since a late objection is still kept. */
const GRACE_MS = 5 * MINUTE_MS;
/** The longest delay that Node's timers accept. A longer one fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface HostWaker extends Waker {
  isWaking(agentId: string): boolean;
}

/** A wake has a session to itself, so the session's figures are the wake's. */
function readWakeReport(runtime: HostRuntime, session: SessionRef): WakeReport {
  const entry = runtime.agent.session.getSessionEntry(session);
  if (!entry) return {};
  const { modelProvider, model, inputTokens = 0, outputTokens = 0, cacheRead = 0, cacheWrite = 0 } = entry;
  return {
    model: model && modelProvider ? `${modelProvider}/${model}` : model,
    tokens: inputTokens + outputTokens + cacheRead + cacheWrite || undefined,
  };
}

async function wakeAgent(ways: WakeWays, wake: Wake, stopping: AbortSignal): Promise<WakeReport> {
  const { runtime } = ways;
  const { agentId, key, prompt } = wake;
  const mode = missingHookSetting(runtime.config.current()) ? "full" : wake.mode;
  const label = formatWakeLabel({ ...wake, mode }, key);
  const sessionKey = formatSessionKey(agentId, label);
  const overdue = AbortSignal.timeout(Math.min(Math.ceil(wake.timeLeftMs) + GRACE_MS, MAX_TIMER_MS));
  const params = { agentId, task: prompt, label, idempotencyKey: key, wait: true };

  const reply = await wakeTurn(ways, params, AbortSignal.any([stopping, overdue]));
  if (reply.ok && reply.payload.status === "ok") return readWakeReport(runtime, { agentId, sessionKey });
  if (stopping.aborted) throw new BulletinError("wake_failed", "The gateway stopped during its turn.");
  if (overdue.aborted) {
    // Deleting its session is the host's way to cancel a run.
    await runtime.subagent?.deleteSession({ sessionKey });
    throw new BulletinError(
      "wake_failed",
      "Its turn was still running long after the deadline, and was cancelled.",
    );
  }
  throw new BulletinError(
    "wake_failed",
    reply.ok ? `Its turn failed: ${reply.payload.error}` : reply.error.message,
  );
}

export function createHostWaker(ways: WakeWays, board: Board, busy: () => string[]): HostWaker {
  const inHand = new Set<Wake>();
  return {
    name: "OpenClaw",
    concurrency: CONCURRENCY,
    // A command or a webhook in the settings says how that agent wants to be woken.
    agents: () => board.hostAgents().filter((id) => !hasWaker(board.settings().agents.get(id))),
    busy,
    isWaking: (agentId) => [...inHand].some((wake) => wake.agentId === agentId),
    async wake(wake, signal) {
      inHand.add(wake);
      return wakeAgent(ways, wake, signal).finally(() => inHand.delete(wake));
    },
    tell: createTeller(ways.runtime),
  };
}
