import { fields, key, NONE } from "./objects.ts";
import { refuse } from "./place.ts";
import { isRemark } from "./read-file.ts";
import * as read from "./values.ts";

/** An entry under `agents`. Each kind but `passive` has a waker. */
export type OutsideAgent =
  | { kind: "command"; command: string[]; timeoutMs?: number }
  | { kind: "webhook"; url: string; secret: string }
  /** `broken` if the entry tries to give it a waker, and this process cannot use that. */
  | { kind: "passive"; broken?: true };

export const AGENT_KEYS = {
  command: key(read.argv, NONE, "The program that wakes the agent, and its arguments, as a list."),
  timeout: key(read.duration, "10m", "How long one run of `command` may take."),
  webhook: key(read.credential, NONE, "The URL that wakes the agent."),
  secret: key(read.credential, NONE, "The key that signs each webhook request. Required with `webhook`."),
};

const agentFields = fields(AGENT_KEYS);

export const outsideAgent: read.Reader<OutsideAgent> = (value, place) => {
  const { command, timeout, webhook, secret } = agentFields(value ?? {}, place);
  if (webhook === undefined) {
    if (command) return { kind: "command", command, ...(timeout && { timeoutMs: timeout }) };
    const hasSettings = Object.entries(value ?? {}).some(([name, each]) => !isRemark(name) && each !== null);
    return { kind: "passive", ...(hasSettings && { broken: true }) };
  }
  if (command) throw refuse(place, 'it has both "command" and "webhook". Keep one of them.');
  if (secret === undefined)
    throw refuse(place, 'a webhook must be signed. Add a "secret" that the receiver knows.');
  if (webhook === null || secret === null) return { kind: "passive", broken: true };
  const { username, password } = read.checkUrl(webhook, ["https", "http"], place);
  if (username || password)
    throw refuse(
      place,
      "a webhook's URL cannot hold a user or a password. Have the receiver check the signature.",
    );
  return { kind: "webhook", url: webhook, secret };
};

export const hasWaker = (agent: OutsideAgent | undefined): boolean =>
  agent !== undefined && agent.kind !== "passive";

export const agentsWithWakers = (agents: ReadonlyMap<string, OutsideAgent>): string[] =>
  [...agents].filter(([, agent]) => hasWaker(agent)).map(([id]) => id);
