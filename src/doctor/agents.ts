import { foldName } from "../config/groups.ts";
import { nearest } from "../config/nearest.ts";
import { GROUPS_FILE, type Settings, SETTINGS_FILE } from "../config/settings.ts";
import { error, type Finding, orOk, some, warning } from "./finding.ts";

const MAX_NAMED = 20;

function namedAgents({ groups, boards }: Settings): { name: string; where: string }[] {
  const lists = [
    ...[...groups].map(([group, names]) => ({ group, names, where: `The group ${group} in ${GROUPS_FILE}` })),
    ...[...boards.values()].flatMap((board) =>
      (["members", "required"] as const).map((key) => ({
        group: null,
        names: board[key] ?? [],
        where: `boards.${board.name}.${key} in ${SETTINGS_FILE}`,
      })),
    ),
  ];
  return lists.flatMap(({ group, names, where }) =>
    names
      .map(foldName)
      .filter((name) => name !== "*" && (name === group || !groups.has(name)))
      .map((name) => ({ name, where })),
  );
}

/** Holds every name in the settings against the agents that exist. */
export function checkAgents(settings: Settings, hostAgents: readonly string[]): Finding[] {
  const known = new Set([...hostAgents, ...settings.agents.keys()]);
  if (known.size === 0) {
    return [
      warning(
        "agents",
        "no_agents",
        "No agents are known, so any name is taken as a subscriber and nobody can be woken.",
        `Install the plugin in OpenClaw, or list your agents under "agents" in ${SETTINGS_FILE}.`,
      ),
    ];
  }
  const unknown = namedAgents(settings).filter(({ name }) => !known.has(name));
  const misspelt = unknown
    .slice(0, MAX_NAMED)
    .map(({ name, where }) =>
      error(
        "agents",
        "unknown_agent",
        `${where} names "${name}", which is no known agent or group.`,
        `Correct it (nearest: ${nearest(name, [...known, ...settings.groups.keys()]).join(", ")}), or add that agent.`,
      ),
    );
  const rest = unknown.slice(MAX_NAMED).map(({ name }) => name);
  if (rest.length > 0) {
    misspelt.push(
      error("agents", "unknown_agent", `Also unknown: ${some(rest)}.`, "Correct them, or add those agents."),
    );
  }
  const shadowed = [...settings.groups]
    .filter(([group, names]) => known.has(group) && !names.map(foldName).includes(group))
    .map(([group]) =>
      warning(
        "agents",
        "group_hides_agent",
        `"${group}" is both a group and an agent, so a post to it reaches the group and not the agent.`,
        `Rename the group in ${GROUPS_FILE}, or list "${group}" in it.`,
      ),
    );
  return orOk([...misspelt, ...shadowed], "agents", `Known agents: ${some([...known])}.`);
}
