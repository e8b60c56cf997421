import { type HostConfig, PLUGIN_ID } from "./host.ts";

/** With no roster the host runs one agent, `main`. */
export function agentsOf({ agents }: HostConfig): string[] {
  const ids = agents?.entries ? Object.keys(agents.entries) : agents?.list?.map(({ id }) => id);
  return (ids ?? ["main"]).map((id) => id.trim().toLowerCase());
}

export const mainSessionOf = (config: HostConfig, agentId: string): string =>
  `agent:${agentId}:${config.session?.mainKey?.trim().toLowerCase() || "main"}`;

/** The host setting that the prompt hook still needs, or null when the hook may run. */
export function missingHookSetting(config: HostConfig): string | null {
  const hooks = config.plugins?.entries?.[PLUGIN_ID]?.hooks;
  const path = `plugins.entries.${PLUGIN_ID}.hooks`;
  if (hooks?.allowConversationAccess !== true) return `${path}.allowConversationAccess`;
  return hooks.allowPromptInjection === false ? `${path}.allowPromptInjection` : null;
}
