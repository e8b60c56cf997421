import { clip } from "../../common/clip.ts";
import { expandNames } from "../../config/groups.ts";
import type { Boards } from "../../store/find-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { type HostedAgent, loadHostedAgents } from "../../store/workers.ts";
import type { Directory } from "../../account/directory.ts";
import type { Board, Context } from "../board.ts";
import { maskingFor, maskSecrets } from "../secrets.ts";
import { loadKnownAgents } from "./agents.ts";

const MOST_ABOUT = 500;

/** An agent can write its own description, in its IDENTITY.md, and other agents read it. */
export async function maskAbouts(tx: Tx, board: Board, agents: HostedAgent[]): Promise<HostedAgent[]> {
  const masked: HostedAgent[] = [];
  for (const { id, about } of agents)
    masked.push({
      id,
      about: about && (await maskSecrets(about, maskingFor(board, { kind: "agent", id }, [], tx))),
    });
  return masked;
}

/** What each agent is there for, or `only` one: from the settings, or else from its host. */
export async function loadAbouts(
  tx: Tx,
  { board, settings }: Context,
  only?: string,
): Promise<Map<string, string>> {
  const own = board.describeHostAgents?.().filter(({ id }) => id === (only ?? id)) ?? [];
  // A later entry wins, and this process's own host is fresher than what a gateway recorded.
  const entries = [
    ...(await loadHostedAgents(tx)),
    ...(own.length > 0 ? await maskAbouts(tx, board, own) : []),
    ...[...settings.agents].map(([id, { about }]) => ({ id, about })),
  ];
  return new Map(
    entries.flatMap(({ id, about }) => {
      const line = about?.replace(/\s+/g, " ").trim();
      return line ? [[id, clip(line, MOST_ABOUT)]] : [];
    }),
  );
}

/** The agents who can be asked on one of `boards`, and the groups as far as they hold such agents. */
export async function readDirectory(tx: Tx, context: Context, boards: Boards): Promise<Directory> {
  const { board, settings } = context;
  const { all, wakeable } = await loadKnownAgents(tx, board, settings);
  const rosters = boards?.map((name) => settings.boards.get(name)?.members) ?? [null];
  const members = rosters.includes(null)
    ? null
    : new Set(
        expandNames(
          rosters.flatMap((names) => names ?? []),
          settings.groups,
          all,
        ),
      );
  // Until some agent is known, any id can be subscribed.
  const canBeAsked = (id: string): boolean => (all.size === 0 || all.has(id)) && (members?.has(id) ?? true);
  const abouts = await loadAbouts(tx, context);
  const groups = [...settings.groups.keys()]
    .toSorted()
    .map((name) => [name, expandNames([name], settings.groups, all).filter(canBeAsked)] as const);
  return {
    agents: [...all]
      .filter(canBeAsked)
      .toSorted()
      .map((id) => ({ id, about: abouts.get(id) ?? null, reachable: wakeable.has(id) })),
    groups: Object.fromEntries(groups.filter(([, ids]) => ids.length > 0)),
  };
}
