import type { Env } from "../../config/settings.ts";
import { openSettings } from "../../config/source.ts";
import { lazyStore } from "../../store/lazy-store.ts";
import type { Clock } from "../../store/store.ts";
import type { Board } from "../board.ts";
import { openStore } from "./open-store.ts";

export interface BoardOptions {
  home: string;
  env: Env;
  stateDir?: string;
  hostAgents?: () => string[];
  /** Told when a settings file breaks under a running process, and of a damaged bulletin. */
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
  return { home, settings: () => source.current(), hostAgents, warn, store, close: () => store.close() };
}
