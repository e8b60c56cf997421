import { isAbsolute, resolve } from "node:path";
import { asRecord, asText } from "../guards/evidence/talk/hearing.ts";
import type { ToolCall } from "../guards/match.ts";
import type { HostConfig, HostRuntime, SessionEntry, ToolCallContext, ToolCallEvent } from "./host/host.ts";

export type Place = Pick<ToolCall, "cwd" | "likelyCwd" | "elsewhere">;

const ELSEWHERE: Record<string, string> = { sandbox: "a sandbox", node: "a remote node" };

/** The `exec` host that was asked for: by the tool's name, the call, the session, the agent or the gateway. */
function findExecHost(
  config: HostConfig,
  agentId: string,
  entry: SessionEntry | undefined,
  event: ToolCallEvent,
) {
  const [isShell, prefix] = /^(?:(gateway|sandbox|node)_)?(?:exec|process)$/.exec(event.toolName) ?? [];
  if (!isShell) return undefined;
  const agent = config.agents?.entries?.[agentId] ?? config.agents?.list?.find(({ id }) => id === agentId);
  const configured =
    entry?.execHost ?? asRecord(asRecord(asRecord(agent).tools).exec).host ?? config.tools?.exec?.host;
  return [prefix, event.params.host, configured].map(asText).find((host) => host && host !== "auto");
}

/**
 * Codex's relay passes on only the command, whatever folder the model chose. Nothing tells a hook which runtime made
 * a call, and a session records its runtime only once a turn has ended.
 */
function mayBeCodex(
  config: HostConfig,
  entry: SessionEntry | undefined,
  { toolName, params }: ToolCallEvent,
) {
  if (toolName !== "exec" || Object.keys(params).some((name) => name !== "command")) return false;
  if (entry?.agentHarnessId) return entry.agentHarnessId !== "openclaw";
  const plugin = config.plugins?.entries?.codex;
  return plugin !== undefined && plugin.enabled !== false;
}

/** Where a call would run. A folder that is only likely is not given as its own. */
export function findPlace(
  runtime: HostRuntime,
  event: ToolCallEvent,
  { agentId, sessionKey }: ToolCallContext,
): Place {
  if (!agentId) return { cwd: null };
  const config = runtime.config.current();
  const session = sessionKey ? { agentId, sessionKey } : undefined;
  const entry = session && runtime.agent.session.getSessionEntry(session);
  const base =
    entry?.spawnedCwd ??
    entry?.spawnedWorkspaceDir ??
    runtime.agent.resolveAgentWorkspaceDir(config, agentId);
  const workdir = asText(event.params.workdir);
  const folder = resolve(base, workdir);

  const isSandboxed = session && runtime.sandbox?.resolveWorkspaceAuthority({ config, ...session }).sandboxed;
  const host = findExecHost(config, agentId, entry, event) ?? (isSandboxed ? "sandbox" : "gateway");
  const elsewhere = ELSEWHERE[host];
  if (host === "node") return { cwd: null, elsewhere };
  // A sandbox often mounts the workspace, so its scripts can still get the call held.
  if (elsewhere) return { cwd: null, likelyCwd: isAbsolute(workdir) ? base : folder, elsewhere };
  return mayBeCodex(config, entry, event) ? { cwd: null, likelyCwd: folder } : { cwd: folder };
}
