import { type Quote, quoteUnreadable } from "../account/quotes.ts";
import { wakeOf } from "../account/views/wake.ts";
import { requireBulletin } from "../board/access/visibility.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { keyOf } from "../core/bulletin.ts";
import { loadWakes } from "../store/wakes.ts";
import { type Client, readFullBulletin } from "./client.ts";
import { findMismatch, type Terms } from "./terms.ts";

/** Something that an agent said, and that became no answer. Only an operator gets the words. */
export interface Uncounted {
  agentId: string;
  quote: Quote | undefined;
}

/** A server shows wakes to operators alone. */
async function readWakes(client: Client, bulletinId: string) {
  if (client.remote) {
    const timeline = await client.attempt("timeline", { bulletinId });
    return timeline.status === "ok" ? timeline.wakes : [];
  }
  return client.board.store.read(async (tx) =>
    (await loadWakes(tx, await requireBulletin(tx, bulletinId, null))).map(wakeOf),
  );
}

/** An agent's last words on the approved text may be an objection that could not be recorded. */
async function listUncounted(client: Client, bulletin: FullBulletin): Promise<Uncounted[]> {
  const { id, revision, responses, critiques } = bulletin;
  const answered = new Set([...responses, ...critiques].map(keyOf));
  const wakes = (await readWakes(client, id)).filter((wake) => wake.revision === revision);
  const isOperator = client.remote || client.caller.actor.kind === "operator";
  const unrecorded = new Map<string, (typeof wakes)[number]>();
  for (const wake of wakes) {
    // A webhook may acknowledge in words of its own, and then answer.
    const isOutdone = wake.failure === null && answered.has(keyOf(wake));
    if (wake.output !== null && !isOutdone) unrecorded.set(keyOf(wake), wake);
    else if (wake.endedAt !== null && wake.failure === null) unrecorded.delete(keyOf(wake));
  }
  return [...unrecorded.values()].map((wake) => ({
    agentId: wake.agentId,
    quote: isOperator ? quoteUnreadable([wake], revision)[0] : undefined,
  }));
}

const listLateObjections = ({ responses, critiques }: FullBulletin) =>
  [...responses, ...critiques].filter(
    ({ late, position }) => late && (position === "oppose" || position === "partial"),
  );

export type GateVerdict = "passed" | "refused" | "open";

/** Whether the bulletin, as it stands, passes a gate on these terms, and what its approval left out. */
export async function judgeOutcome(client: Client, bulletinId: string, terms: Terms) {
  const result = await readFullBulletin(client, bulletinId);
  const [bulletin] = result.bulletins;
  const { approved, status } = bulletin;
  const mismatch = findMismatch(bulletin, terms);
  const verdict: GateVerdict = approved && !mismatch ? "passed" : status === "closed" ? "refused" : "open";
  return {
    result,
    verdict,
    mismatch,
    lateObjections: approved ? listLateObjections(bulletin) : [],
    uncounted: approved ? await listUncounted(client, bulletin) : [],
  };
}
