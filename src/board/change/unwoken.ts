import { listNames, sentences } from "../../account/phrases.ts";
import { readSeatWord } from "../../config/seats.ts";
import type { Silence } from "../../core/silence.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import { loadOrigin } from "../../store/origins.ts";
import { loadSilences } from "../../store/silences.ts";
import type { Tx } from "../../store/store.ts";
import { describeKeptBack } from "../../account/posted.ts";
import { loadKnownAgents } from "../access/agents.ts";
import type { Context } from "../board.ts";

export interface Asked {
  stored: Stored;
  agentIds: string[];
}

/** Says which of the agents just asked will get no wake, for now or at all. Empty if all will. */
export async function describeUnwoken(
  tx: Tx,
  { board, caller, settings }: Context,
  asked: Asked[],
): Promise<string> {
  const { wakeable } = await loadKnownAgents(tx, board, settings);
  const keptBack = new Map<string, Silence>();
  const isTakenOn = ({ agentId, reason }: Silence) =>
    reason === "no_worker" && caller.wakes?.includes(agentId);
  for (const { stored, agentIds } of asked) {
    // The seats that `ask --with` named are in no settings, and `bulletin wait` still wakes them.
    for (const word of (await loadOrigin(tx, stored.seq))?.seats ?? []) {
      const seat = readSeatWord(word);
      if (seat) wakeable.add(seat.id);
    }
    const expected = new Set(agentIds.filter((agentId) => wakeable.has(agentId)));
    for (const silence of (await loadSilences(tx, stored)).unheard)
      if (expected.has(silence.agentId) && !isTakenOn(silence)) keptBack.set(silence.agentId, silence);
  }
  const unreachable = [...new Set(asked.flatMap(({ agentIds }) => agentIds))].filter(
    (id) => !wakeable.has(id),
  );
  return sentences(
    describeKeptBack([...keptBack.values()]),
    unreachable.length > 0 && `Nothing can wake ${listNames(unreachable)}; they must look for it themselves.`,
  );
}
