import type { Context } from "../../board/board.ts";
import { type Asker, findAskedBefore } from "../../board/change/asked-before.ts";
import { commit } from "../../board/change/commit.ts";
import { couldPass, findNews, putAgain } from "../../core/acts/put-again.ts";
import { type Bulletin, type HeldCall, sameActor } from "../../core/bulletin.ts";
import type { Evidence } from "../../core/evidence.ts";
import { judgeCall } from "../../core/protocols/held-call.ts";
import { saveEvidence } from "../../store/evidence.ts";
import { loadRevisions, type Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";

// What a repeated call's fresh evidence does to the bulletins on it. Lock them first.

/** The news for which this refusal no longer answers the asker's call. Null if it still does. */
export async function findCauseToAskAgain(
  tx: Tx,
  context: Context,
  bulletin: Bulletin,
  asker: Asker & { heldCall: HeldCall },
  { grounds }: Evidence,
): Promise<string | null> {
  const { waitingOn, poster, heldCall } = bulletin;
  const isRefused =
    waitingOn === "poster" || waitingOn === "operator" || judgeCall(bulletin, tx.nowMs) === "refused";
  if (!isRefused || !sameActor(poster, asker.poster)) return null;
  const news = findNews(bulletin, grounds, heldCall?.key !== asker.heldCall.key);
  if (news === null || waitingOn !== "operator") return news;
  // Where only an operator can approve it, to ask again would only page them again.
  const { escalation, rejection } = await findAskedBefore(tx, context, asker);
  return escalation || rejection || !couldPass(bulletin, grounds) ? null : news;
}

/** Puts an open bulletin to the same reviewers again. */
export async function askAgain(
  tx: Tx,
  context: Context,
  stored: Stored,
  evidence: Evidence,
  note: string,
): Promise<Stored> {
  const body = (await loadRevisions(tx, stored.seq)).at(-1)?.body ?? "";
  await saveEvidence(tx, stored.seq, evidence);
  return commit(
    tx,
    stored,
    putAgain(stored.bulletin, { grounds: evidence.grounds, body, note }, tx.nowMs),
    context,
  );
}

/** Tells the reviewers of a call why they are asked about it once more. */
export function noteChange(evidence: Evidence, { id }: Bulletin): Evidence {
  const text = `This call was approved as ${id}. What it runs or touches has changed since, so that approval is void.`;
  return { ...evidence, parts: [{ kind: "touches", source: "the board", text }, ...evidence.parts] };
}
