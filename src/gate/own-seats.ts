import type { Board } from "../board/board.ts";
import { findStateDir } from "../config/home.ts";
import { hasWaker, outsideAgent } from "../config/outside-agents.ts";
import type { Reading } from "../config/place.ts";
import { createLookup, referenceFiles } from "../config/references.ts";
import { readSeatWord } from "../config/seats.ts";
import type { Env, Settings } from "../config/settings.ts";

/** The board as if its settings listed these seats too. An agent that they do list keeps its name. */
export function addSeats(board: Board, words: string[], env: Env): Board {
  if (words.length === 0) return board;
  const lookup = createLookup(env, referenceFiles(board.home, findStateDir(board.home, env)));
  const reading: Reading = { lookup, secrets: new Set(), warnings: new Set(), unsetWarnings: new Set() };
  const seats = words
    .flatMap((word) => readSeatWord(word) ?? [])
    .map(({ id, entry }) => [id, outsideAgent(entry, { reading, file: "--with", keys: [id] })] as const);
  const widened = new WeakMap<Settings, Settings>();
  return {
    ...board,
    settings() {
      const own = board.settings();
      const settings = widened.get(own) ?? {
        ...own,
        agents: new Map([...seats, ...own.agents]),
        secrets: [...own.secrets, ...reading.secrets],
      };
      widened.set(own, settings);
      return settings;
    },
  };
}

/** The agents whose key or program this process has. */
export async function listOwnAgents(board: Board, env: Env): Promise<string[]> {
  const { findMissingNeed } = await import("../config/agent-needs.ts");
  return [...board.settings().agents].flatMap(([id, agent]) =>
    hasWaker(agent) && !findMissingNeed(agent, env) ? id : [],
  );
}
