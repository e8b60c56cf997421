import { type AssistantSeat, pickMakers } from "../config/agent-kinds/assistant.ts";
import { PROVIDERS } from "../config/agent-kinds/model.ts";
import { listKeysIn, pickVariables } from "../config/agent-kinds/shared.ts";
import { kindOf, type OutsideAgent } from "../config/outside-agents.ts";
import type { Env, Settings } from "../config/settings.ts";

/** What any program needs to find its files, its login and the network. */
const BASIC =
  /^(?:PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|TMPDIR|TE?MP|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|NPM_CONFIG_REGISTRY|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|(?:LOCAL)?APPDATA|PROGRAM(?:DATA|FILES))$/i;

const listGivenKeys = (agent: OutsideAgent, env: Env): string[] =>
  kindOf(agent).listGivenKeys?.(agent, env) ?? [];

const listAgentKeys = (agent: OutsideAgent, env: Env): string[] => [
  ...listGivenKeys(agent, env),
  ...listKeysIn(kindOf(agent).pickMakers?.(agent, env) ?? {}),
];

const USUAL_VARIABLES: string[] = Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables);

/** All that is masked in what an agent says: the settings' secrets, and every key that a seat has or could have. */
export const listSecrets = ({ secrets, agents }: Settings, env: Env, ...others: OutsideAgent[]): string[] => [
  ...secrets,
  ...listKeysIn(pickVariables(env, (name) => USUAL_VARIABLES.includes(name))),
  ...[...agents.values(), ...others].flatMap((agent) => listAgentKeys(agent, env)),
];

/** Narrower than `isSecretName`, since masking the value of `SSH_KEY_PATH` would hide from reviewers what a call does. */
const CREDENTIAL = /(?:TOKEN|SECRET|PASSWORD|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)$/i;

/** All that is masked in a held call. Its agent may have pasted in any credential of the host's environment. */
export const listCallSecrets = (settings: Settings, env: Env): string[] => [
  ...listSecrets(settings, env),
  ...listKeysIn(pickVariables(env, (name) => CREDENTIAL.test(name))),
];

/** A command inherits everything but our own identity, and the keys that other agents hold. */
export function inheritForCommand({ agents }: Settings, env: Env): Env {
  const taken = new Set([...agents.values()].flatMap((agent) => listAgentKeys(agent, env)));
  // Our variables say who this process is, and its token could be an operator's.
  return pickVariables(
    env,
    (name, value) => !/^BULLETIN_(?:URL|TOKEN|CAUSE)$/.test(name) && !taken.has(value.trim()),
  );
}

/** An assistant inherits the basics and its maker's variables, less any that was given to another agent by name. */
export function inheritForAssistant({ agents }: Settings, seat: AssistantSeat, env: Env): Env {
  const given = new Set([...agents.values()].flatMap((agent) => listGivenKeys(agent, env)));
  return {
    ...pickVariables(env, (name) => BASIC.test(name)),
    ...pickVariables(
      pickMakers(seat, env),
      (name, value) => USUAL_VARIABLES.includes(name) || !given.has(value.trim()),
    ),
  };
}
