import { resolve } from "node:path";
import which from "which";
import type { OutsideAgent } from "./outside-agents.ts";
import {
  type Assistant,
  ASSISTANTS,
  findBaseUrl,
  findKey,
  findSet,
  type ModelSeat,
  type Provider,
  PROVIDERS,
} from "./seats.ts";
import type { Env } from "./settings.ts";

/** An absolute path, so that the folder in which it runs cannot supply another program of that name. */
export function findProgram(name: string, env: Env): string | null {
  const path = env.PATH ?? env.Path ?? "/usr/bin:/bin";
  const found = which.sync(name, { path, nothrow: true });
  return found && resolve(found);
}

/** What keeps this process from waking an agent. Another process may have it. */
export interface Lack {
  code: "missing_key" | "missing_address" | "missing_program" | "missing_variable";
  /** Completes "The agent …". */
  problem: string;
  fix: string;
}

const lackReference = (code: Lack["code"], setting: string): Lack => ({
  code,
  problem: `has ${setting} set to a variable that this process lacks`,
  fix: "Set that variable, or put it in .env in OpenClaw's state folder.",
});

function findModelLack(seat: ModelSeat, env: Env): Lack | null {
  const { keyVariables, needsKey, urlVariable } = PROVIDERS[seat.provider];
  if (seat.apiKey === null) return lackReference("missing_key", '"apiKey"');
  if (seat.baseUrl === null) return lackReference("missing_address", '"baseUrl"');
  if (needsKey && findKey(seat, env) === null) {
    const fix = `Set ${keyVariables[0]}, or give the seat an "apiKey".`;
    return { code: "missing_key", problem: `has no key for ${seat.provider}`, fix };
  }
  const url = findBaseUrl(seat, env) ?? "";
  if (/^https?:\/\/[^@]+$/i.test(url) && URL.canParse(url)) return null;
  const fix = `Set ${urlVariable} or the seat's "baseUrl" to an address such as http://127.0.0.1:8000/v1.`;
  return { code: "missing_address", problem: "has no usable address for its server", fix };
}

export function findLack(agent: OutsideAgent, env: Env): Lack | null {
  if (agent.kind === "model") return findModelLack(agent, env);
  if (agent.kind !== "command" && agent.kind !== "assistant") return null;
  const unset = Object.entries(agent.env ?? {}).find(([, value]) => value === null);
  if (unset) return lackReference("missing_variable", `${unset[0]} in its "env"`);
  if (agent.kind === "command" || findProgram(agent.assistant, { ...env, ...listOwnVariables(agent) }))
    return null;
  const problem = `needs the program "${agent.assistant}", which is not on the PATH`;
  return { code: "missing_program", problem, fix: "Install it, or add its folder to the PATH." };
}

export const listOwnVariables = ({ env = {} }: { env?: Record<string, string | null> }): Env =>
  Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? undefined]));

export interface Available {
  /** Providers whose key or address is set, each with the name of that variable. */
  providers: { provider: Provider; variable: string }[];
  assistants: Assistant[];
}

/** What could be a seat here. It calls nobody, and gives no key's value. */
export function listAvailable(env: Env): Available {
  const providers = (Object.keys(PROVIDERS) as Provider[]).flatMap((provider) => {
    const { keyVariables, needsKey, urlVariable } = PROVIDERS[provider];
    const variable = findSet(needsKey ? keyVariables : [urlVariable], env);
    return variable ? [{ provider, variable }] : [];
  });
  return { providers, assistants: ASSISTANTS.filter((name) => findProgram(name, env)) };
}
