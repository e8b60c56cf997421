import { existsSync } from "node:fs";
import { inline, listNames } from "../account/phrases.ts";
import { listPendingClaims } from "../account/claims.ts";
import { type Quote, quoteUnreadable } from "../account/quotes.ts";
import { findTextRevision } from "../account/review.ts";
import { wakeOf } from "../account/views/wake.ts";
import { requireBulletin } from "../board/access/visibility.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { keyOf } from "../core/bulletin.ts";
import { loadWakes } from "../store/wakes.ts";
import { type Client, findOrigin, readFullBulletin } from "./client.ts";
import { findMismatch, type Mismatch, type Terms } from "./terms.ts";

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

/** The files behind a bulletin that `ask` posted, if they are on this machine and nobody has amended it since. */
export async function findMaterial(client: Client, bulletin: FullBulletin): Promise<Terms["material"]> {
  const { sources, reviewed } = (await findOrigin(client, bulletin.id)) ?? {};
  return sources && reviewed && reviewed.revision >= findTextRevision(bulletin) && existsSync(sources.cwd)
    ? { sources, reviewed }
    : undefined;
}

async function findChangedFiles(client: Client, { material }: Terms): Promise<Mismatch | undefined> {
  if (!material) return undefined;
  const { listChangedSince } = await import("./fingerprints.ts");
  const changed = await listChangedSince(client, material.sources, material.reviewed);
  if (changed.length === 0) return undefined;
  return {
    reason: "files_changed",
    message: `What is there now is not approved: ${listNames(changed.map(inline))} changed after it was sent. Ask about it anew.`,
  };
}

export type GateVerdict = "passed" | "refused" | "open";

/** Whether the bulletin, as it stands, passes a gate on these terms, and what its approval left out. */
export async function judgeOutcome(client: Client, bulletinId: string, terms: Terms) {
  const result = await readFullBulletin(client, bulletinId);
  const [bulletin] = result.bulletins;
  const { approved, status } = bulletin;
  const mismatch =
    findMismatch(bulletin, terms) ?? (approved ? await findChangedFiles(client, terms) : undefined);
  const isSettled = status === "closed" && listPendingClaims(bulletin).length === 0;
  const verdict: GateVerdict = approved && !mismatch ? "passed" : isSettled ? "refused" : "open";
  return {
    result,
    verdict,
    mismatch,
    lateObjections: approved ? listLateObjections(bulletin) : [],
    uncounted: approved ? await listUncounted(client, bulletin) : [],
  };
}
