import type { Board } from "../board/board.ts";
import type { OutsideAgent } from "../config/outside-agents.ts";

type Kind = OutsideAgent["kind"];

export const agentsOfKind = (
  board: Board,
  kind: Kind,
  canReach: (agent: OutsideAgent) => boolean = () => true,
): string[] =>
  [...board.settings().agents]
    .filter(([, agent]) => agent.kind === kind && canReach(agent))
    .map(([id]) => id);

/** Settings are live, so the entry can have changed since its delivery was claimed. */
export function requireAgent<Wanted extends Kind>(
  board: Board,
  agentId: string,
  kind: Wanted,
): Extract<OutsideAgent, { kind: Wanted }> {
  const agent = board.settings().agents.get(agentId);
  if (agent?.kind !== kind) throw new Error(`${agentId} no longer has a ${kind} in the settings`);
  return agent as Extract<OutsideAgent, { kind: Wanted }>;
}
