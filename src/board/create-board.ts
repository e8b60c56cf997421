import type { Env } from "../config/settings.ts";
import { openSettings } from "../config/source.ts";
import { lazyStore } from "../store/lazy-store.ts";
import type { Clock } from "../store/store.ts";
import type { Board } from "./board.ts";
import { openStore } from "./open-store.ts";

export interface BoardOptions {
  home: string;
  env: Env;
  stateDir?: string;
  hostAgents?: () => string[];
  /** Told when a settings file breaks under a running process. */
  onProblem?: (message: string) => void;
  clock?: Clock;
}

export function createBoard(options: BoardOptions): Board {
  const { home, clock, hostAgents = () => [] } = options;
  const source = openSettings(home, options);
  const store = lazyStore(
    () => source.current().database,
    () => openStore(home, source.current(), clock),
  );
  return { home, settings: () => source.current(), hostAgents, store, close: () => store.close() };
}
