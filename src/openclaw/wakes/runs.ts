import { setTimeout as delay } from "node:timers/promises";
import { BulletinError } from "../../common/errors.ts";
import type { AgentEvent, HostRuntime, RunRequest, RunState, Subagent } from "../host/host.ts";
import { parseWakeSession } from "./sessions.ts";

export const hasEnded = ({ stream, data }: AgentEvent): boolean =>
  stream === "lifecycle" && (data.phase === "end" || data.phase === "error");

export const hasStarted = ({ stream, data }: AgentEvent): boolean =>
  stream === "lifecycle" && data.phase === "start";

export interface Activity {
  /** The agents in the middle of a turn. */
  busy(): string[];
  stop(): void;
}

export function watchActivity(runtime: HostRuntime, onTurnEnd: (event: AgentEvent) => void): Activity {
  const agentOfRun = new Map<string, string>();
  const stop = runtime.events.onAgentEvent((event) => {
    const { runId, agentId, sessionKey } = event;
    // A wake runs in its own session and interrupts nothing, so it does not make its agent busy.
    if (hasStarted(event) && agentId && !parseWakeSession(sessionKey)) agentOfRun.set(runId, agentId);
    if (!hasEnded(event)) return;
    agentOfRun.delete(runId);
    onTurnEnd(event);
  });
  return { busy: () => [...new Set(agentOfRun.values())], stop };
}

/** The host's wait cannot be cancelled, so wait in short slices and check the signal between them. */
const WAIT_SLICE_MS = 1000;

export function requireSubagent({ subagent }: HostRuntime): Subagent {
  if (typeof subagent?.run === "function") return subagent;
  throw new BulletinError("wake_failed", "This OpenClaw gives plugins no subagent.run().");
}

/** Uses the host's `subagent` lane, which runs eight turns at once. A custom lane would run only one. */
export const startWake = async (runtime: HostRuntime, request: RunRequest) =>
  requireSubagent(runtime).run({ ...request, lane: "subagent" });

// `timeout` is the end of our wait, unless the run's own time limit ended the run.
const stillRunning = ({ status, endedAt, pendingError }: RunState): boolean =>
  status === "pending" || (status === "timeout" && (endedAt === undefined || pendingError === true));

/** Resolves when the run has ended well, which does not mean that the agent answered. */
export async function runEnded(runtime: HostRuntime, runId: string, signal: AbortSignal): Promise<void> {
  for (;;) {
    const state = await requireSubagent(runtime).waitForRun({ runId, timeoutMs: WAIT_SLICE_MS });
    if (state.status === "ok") return;
    if (!stillRunning(state)) {
      throw new BulletinError("wake_failed", state.error ?? `the host reported "${state.status}".`);
    }
    // A queued run can be reported at once, without the wait.
    await delay(50, undefined, { signal });
  }
}
