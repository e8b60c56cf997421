import { assistantKind } from "./agent-kinds/assistant.ts";
import { commandKind } from "./agent-kinds/command.ts";
import type { AgentKind } from "./agent-kinds/kind.ts";
import { modelKind } from "./agent-kinds/model.ts";
import { passiveKind } from "./agent-kinds/passive.ts";
import { webhookKind } from "./agent-kinds/webhook.ts";
import { fields, foldKey, key, type KeyTable, NONE } from "./objects.ts";
import { warn } from "./place.ts";
import { isRemark } from "./read-file.ts";
import * as read from "./values.ts";

/** An entry is of the first kind whose name is among its keys. */
const KINDS = [webhookKind, commandKind, assistantKind, modelKind, passiveKind] as const;

type Kind = (typeof KINDS)[number];
type AgentOf<Some extends Kind> = NonNullable<ReturnType<Some["read"]>>;

/** An entry under `agents`. */
export type OutsideAgent = { about?: string } & AgentOf<Kind>;
export type Seat = AgentOf<Extract<Kind, { seat: object }>>;

export const AGENT_KINDS: readonly AgentKind<OutsideAgent>[] = KINDS;

export const kindOf = (agent: OutsideAgent): AgentKind<OutsideAgent> =>
  AGENT_KINDS.find(({ name }) => name === agent.kind) ?? passiveKind;

const ABOUT_KEY = {
  about: key(read.text, NONE, "What the agent knows or looks after, in a line."),
};

/** The reference lists these keys first, so that related ones stand together. */
const LISTED_FIRST = "about model assistant instructions apiKey baseUrl price command cwd env timeout".split(
  " ",
);
const rank = (name: string): number =>
  LISTED_FIRST.includes(name) ? LISTED_FIRST.indexOf(name) : LISTED_FIRST.length;

export const AGENT_KEYS: KeyTable = Object.fromEntries(
  [ABOUT_KEY, ...KINDS.map(({ keys }) => keys)]
    .flatMap((keys) => Object.entries(keys))
    .toSorted(([a], [b]) => rank(a) - rank(b)),
);

const agentFields = fields({ ...AGENT_KEYS, ...ABOUT_KEY });

export const outsideAgent: read.Reader<OutsideAgent> = (value, place) => {
  const { about, ...entry } = agentFields(value ?? {}, place);
  const kind = AGENT_KINDS.find(({ name }) => name in entry);
  const agent = kind?.read(entry, place);
  if (!kind || !agent) {
    const hasSettings = Object.entries(value ?? {}).some(
      ([name, each]) => !isRemark(name) && foldKey(name) !== "about" && each !== null,
    );
    return { kind: "passive", about, ...(hasSettings && { broken: true }) };
  }
  for (const name of Object.keys(entry)) {
    if (!(name in kind.keys))
      warn(
        place,
        () => `"${name}" is ignored, since it does not go with "${kind.name}". Remove one of them.`,
      );
  }
  return { ...agent, about };
};

export const isSeat = (agent: OutsideAgent): agent is Seat => kindOf(agent).seat !== undefined;

export const hasWaker = (agent: OutsideAgent | undefined): boolean =>
  agent !== undefined && (kindOf(agent).waker !== undefined || isSeat(agent));

/** Whether the entry gives the agent a waker, even one that this process cannot use. */
export const isMeantToWake = (agent: OutsideAgent): boolean => hasWaker(agent) || "broken" in agent;

export const actsAsPoster = (agent: OutsideAgent | undefined): boolean =>
  agent !== undefined && kindOf(agent).actsAsPoster === true;

export const agentsWithWakers = (agents: ReadonlyMap<string, OutsideAgent>): string[] =>
  [...agents].filter(([, agent]) => hasWaker(agent)).map(([id]) => id);
