import { agentContext } from "../../board/access/visibility.ts";
import { type Briefing, markNoticesSeen, readBriefing, readTurnAgenda } from "../../board/read/agenda.ts";
import type { Board } from "../../board/board.ts";
import { MINUTE_MS } from "../../core/policy.ts";
import type { Chore } from "../../delivery/courier.ts";
import { type Agenda, agendaText, REMINDER_ROOM } from "../../account/agenda.ts";
import { mainSessionOf, missingHookSetting } from "../host/host-config.ts";
import type { AgentEvent, PluginApi, TurnContext } from "../host/host.ts";
import { digestOf } from "./sessions.ts";
import type { HostWaker } from "./waker.ts";

const SWEEP_MS = 1000;
const NOTHING: Agenda = { owed: [], toMove: [], conditional: [], notices: [], more: false };

export interface Briefer {
  /** What to put before a turn that is starting. */
  brief(turn: TurnContext): Promise<string | undefined>;
  turnEnded(event: AgentEvent): Promise<void>;
}

/** For the prompt hook. A notice counts as seen only once a turn that was shown it has ended well. */
export function createBriefer(board: Board): Briefer {
  const shown = new Map<string, Briefing>();
  return {
    async brief({ agentId, sessionKey, runId }) {
      // A spawned helper has the agent's id, but is not the one who was asked.
      if (!agentId || sessionKey?.startsWith(`agent:${agentId}:subagent:`)) return undefined;
      const briefing = await readBriefing(board, agentId);
      if (briefing && runId) shown.set(runId, briefing);
      else await briefing?.markSeen();
      return briefing?.text;
    },
    async turnEnded({ runId, data }) {
      const briefing = shown.get(runId);
      shown.delete(runId);
      if (data.phase === "end") await briefing?.markSeen();
    },
  };
}

/** Without the prompt hook we cannot act as a turn starts, so the text is left in the main session ahead of it. */
export function leaveBriefingsChore(api: PluginApi, board: Board, waker: HostWaker): Chore {
  const lastDue = new Map<string, string | null>();

  async function leaveFor(agentId: string): Promise<void> {
    const context = agentContext(board, agentId);
    const { keys, agenda } = await board.store.read((tx) => readTurnAgenda(tx, context));
    const nowMs = keys.readAtMs;
    const session = { agentId, sessionKey: mainSessionOf(agentId) };
    const { workflow } = api.session;

    const notices = agendaText({ ...NOTHING, notices: agenda.notices });
    if (notices !== null) {
      const idempotencyKey = `notices-${digestOf(notices)}`;
      // The id is empty when the session does not exist yet, and set when the text was already queued.
      const { id } = await workflow.enqueueNextTurnInjection({ ...session, text: notices, idempotencyKey });
      if (id) await markNoticesSeen(board, agentId, keys.notices, nowMs);
    }

    // Queued text cannot be withdrawn, so skip an agent that is being woken, and let the text expire after a minute.
    const due = waker.isWaking(agentId) ? null : agendaText({ ...agenda, notices: [] }, REMINDER_ROOM);
    if (due !== null && due === lastDue.get(agentId)) {
      await workflow.enqueueNextTurnInjection({
        ...session,
        text: due,
        idempotencyKey: `due-${Math.floor(nowMs / MINUTE_MS)}`,
        ttlMs: MINUTE_MS - (nowMs % MINUTE_MS) + 2 * SWEEP_MS,
      });
    }
    lastDue.set(agentId, due);
  }

  return {
    everyMs: SWEEP_MS,
    async run() {
      if (!missingHookSetting(api.runtime.config.current())) return;
      for (const agentId of waker.agents()) await leaveFor(agentId);
    },
  };
}
