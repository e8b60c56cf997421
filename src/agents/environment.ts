import type { OutsideAgent } from "../config/outside-agents.ts";
import { listOwnVariables } from "../config/seat-needs.ts";
import { type AssistantSeat, findKey, isSecretName, looksLikeKey, PROVIDERS } from "../config/seats.ts";
import type { Env, Settings } from "../config/settings.ts";

/** What any program needs to find its files, its login and the network. */
const BASIC =
  /^(?:PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LC_\w+|TMPDIR|TE?MP|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|NPM_CONFIG_REGISTRY|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|(?:LOCAL)?APPDATA|PROGRAM(?:DATA|FILES))$/i;

const PREFIXES = {
  claude: ["CLAUDE_", "ANTHROPIC_"],
  codex: ["CODEX_", "OPENAI_"],
  gemini: ["GEMINI_", "GOOGLE_"],
  opencode: ["OPENCODE_"],
};

function listPrefixes({ assistant, model }: AssistantSeat): string[] {
  if (assistant !== "opencode" || !model) return PREFIXES[assistant];
  // opencode serves many providers, and its model's name starts with the one in use.
  const provider = model.replace(/\/.*/, "").replaceAll("-", "_").toUpperCase();
  return [...PREFIXES.opencode, ...(provider === "GOOGLE" ? PREFIXES.gemini : [`${provider}_`])];
}

const pick = (env: Env, wanted: (name: string, value: string) => boolean): Env =>
  Object.fromEntries(
    Object.entries(env).filter(([name, value]) => value !== undefined && wanted(name, value)),
  );

const pickMakers = (seat: AssistantSeat, env: Env): Env =>
  pick(env, (name) => listPrefixes(seat).some((prefix) => name.startsWith(prefix)));

const listKeysIn = (env: Env): string[] =>
  Object.values(pick(env, isSecretName))
    .map((value) => value?.trim())
    .filter(looksLikeKey);

/** The keys that the settings name for this agent, or that its provider's variables give to a model. */
function listGivenKeys(agent: OutsideAgent, env: Env): string[] {
  if (agent.kind === "model") return [findKey(agent, env)].filter(looksLikeKey);
  return agent.kind === "command" || agent.kind === "assistant" ? listKeysIn(listOwnVariables(agent)) : [];
}

const listHeldKeys = (agent: OutsideAgent, env: Env): string[] => [
  ...listGivenKeys(agent, env),
  ...(agent.kind === "assistant" ? listKeysIn(pickMakers(agent, env)) : []),
];

const USUAL_VARIABLES: string[] = Object.values(PROVIDERS).flatMap(({ keyVariables }) => keyVariables);

/** All that is masked in what an agent says: the settings' secrets, and every key that a seat has or could have. */
export const listSecrets = ({ secrets, agents }: Settings, env: Env, ...others: OutsideAgent[]): string[] => [
  ...secrets,
  ...listKeysIn(pick(env, (name) => USUAL_VARIABLES.includes(name))),
  ...[...agents.values(), ...others].flatMap((agent) => listHeldKeys(agent, env)),
];

/** Narrower than `isSecretName`, since masking the value of `SSH_KEY_PATH` would hide from reviewers what a call does. */
const CREDENTIAL = /(?:TOKEN|SECRET|PASSWORD|(?:API|ACCESS|SECRET|PRIVATE)_?KEY)$/i;

/** All that is masked in a held call. Its agent may have pasted in any credential of the host's environment. */
export const listCallSecrets = (settings: Settings, env: Env): string[] => [
  ...listSecrets(settings, env),
  ...listKeysIn(pick(env, (name) => CREDENTIAL.test(name))),
];

/** A command inherits everything but our own identity, and the keys that other agents hold. */
export function inheritForCommand({ agents }: Settings, env: Env): Env {
  const held = new Set([...agents.values()].flatMap((agent) => listHeldKeys(agent, env)));
  // Ours say who this process is, and its token could be an operator's.
  return pick(env, (name, value) => !/^BULLETIN_(?:URL|TOKEN|CAUSE)$/.test(name) && !held.has(value.trim()));
}

/** An assistant inherits the basics and its maker's variables, less any that was given to another agent by name. */
export function inheritForAssistant({ agents }: Settings, seat: AssistantSeat, env: Env): Env {
  const given = new Set([...agents.values()].flatMap((agent) => listGivenKeys(agent, env)));
  return {
    ...pick(env, (name) => BASIC.test(name)),
    ...pick(
      pickMakers(seat, env),
      (name, value) => USUAL_VARIABLES.includes(name) || !given.has(value.trim()),
    ),
  };
}
