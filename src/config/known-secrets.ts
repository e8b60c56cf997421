import { PROVIDERS } from "./agent-kinds/model.ts";
import { listKeysIn, pickVariables } from "./agent-kinds/shared.ts";
import { kindOf, type OutsideAgent } from "./outside-agents.ts";
import type { Env, Settings } from "./settings.ts";

export const listGivenKeys = (agent: OutsideAgent, env: Env): string[] =>
  kindOf(agent).listGivenKeys?.(agent, env) ?? [];

export const listAgentKeys = (agent: OutsideAgent, env: Env): string[] => [
  ...listGivenKeys(agent, env),
  ...listKeysIn(kindOf(agent).pickMakers?.(agent, env) ?? {}),
];

export const USUAL_VARIABLES: string[] = Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables);

/** Narrower than `isSecretName`, since masking the value of `SSH_KEY_PATH` would hide from reviewers what a call does. */
const CREDENTIAL = /(?:TOKEN|SECRET|PASSWORD|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)$/i;

/** Whoever writes in this environment may have pasted in any of its credentials. */
export const listCredentials = (env: Env): string[] =>
  listKeysIn(pickVariables(env, (name) => USUAL_VARIABLES.includes(name) || CREDENTIAL.test(name)));

/** The settings' secrets, the environment's credentials, and every key that a seat has or could have. */
export const listKnownSecrets = (
  { secrets, agents }: Settings,
  env: Env,
  ...others: OutsideAgent[]
): string[] => [
  ...secrets,
  ...listCredentials(env),
  ...[...agents.values(), ...others].flatMap((agent) => listAgentKeys(agent, env)),
];
