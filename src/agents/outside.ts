import type { Board } from "../board/board.ts";
import type { AgentKind } from "../config/agent-kinds/kind.ts";
import { AGENT_KINDS, isSeat, kindOf, type OutsideAgent } from "../config/outside-agents.ts";
import { findMissingNeed } from "../config/agent-needs.ts";
import type { Env } from "../config/settings.ts";
import type { Waker, WakeReport } from "../delivery/waker.ts";
import { createNoticeCarrier, type Visit } from "./carry-notices.ts";
import { estimateCost } from "./consultation.ts";
import { wakeSeat } from "./seat.ts";
import { createSender } from "./send.ts";

/** Workers ask whom they can reach several times a second, and a search of the PATH is too slow for that. */
const REACH_KEPT_MS = 5000;

/** Wakes those agents of one kind for which this process has the key or the program. */
export function outsideWaker(
  board: Board,
  env: Env,
  kind: AgentKind<OutsideAgent>,
  webhookLimitMs?: number,
): Waker {
  const { concurrency = 0, usesFolder } = kind.waker ?? kind.seat ?? {};
  const sender = kind.waker && createSender(board, env, kind.waker, webhookLimitMs);
  const withNotices = createNoticeCarrier(board);
  const reaches = new WeakMap<OutsideAgent, { reached: boolean; checkedAtMs: number }>();

  function canReach(agent: OutsideAgent): boolean {
    const known = reaches.get(agent);
    if (known && performance.now() - known.checkedAtMs < REACH_KEPT_MS) return known.reached;
    const reached = findMissingNeed(agent, env) === null;
    reaches.set(agent, { reached, checkedAtMs: performance.now() });
    return reached;
  }

  const visit = (agentId: string, signal: AbortSignal, work: (visit: Visit) => Promise<WakeReport>) =>
    withNotices(agentId, async (notices, arrived) => {
      const agent = board.settings().agents.get(agentId);
      // Settings are live, so the entry can have changed since its delivery was claimed.
      if (!agent || kindOf(agent) !== kind)
        throw new Error(`${agentId} no longer has a ${kind.name} in the settings`);
      return work({ agent, notices, arrived, signal });
    });

  return {
    name: kind.name,
    concurrency,
    usesFolder,
    agents: () =>
      [...board.settings().agents]
        .filter(([, agent]) => kindOf(agent) === kind && canReach(agent))
        .map(([id]) => id),
    async estimateCost(agentId, prompt) {
      const agent = board.settings().agents.get(agentId);
      return agent && isSeat(agent) ? estimateCost(agent, prompt) : 0;
    },
    wake: (wake, signal, charge) =>
      visit(wake.agentId, signal, async (each) =>
        isSeat(each.agent)
          ? wakeSeat(board, env, each.agent, wake, { ...each, charge })
          : { ...(await sender?.wake(wake, each)) },
      ),
    // A seat remembers nothing, so telling it an outcome would be a call paid for nothing.
    tell: async (tell, signal) => sender && visit(tell.agentId, signal, (each) => sender.tell(tell, each)),
  };
}

/** Reach the agents listed under `agents` in the settings. Keys, programs and what those inherit come from `env`. */
export const outsideWakers = (board: Board, env: Env): Waker[] =>
  AGENT_KINDS.filter(({ waker, seat }) => waker ?? seat).map((kind) => outsideWaker(board, env, kind));
