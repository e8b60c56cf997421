import { join } from "node:path";
import { resolveHome, findStateDir } from "../../config/home.ts";
import { readHostAgents } from "../../config/host-config.ts";
import type { Env } from "../../config/settings.ts";
import type { Board } from "../board.ts";
import { createBoard } from "./create-board.ts";

/** The mailroom as a process outside the gateway finds it. */
export function localBoard(given: string | undefined, env: Env, onProblem: (message: string) => void): Board {
  const home = resolveHome(given, env);
  const stateDir = findStateDir(home, env);
  // A mailroom somewhere else is not this host's, and neither are its agents.
  const describeHostAgents = () => (home === join(stateDir, "mailroom") ? readHostAgents(stateDir, env) : []);
  const hostAgents = (): string[] => describeHostAgents().map(({ id }) => id);
  return { ...createBoard({ home, env, stateDir, hostAgents, onProblem }), describeHostAgents };
}
