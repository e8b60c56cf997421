import { requireBulletin } from "../board/access/visibility.ts";
import type { Board } from "../board/board.ts";
import { isPostersMove } from "../board/change/poster-move.ts";
import type { Env } from "../config/settings.ts";
import type { Courier } from "../delivery/courier.ts";
import { runWorker } from "../delivery/run-worker.ts";
import { tellCourier } from "../delivery/tell-courier.ts";
import { wakeCourier } from "../delivery/wake-courier.ts";
import { createWorker } from "../delivery/worker.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import { outsideWakers } from "../agents/outside.ts";

export interface PanelOptions {
  board: Board;
  env: Env;
  bulletinId: string;
  /** False if the wait ends when a review comes back to its poster, which would cut its move short. */
  runsMoves: boolean;
  warn(message: string): void;
  /** Ends even the telling of an outcome. */
  interrupt: AbortSignal;
}

/**
 * Reaches one bulletin's outside agents, for a process that lives only as long as it waits. Other bulletins
 * are left alone, since stopping would cut their agents off before they answer. Gives the way to finish,
 * which lets running wakes end until `limit` aborts.
 */
export async function runPanel({ board, env, bulletinId, runsMoves, warn, interrupt }: PanelOptions) {
  const bulletinSeq = await board.store.read((tx) => requireBulletin(tx, bulletinId, null));
  const narrowed = (courier: Courier): Courier => ({
    ...courier,
    async scope(tx) {
      const scope = await courier.scope(tx);
      if (
        !runsMoves &&
        scope?.kinds.includes("wake") &&
        isPostersMove((await loadBulletin(tx, bulletinSeq)).bulletin)
      )
        return null;
      // Whoever waits for a bulletin has chosen where it runs, and a laptop's name can change with its network.
      return scope && { ...scope, bulletinSeq, host: undefined };
    },
  });
  const wakers = outsideWakers(board, env);
  const wakes = wakers.map((waker) => narrowed(wakeCourier(board, waker)));
  // The outcome is what ends the wait, so its telling must outlast the worker's stop.
  const tells = wakers.map((waker) =>
    narrowed(tellCourier(board, { ...waker, tell: (tell) => waker.tell(tell, interrupt) })),
  );
  const options = { board, role: "command line", warn };
  const worker = runWorker({ ...options, couriers: [...wakes, ...tells] });

  return async function finish(limit: AbortSignal): Promise<void> {
    await worker.finish(limit);
    if (interrupt.aborted) return;
    const last = createWorker({ ...options, couriers: tells });
    try {
      while ((await last.pass()) > 0) await last.idle();
    } finally {
      await last.stop();
    }
  };
}
