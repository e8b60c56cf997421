import { existsSync } from "node:fs";
import { join } from "node:path";
import { type HostConfig, valueAt } from "../config/host-config.ts";
import type { Settings } from "../config/settings.ts";
import { error, type Finding, ok, orOk, some, warning } from "./finding.ts";
import { checkRuntimes } from "./runtime.ts";
import { hiddenFrom, type Hiding, namesAt, PLUGIN_ID } from "./tool-policy.ts";

const ENTRY = `plugins.entries.${PLUGIN_ID}`;
const HOOK_PERMISSION = `${ENTRY}.hooks.allowConversationAccess`;

function whyDisabled(values: unknown): [cause: string, fix: string] | null {
  const allow = namesAt(values, "plugins.allow") ?? [];
  if (valueAt(values, "plugins.enabled") === false) {
    return ["plugins.enabled is false", "Run: openclaw config set plugins.enabled true"];
  }
  if (namesAt(values, "plugins.deny")?.includes(PLUGIN_ID)) {
    return ["plugins.deny lists it", `Take "${PLUGIN_ID}" out of plugins.deny.`];
  }
  if (allow.length > 0 && !allow.includes(PLUGIN_ID)) {
    return ["plugins.allow leaves it out", `Add "${PLUGIN_ID}" to plugins.allow.`];
  }
  if (valueAt(values, `${ENTRY}.enabled`) !== false) return null;
  return [`${ENTRY}.enabled is false`, `Run: openclaw plugins enable ${PLUGIN_ID}`];
}

function checkEnabled({ path, values }: HostConfig, stateDir: string, loaded: boolean): Finding {
  const disabled = whyDisabled(values);
  if (disabled) {
    return error(
      "plugin",
      "plugin_disabled",
      `The plugin is not enabled: in ${path}, ${disabled[0]}.`,
      disabled[1],
    );
  }
  if (loaded) return ok("plugin", "The plugin is loaded in a running gateway.");
  if (valueAt(values, ENTRY) !== undefined || existsSync(join(stateDir, "extensions", PLUGIN_ID))) {
    return ok("plugin", `The plugin is enabled in ${path}.`);
  }
  return error(
    "plugin",
    "plugin_not_installed",
    `The plugin is not installed: ${path} has no entry for it.`,
    `Run: openclaw plugins install ${PLUGIN_ID}-VERSION.tgz --force --accept-capabilities`,
  );
}

function checkHooks({ values }: HostConfig): Finding {
  const blocked = `${ENTRY}.hooks.allowPromptInjection`;
  if (valueAt(values, blocked) === false) {
    return warning(
      "hooks",
      "hook_permission_missing",
      `${blocked} is false, so wakes cannot be narrowed and agents are not shown what they owe.`,
      `Run: openclaw config unset ${blocked}`,
    );
  }
  if (valueAt(values, HOOK_PERMISSION) === true) return ok("hooks", "The hook permission is granted.");
  return warning(
    "hooks",
    "hook_permission_missing",
    "The hook permission is missing, so every wake is a full one: several times the cost, with exec and write.",
    `Run: openclaw config set ${HOOK_PERMISSION} true`,
  );
}

function checkTools({ values, agents }: HostConfig): Finding[] {
  const byKey = new Map<string, Hiding & { agents: string[] }>();
  for (const agent of agents) {
    for (const hiding of hiddenFrom(values, agent)) {
      const shared = byKey.get(hiding.key) ?? { ...hiding, agents: [] };
      shared.agents.push(agent.id);
      byKey.set(hiding.key, shared);
    }
  }
  const findings = [...byKey.values()].map(({ key, by, tools, when, agents: ids }) => {
    // An operator may mean to keep an agent from posting. An agent that cannot answer wastes every wake.
    const cannotAnswer = tools.includes("bulletin_respond") || tools.includes("bulletin_critique");
    return (cannotAnswer && !when ? error : warning)(
      "tools",
      "tools_hidden",
      `${key} hides ${tools.join(", ")} from ${some(ids)}${when ? ` ${when}` : ""}.`,
      by === "allow" ? `Add "${PLUGIN_ID}" to ${key}.` : `Take what matches them out of ${key}.`,
    );
  });
  return orOk(findings, "tools", "No tool policy in OpenClaw's settings hides the bulletin tools.");
}

/** What OpenClaw's settings say of the plugin. `loaded` is whether a gateway's worker is alive. */
export const checkHost = (
  host: HostConfig,
  stateDir: string,
  loaded: boolean,
  settings?: Settings,
): Finding[] => [
  checkEnabled(host, stateDir, loaded),
  ...checkTools(host),
  ...checkRuntimes(host, settings),
  checkHooks(host),
];
