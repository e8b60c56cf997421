import { inline, listNames } from "../../account/phrases.ts";
import { AGENT_ID_RULE, expandNames, foldName, isAgentId } from "../../config/groups.ts";
import { nearest } from "../../config/nearest.ts";
import { agentsWithWakers, hasWaker, isMeantToWake } from "../../config/outside-agents.ts";
import type { BoardSettings, Settings } from "../../config/settings.ts";
import { BulletinError } from "../../common/errors.ts";
import type { Actor } from "../../core/bulletin.ts";
import type { Tx } from "../../store/store.ts";
import { listHostedAgents } from "../../store/workers.ts";
import type { Board } from "../board.ts";

const MOST_LISTED = 30;

export interface KnownAgents {
  all: Set<string>;
  /** The agents that a gateway or a waker can wake. */
  wakeable: Set<string>;
  /** The wakeable agents and those whose waker is broken. Their silence counts as a failure, never as a decision. */
  meantToWake: Set<string>;
}

export async function loadKnownAgents(tx: Tx, board: Board, { agents }: Settings): Promise<KnownAgents> {
  const hosted = [...board.hostAgents().map(foldName), ...(await listHostedAgents(tx))];
  const wakeable = [...hosted, ...agentsWithWakers(agents)];
  const broken = [...agents]
    .filter(([, agent]) => isMeantToWake(agent) && !hasWaker(agent))
    .map(([id]) => id);
  return {
    all: new Set([...hosted, ...agents.keys()]),
    wakeable: new Set(wakeable),
    meantToWake: new Set([...wakeable, ...broken]),
  };
}

/** An operator has no agent's tools. */
const listAskable = (agentIds: Iterable<string>, reader: Actor | undefined): string =>
  `You can ask: ${listNames([...agentIds].toSorted(), MOST_LISTED)}. ` +
  `To see what each is for, use ${reader?.kind === "operator" ? "" : "bulletin_list with agents, or "}"bulletin agents".`;

/** `askable` are those of the `known` who may see the board. */
function checkKnown(
  agentId: string,
  known: Set<string>,
  askable: Iterable<string>,
  { groups }: Settings,
  reader: Actor | undefined,
): void {
  if (known.has(agentId) || (known.size === 0 && isAgentId(agentId))) return;
  const guesses = nearest(agentId, [...askable, ...groups.keys()]);
  throw new BulletinError(
    "unknown_agent",
    known.size === 0
      ? `${inline(agentId)} is neither a group nor an agent id. An id is ${AGENT_ID_RULE}.`
      : `No agent or group is named ${inline(agentId)}. The nearest names are: ${guesses.join(", ")}. ` +
          `${listAskable(askable, reader)} An agent outside OpenClaw must be listed under "agents" in the settings.`,
  );
}

/** Expands `names` to agents who exist and may see `place`. On a private board, `*` means its members. */
export function resolveSubscribers(
  names: string[],
  place: BoardSettings | undefined,
  known: Set<string>,
  settings: Settings,
  reader?: Actor,
): string[] {
  const members = place?.members ? new Set(expandNames(place.members, settings.groups, known)) : null;
  const everyone = members ? [...members].filter((id) => known.size === 0 || known.has(id)) : known;
  const agentIds = expandNames(names, settings.groups, everyone);
  if (agentIds.length === 0 && names.includes("*") && known.size === 0) {
    throw new BulletinError(
      "unknown_agent",
      `"*" means every known agent, and none is known yet. Name the subscribers, start the gateway, ` +
        `or list agents under "agents" in the settings.`,
    );
  }
  for (const agentId of agentIds) {
    checkKnown(agentId, known, everyone, settings, reader);
    if (members && !members.has(agentId)) {
      throw new BulletinError(
        "not_a_member",
        `${agentId} is not a member of the board ${place?.name}, and could not see this bulletin. ` +
          `Leave it out, or ask an operator to add it to the board's members. ${listAskable(everyone, reader)}`,
      );
    }
  }
  return agentIds;
}
