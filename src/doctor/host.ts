import { existsSync } from "node:fs";
import { join } from "node:path";
import { type HostAgent, type HostConfig, valueAt } from "../config/host-config.ts";
import { hasWaker } from "../config/outside-agents.ts";
import { isRecord } from "../config/read-file.ts";
import type { Settings } from "../config/settings.ts";
import { error, type Finding, ok, orOk, some, warning } from "./finding.ts";
import { hiddenFrom, type Hiding, namesAt, PLUGIN_ID } from "./tool-policy.ts";

/** Model names hold dots, so they cannot stand in a dotted path. */
const entryIn = (map: unknown, name: string): unknown => (isRecord(map) ? map[name] : undefined);

function findModel(owner: unknown): string | undefined {
  const model = valueAt(owner, "model.primary") ?? valueAt(owner, "model");
  return typeof model === "string" ? model.trim() : undefined;
}

/** Follows the host's order: the model's own policy, the provider's, and then the host's choice. */
function runsOnCodex(values: unknown, { entry }: HostAgent): boolean {
  const defaults = valueAt(values, "agents.defaults");
  const model = findModel(entry) ?? findModel(defaults);
  if (model === undefined) return false;
  const [providerId = "", ...rest] = model.split("/");
  const provider = entryIn(valueAt(values, "models.providers"), providerId);
  const listed = valueAt(provider, "models");
  const forAgent = (name: string) =>
    [entry, defaults].map((owner) => entryIn(valueAt(owner, "models"), name));
  const runtime = [
    ...forAgent(model),
    Array.isArray(listed) && listed.find((one) => valueAt(one, "id") === rest.join("/")),
    ...forAgent(`${providerId}/*`),
    provider,
  ]
    .map((owner) => valueAt(owner, "agentRuntime.id"))
    .find((id) => id !== undefined);
  if (runtime !== undefined && runtime !== "auto" && runtime !== "default") return runtime === "codex";
  const baseUrl = String(valueAt(provider, "baseUrl") ?? "https://api.openai.com");
  return (
    providerId === "openai" &&
    valueAt(provider, "api") !== "openai-completions" &&
    /^https:\/\/(api\.openai|chatgpt)\.com(\/|$)/.test(baseUrl)
  );
}

const getsFocusedWakes = ({ boards, agents }: Settings, agentId: string): boolean =>
  !hasWaker(agents.get(agentId)) && [...boards.values()].some(({ wakeMode }) => wakeMode === "focused");

/** Without `settings`, every agent is taken to get focused wakes, which is the default. */
export function checkRuntimes({ values, agents }: HostConfig, settings?: Settings): Finding[] {
  const ids = agents
    .filter((agent) => runsOnCodex(values, agent) && (!settings || getsFocusedWakes(settings, agent.id)))
    .map(({ id }) => id);
  if (ids.length === 0) return [];
  return [
    warning(
      "tools",
      "wakes_without_tools",
      `OpenClaw's settings lead to the Codex runtime for ${some(ids)}. It cannot narrow a turn's tools, ` +
        "so a focused wake there has none: the agent answers without reading its files or memory.",
      'To let it read, set agentRuntime.id to "openclaw" for its model. Or set wakeMode to "full", which gives it all its tools.',
    ),
  ];
}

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
