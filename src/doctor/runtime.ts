import { type HostAgent, type HostConfig, valueAt } from "../config/host-config.ts";
import { hasWaker } from "../config/outside-agents.ts";
import { isRecord } from "../config/read-file.ts";
import type { Settings } from "../config/settings.ts";
import { type Finding, some, warning } from "./finding.ts";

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
