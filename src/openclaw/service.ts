import { AsyncResource } from "node:async_hooks";
import { outsideWakers } from "../agents/outside.ts";
import type { Board } from "../board/board.ts";
import { call, reportFailure } from "../board/call.ts";
import { digestChore, morningChore } from "../chat/alerts/digest.ts";
import { chatCouriers } from "../chat/couriers.ts";
import { pruneChore, runWorker } from "../delivery/run-worker.ts";
import { couriersFor } from "../delivery/wake-courier.ts";
import { watchButtons } from "./chat/buttons.ts";
import { hostChannels } from "./chat/channels.ts";
import { createHostBoard } from "./host/host-board.ts";
import { missingHookSetting } from "./host/host-config.ts";
import type { PluginApi } from "./host/host.ts";
import { openLoopback } from "./host/loopback.ts";
import { hookWarningChore, registerGatewayChore } from "./host/register-gateway.ts";
import type { CallTool } from "./tools.ts";
import { type Briefer, createBriefer, leaveBriefingsChore } from "./wakes/next-turn.ts";
import { watchActivity } from "./wakes/runs.ts";
import { deleteIdleSessionsChore } from "./wakes/sessions.ts";
import type { WakeParams, WakeReply } from "./wakes/wake-route.ts";
import { wakeTurn, type WakeWays } from "./wakes/wake-turn.ts";
import { createHostWaker } from "./wakes/waker.ts";

/** The one board and the one worker of a gateway. */
export interface Service {
  board: Board;
  call: CallTool;
  brief: Briefer["brief"];
  /** Starts the turn as the service, so that it gets none of the caller's rights. */
  wake(params: WakeParams): Promise<WakeReply>;
  stop(): Promise<void>;
}

export function startService(api: PluginApi): Service {
  const { runtime, logger } = api;
  const warn = (message: string): void => logger.warn(`bulletin-tools: ${message}`);

  const board = createHostBoard(api);
  const briefer = createBriefer(board);
  const stopping = new AbortController();
  const ways: WakeWays = {
    runtime,
    loopback: (config) => openLoopback(config, board.settings().gatewayToken),
  };
  const activity = watchActivity(runtime, (event) => {
    briefer.turnEnded(event).catch((error: unknown) => warn(reportFailure(board, error).message));
    worker.nudge();
  });
  const waker = createHostWaker(ways, { board, busy: activity.busy, warn });
  const buttons = watchButtons(board, () => runtime.config.current(), process.env);
  const worker = runWorker({
    board,
    role: "gateway",
    couriers: [
      ...couriersFor(board, waker, ...outsideWakers(board, process.env)),
      ...chatCouriers(board, { host: hostChannels(runtime), findButtonObstacle: buttons.findObstacle }),
    ],
    chores: [
      hookWarningChore(runtime, warn),
      registerGatewayChore(board, runtime.state.resolveStateDir()),
      deleteIdleSessionsChore(runtime, warn),
      leaveBriefingsChore(api, board, waker),
      buttons.chore,
      digestChore(board),
      morningChore(board),
      pruneChore(board),
    ],
    facts: () => ({
      hostVersion: runtime.version,
      buttonObstacle: buttons.findObstacle(),
      holdsCalls: true,
      hookPermission: !missingHookSetting(runtime.config.current()),
    }),
    warn,
  });

  return {
    board,
    async call(name, args, caller) {
      const result = await call(board, name, args, caller);
      if (result.status === "ok") waker.noteCall(caller.conversation, name);
      return result;
    },
    brief: briefer.brief,
    wake: AsyncResource.bind((params: WakeParams) => wakeTurn(ways, params, stopping.signal)),
    async stop() {
      stopping.abort();
      activity.stop();
      await worker.stop();
      await board.close();
    },
  };
}
