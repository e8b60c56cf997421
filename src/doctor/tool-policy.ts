import { type HostAgent, valueAt } from "../config/host-config.ts";
import { isRecord } from "../config/read-file.ts";

export const PLUGIN_ID = "bulletin-tools";

const TOOLS = ["bulletin_post", "bulletin_respond", "bulletin_critique", "bulletin_list", "bulletin_update"];

/** One list in the host's settings that keeps some of our tools from an agent. */
export interface Hiding {
  key: string;
  by: "allow" | "deny";
  tools: string[];
  /** When the list applies, if not always. */
  when: string | null;
}

export const namesAt = (values: unknown, path: string): string[] | undefined => {
  const list = valueAt(values, path);
  return Array.isArray(list) ? list.map((name) => String(name).trim().toLowerCase()) : undefined;
};

function covers(pattern: string, tool: string): boolean {
  if (pattern === PLUGIN_ID || pattern === "group:plugins") return true;
  return /^[\w*]+$/.test(pattern) && new RegExp(`^${pattern.replace(/\*+/g, ".*")}$`).test(tool);
}

const matching = (patterns: string[], matches: boolean): string[] =>
  TOOLS.filter((tool) => patterns.some((pattern) => covers(pattern, tool)) === matches);

function hiddenBy(policy: unknown, key: string, when: string | null): Hiding[] {
  const allow = namesAt(policy, "allow") ?? [];
  const allowed = allow.length > 0 ? [...allow, ...(namesAt(policy, "alsoAllow") ?? [])] : ["*"];
  return [
    { key: `${key}.deny`, by: "deny", tools: matching(namesAt(policy, "deny") ?? [], true), when },
    { key: `${key}.allow`, by: "allow", tools: matching(allowed, false), when },
  ];
}

function hiddenInScope(tools: unknown, key: string): Hiding[] {
  const providers = valueAt(tools, "byProvider");
  return [
    ...hiddenBy(tools, key, null),
    ...Object.entries(isRecord(providers) ? providers : {}).flatMap(([name, policy]) =>
      hiddenBy(policy, `${key}.byProvider.${name}`, `on ${name}`),
    ),
  ];
}

/** A sandbox has an allow list even when none is written, and that default holds no plugin's tools. */
function hiddenInSandbox(values: unknown, { key, entry }: HostAgent): Hiding[] {
  const mode = valueAt(entry, "sandbox.mode") ?? valueAt(values, "agents.defaults.sandbox.mode") ?? "off";
  if (mode === "off") return [];
  const pick = (list: string) => {
    const path = `tools.sandbox.tools.${list}`;
    const own = namesAt(entry, path);
    return own ? { key: `${key}.${path}`, names: own } : { key: path, names: namesAt(values, path) };
  };
  const [allow, alsoAllow, deny] = [pick("allow"), pick("alsoAllow"), pick("deny")];
  const allowed = allow.names?.length === 0 ? ["*"] : [...(allow.names ?? []), ...(alsoAllow.names ?? [])];
  return [
    { key: deny.key, by: "deny", tools: matching(deny.names ?? [], true), when: null },
    { key: (allow.names ? allow : alsoAllow).key, by: "allow", tools: matching(allowed, false), when: null },
  ];
}

/** Profiles need no check: the plugin's manifest puts its tools in all of them. */
export const hiddenFrom = (values: unknown, agent: HostAgent): Hiding[] =>
  [
    ...hiddenInScope(valueAt(values, "tools"), "tools"),
    ...hiddenInScope(valueAt(agent.entry, "tools"), `${agent.key}.tools`),
    ...hiddenInSandbox(values, agent),
  ].filter(({ tools }) => tools.length > 0);
