import { dirname, join, resolve } from "node:path";
import { BulletinError } from "../common/errors.ts";
import { foldName } from "./groups.ts";
import { hostConfigPath, resolveHostPath } from "./home.ts";
import { readIdentity } from "./host-identity.ts";
import { invalidSettings, isRecord, readHostJson5 } from "./read-file.ts";
import type { Env } from "./settings.ts";

export interface HostAgent {
  id: string;
  /** Where its entry stands in the host's settings, as `agents.entries.dev`. */
  key: string;
  entry: unknown;
}

/** OpenClaw's own settings, as far as a process outside it can tell. */
export interface HostConfig {
  path: string;
  values: unknown;
  agents: HostAgent[];
}

const MAX_INCLUDE_DEPTH = 10;

/** The value at a dotted path, or undefined. */
export const valueAt = (values: unknown, path: string): unknown =>
  path.split(".").reduce((value, key) => (isRecord(value) ? value[key] : undefined), values);

function merge(base: unknown, over: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  if (!isRecord(base) || !isRecord(over)) return over;
  const merged = Object.entries(over).map(([key, value]) => [key, merge(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

function withIncludes(value: unknown, file: string, depth: number): unknown {
  if (Array.isArray(value)) return value.map((item) => withIncludes(item, file, depth));
  if (!isRecord(value)) return value;
  const { $include: included = [], ...rest } = value;
  const own = Object.entries(rest).map(([key, item]) => [key, withIncludes(item, file, depth)]);
  const parts = [included].flat().map((name) => {
    if (depth >= MAX_INCLUDE_DEPTH)
      throw invalidSettings(file, "its $include files nest too deeply. Remove the loop.");
    const path = resolve(dirname(file), String(name));
    const content = readHostJson5(path);
    if (content === undefined)
      throw invalidSettings(file, `it includes ${path}, which is missing. Restore that file.`);
    return withIncludes(content, path, depth + 1);
  });
  return [...parts, ...(own.length > 0 ? [Object.fromEntries(own)] : [])].reduce(merge, {});
}

function agentsOf(values: unknown): HostAgent[] {
  const [entries, list] = [valueAt(values, "agents.entries"), valueAt(values, "agents.list")];
  if (isRecord(entries)) {
    return Object.entries(entries).map(([id, entry]) => ({
      id: foldName(id),
      key: `agents.entries.${id}`,
      entry,
    }));
  }
  // With no roster, the host runs one agent under this name.
  if (!Array.isArray(list)) return [{ id: "main", key: "agents.entries.main", entry: {} }];
  return list.map((entry: unknown, index) => ({
    id: foldName(String(valueAt(entry, "id") ?? "main")),
    key: `agents.list[${index}]`,
    entry,
  }));
}

/** Null where OpenClaw has no settings file. Throws `invalid_settings` if that file is broken. */
export function readHostConfig(stateDir: string, env: Env): HostConfig | null {
  const path = hostConfigPath(stateDir, env);
  const content = readHostJson5(path);
  if (content === undefined) return null;
  const values = withIncludes(content, path, 0);
  return { path, values, agents: agentsOf(values) };
}

/** By the host's rule: the agent's own `workspace`, the default one if it is the only agent, or else one named after it. */
function findWorkspace(
  values: unknown,
  { id, entry }: HostAgent,
  isOnly: boolean,
  stateDir: string,
  env: Env,
): string {
  const [own, shared, variable] = [
    valueAt(entry, "workspace"),
    valueAt(values, "agents.defaults.workspace"),
    env.OPENCLAW_WORKSPACE_DIR,
  ].map((path) => (typeof path === "string" && path.trim() ? resolveHostPath(path, env) : undefined));
  if (isOnly) return own ?? shared ?? variable ?? join(stateDir, "workspace");
  return own ?? (shared ? join(shared, id) : join(stateDir, `workspace-${id}`));
}

/** Each agent in the host's settings, with its `description`, or else what its IDENTITY.md says. */
export const describeAgents = (
  values: unknown,
  stateDir: string,
  env: Env,
): { id: string; about: string | null }[] =>
  agentsOf(values).map((agent, _, all) => {
    const given = valueAt(agent.entry, "description");
    const about =
      typeof given === "string" && given.trim()
        ? given
        : readIdentity(findWorkspace(values, agent, all.length === 1, stateDir, env));
    // PostgreSQL cannot store a NUL or half of a surrogate pair.
    return { id: agent.id, about: about && about.replace(/[\p{Cc}\p{Cs}]/gu, " ") };
  });

/** Null if they cannot be told. `bulletin doctor` reports a broken host file. */
function readSoundHostConfig(stateDir: string, env: Env): HostConfig | null {
  try {
    return readHostConfig(stateDir, env);
  } catch (error) {
    if (error instanceof BulletinError) return null;
    throw error;
  }
}

export function readHostAgents(stateDir: string, env: Env): ReturnType<typeof describeAgents> {
  const config = readSoundHostConfig(stateDir, env);
  return config ? describeAgents(config.values, stateDir, env) : [];
}

export const hostAgentIds = (stateDir: string, env: Env): string[] =>
  readSoundHostConfig(stateDir, env)?.agents.map(({ id }) => id) ?? [];
