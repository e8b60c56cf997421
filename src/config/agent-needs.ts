import { resolve } from "node:path";
import which from "which";
import { type Assistant, ASSISTANTS } from "./agent-kinds/assistant.ts";
import type { MissingNeed } from "./agent-kinds/kind.ts";
import { findSet, type Provider, PROVIDERS } from "./agent-kinds/model.ts";
import { kindOf, type OutsideAgent } from "./outside-agents.ts";
import type { Env } from "./settings.ts";

/** An absolute path, so that the folder in which it runs cannot supply another program of that name. */
export function findProgram(name: string, env: Env): string | null {
  const path = env.PATH ?? env.Path ?? "/usr/bin:/bin";
  const found = which.sync(name, { path, nothrow: true });
  return found && resolve(found);
}

export const findMissingNeed = (agent: OutsideAgent, env: Env): MissingNeed | null =>
  kindOf(agent).findMissingNeed?.(agent, { env, findProgram }) ?? null;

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

/** Each seat that could be named here, and what shows that. */
export function listPossibleSeats(env: Env): { word: string; because: string }[] {
  const { providers, assistants } = listAvailable(env);
  return [
    ...assistants.map((word) => ({ word, because: "it is on the PATH" })),
    ...providers.map(({ provider, variable }) => ({
      word: `${provider}/MODEL`,
      because: `${variable} is set`,
    })),
  ];
}
