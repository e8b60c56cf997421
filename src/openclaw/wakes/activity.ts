import type { AgentEvent, HostRuntime } from "../host/host.ts";
import { parseWakeSession } from "./wake-session.ts";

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
