import {
  type Bulletin,
  countAmendmentsLeft,
  type EscalationReason,
  type HeldCall,
  revisionOf,
} from "../bulletin.ts";
import type { BulletinEvent } from "../events.ts";
import type { Grounds } from "../evidence.ts";
import { digestOf } from "../text-key.ts";

// How fresh evidence bears on a held call. An objection is met with proof, and an approval covers what was shown.

/** One change may be a slip. With a second, agents are approving one thing while another would run. */
const MOST_CHANGES = 1;

/** Why no answers can approve this call. Null if they can. */
export function findNeedOfRuling(heldCall: HeldCall | undefined): EscalationReason | null {
  if ((heldCall?.changes ?? 0) > MOST_CHANGES) return "keeps_changing";
  return heldCall?.grounds?.isWhole === false ? "not_shown" : null;
}

/** Whether the call would now run or touch something other than what was shown. Neither is known of a failed gathering. */
export function hasChanged({ heldCall }: Bulletin, { covers }: Pick<Grounds, "covers">): boolean {
  const shown = heldCall?.grounds?.covers;
  return typeof shown === "string" && covers !== null && covers !== shown;
}

/** What its reviewers have not seen, as a sentence. Of a variant, only the request can be compared. */
export function findNews({ heldCall }: Bulletin, fresh: Grounds, isVariant: boolean): string | null {
  const shown = heldCall?.grounds;
  if (!shown) return null;
  if (
    !isVariant &&
    fresh.covers !== null &&
    (fresh.covers !== shown.covers || (fresh.isWhole && !shown.isWhole))
  )
    return "What the call runs or touches is not what was shown before.";
  const hasWritten = fresh.requestMark !== null && fresh.requestMark !== shown.requestMark;
  return hasWritten ? "The user has written again." : null;
}

/** Whether its reviewers, asked again on these grounds, could end the wait for an operator. */
export function couldPass(bulletin: Bulletin, grounds: Grounds): boolean {
  const { heldCall } = bulletin;
  return countAmendmentsLeft(bulletin) !== 0 && !findNeedOfRuling(heldCall && { ...heldCall, grounds });
}

/** The same call as a new revision, so that no yes to the earlier evidence counts, and every objection stands. */
export function putAgain(
  bulletin: Bulletin,
  { grounds, body, note }: { grounds: Grounds; body: string; note: string },
  nowMs: number,
): BulletinEvent[] {
  const { topic, poster, policy } = bulletin;
  const revision = revisionOf(bulletin) + 1;
  return [
    { type: "evidence_gathered", grounds },
    {
      type: "amended",
      revision,
      options: [],
      digest: digestOf(body, String(revision)),
      by: poster,
      deadlineMs: nowMs + policy.roundTimeoutMs,
      text: { topic, body, note },
    },
  ];
}
