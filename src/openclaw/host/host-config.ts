import { type HostConfig, PLUGIN_ID, type SessionRef } from "./host.ts";

/** With no roster the host runs one agent, `main`. */
export function agentsOf({ agents }: HostConfig): string[] {
  const ids = agents?.entries ? Object.keys(agents.entries) : agents?.list?.map(({ id }) => id);
  return (ids ?? ["main"]).map((id) => id.trim().toLowerCase());
}

/** The host ignores `session.mainKey`, and turns this key into `global` under that scope. */
export const mainSessionOf = (agentId: string): string => `agent:${agentId}:main`;

/** The session as the host's store and events name it. A run needs the other key, which names the agent. */
export const resolveStoredSession = (config: HostConfig, session: SessionRef): SessionRef =>
  config.session?.scope === "global" && session.sessionKey === mainSessionOf(session.agentId)
    ? { ...session, sessionKey: "global" }
    : session;

/** The host setting that the prompt hook still needs, or null when the hook may run. */
export function missingHookSetting(config: HostConfig): string | null {
  const hooks = config.plugins?.entries?.[PLUGIN_ID]?.hooks;
  const path = `plugins.entries.${PLUGIN_ID}.hooks`;
  if (hooks?.allowConversationAccess !== true) return `${path}.allowConversationAccess`;
  return hooks.allowPromptInjection === false ? `${path}.allowPromptInjection` : null;
}
