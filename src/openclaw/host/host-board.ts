import type { Board } from "../../board/board.ts";
import { createBoard } from "../../board/open/create-board.ts";
import { resolveHome } from "../../config/home.ts";
import { describeAgents } from "../../config/host-config.ts";
import { agentsOf } from "./host-config.ts";
import type { PluginApi } from "./host.ts";
import { openConversation } from "../conversation.ts";
import { openTranscript } from "../../guards/evidence/talk/transcript.ts";
import { gatherAgain } from "../../guards/evidence/gather.ts";

/** The host is asked for its state folder, since `--profile` and `--dev` move it. */
export function createHostBoard({ runtime, logger }: PluginApi): Board {
  const stateDir = runtime.state.resolveStateDir();
  const board = createBoard({
    home: resolveHome(undefined, { ...process.env, OPENCLAW_STATE_DIR: stateDir }),
    env: process.env,
    stateDir,
    hostAgents: () => agentsOf(runtime.config.current()),
    onProblem: (message) => logger.warn(`bulletin-tools: ${message}`),
  });
  return {
    ...board,
    gatherAgain: (earlier) =>
      gatherAgain(board, earlier, (address) => openConversation(runtime, address) ?? openTranscript(address)),
    describeHostAgents: () => describeAgents(runtime.config.current(), stateDir, process.env),
  };
}
