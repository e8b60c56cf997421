import { markNoticesSeen, readQuietNotices } from "../board/read/agenda.ts";
import type { Board } from "../board/board.ts";
import type { OutsideAgent } from "../config/outside-agents.ts";
import type { WakeReport } from "../delivery/waker.ts";
import type { Detail } from "../account/views/schemas.ts";

/** What goes with one wake or outcome. */
export interface Visit {
  agent: OutsideAgent;
  notices: Detail[];
  /** Call this once the agent has been shown `notices`. */
  arrived(): void;
  signal: AbortSignal;
  charge?: ((report: WakeReport) => Promise<void>) | undefined;
}

/** Sends an agent's unseen notices along with a wake or an outcome. They are seen once `arrived` is called. */
export function createNoticeCarrier(board: Board) {
  /** An agent can have several wakes at once, and only one of them should carry each notice. */
  const onTheirWay = new Map<string, Set<number>>();

  return async function withNotices<Result>(
    agentId: string,
    send: (notices: Detail[], arrived: () => void) => Promise<Result>,
  ): Promise<Result> {
    const taken = onTheirWay.get(agentId) ?? new Set();
    onTheirWay.set(agentId, taken);
    const readAtMs = await board.store.read(async ({ nowMs }) => nowMs);
    // A notice that cannot be read stays unseen, and must not cost the agent its say in another bulletin.
    const unseen = await readQuietNotices(board, agentId, taken).catch(() => new Map<number, Detail>());
    const notices = new Map([...unseen].filter(([seq]) => !taken.has(seq)));
    for (const seq of notices.keys()) taken.add(seq);
    let seen: number[] = [];
    try {
      return await send([...notices.values()], () => (seen = [...notices.keys()]));
    } finally {
      await markNoticesSeen(board, agentId, seen, readAtMs).finally(() => {
        for (const seq of notices.keys()) taken.delete(seq);
      });
    }
  };
}
