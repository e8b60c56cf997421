import { type AssistantSeat, pickMakers } from "../config/agent-kinds/assistant.ts";
import { pickVariables } from "../config/agent-kinds/shared.ts";
import { listAgentKeys, listGivenKeys, USUAL_VARIABLES } from "../config/known-secrets.ts";
import type { Env, Settings } from "../config/settings.ts";

/** What any program needs to find its files, its login and the network. */
const BASIC =
  /^(?:PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|TMPDIR|TE?MP|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|NPM_CONFIG_REGISTRY|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|(?:LOCAL)?APPDATA|PROGRAM(?:DATA|FILES))$/i;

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
