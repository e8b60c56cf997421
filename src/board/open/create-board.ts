import { join } from "node:path";
import { BulletinError, describeForLog } from "../../common/errors.ts";
import { findStateDir, resolveHome } from "../../config/home.ts";
import { hostAgentIds, readHostAgents } from "../../config/host-config.ts";
import { redact } from "../../config/redact.ts";
import type { Env } from "../../config/settings.ts";
import { openSettings } from "../../config/source.ts";
import { lazyStore } from "../../store/lazy-store.ts";
import type { Clock } from "../../store/store.ts";
import { type Board, listSecrets } from "../board.ts";
import { openStore } from "./open-store.ts";

export interface BoardOptions {
  home: string;
  env: Env;
  stateDir?: string;
  hostAgents?: () => string[];
  /** Told when a settings file breaks under a running process, of a damaged bulletin, and of an unexpected error. */
  onProblem?: (message: string) => void;
  clock?: Clock;
}

export function createBoard(options: BoardOptions): Board {
  const { home, clock, onProblem, hostAgents = () => [] } = options;
  const source = openSettings(home, options);
  const store = lazyStore(
    () => source.current().database,
    () => openStore(home, source.current(), clock),
  );
  const warned = new Set<string>();
  function warn(message: string): void {
    if (!warned.has(message)) onProblem?.(message);
    warned.add(message);
  }
  function logUnexpected(error: unknown): void {
    if (!(error instanceof BulletinError))
      onProblem?.(redact(`Unexpected ${describeForLog(error)}`, listSecrets(board)));
  }
  const board = {
    home,
    env: options.env,
    settings: () => source.current(),
    hostAgents,
    warn,
    logUnexpected,
    store,
    close: () => store.close(),
  };
  return board;
}

/** The mailroom as a process outside the gateway finds it. */
export function localBoard(given: string | undefined, env: Env, onProblem: (message: string) => void): Board {
  const home = resolveHome(given, env);
  const stateDir = findStateDir(home, env);
  // A mailroom somewhere else is not this host's, and neither are its agents.
  const isHosted = home === join(stateDir, "mailroom");
  const describeHostAgents = () => (isHosted ? readHostAgents(stateDir, env) : []);
  const hostAgents = (): string[] => (isHosted ? hostAgentIds(stateDir, env) : []);
  return { ...createBoard({ home, env, stateDir, hostAgents, onProblem }), describeHostAgents };
}
