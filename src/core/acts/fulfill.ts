import {
  type Actor,
  approvalOf,
  type Bulletin,
  type ClaimStatus,
  closedInFavour,
  type Condition,
  isPendingClaim,
} from "../bulletin.ts";
import { allow, type Decision, refuse } from "../decision.ts";
import type { BulletinEvent } from "../events.ts";
import { requireRightToFulfill } from "../permissions.ts";
import { isApprovalUnused, isObjectedSince } from "../protocols/held-call.ts";

// A condition is met when its raiser or an operator says so. The poster's word is a claim, which is put to the
// raiser in a bulletin of its own. The condition keeps that bulletin's id and status.

export interface Fulfill {
  type: "fulfill";
  actor: Actor;
  conditionId: string;
  note: string;
  /** The id for the claim's bulletin, if this turns out to be a claim. */
  claimId: string;
}

export function findCondition({ conditions }: Bulletin, typed: string): Condition | undefined {
  const named = typed.toLowerCase();
  return conditions.find(({ id }) => id === named || id === `c${named}`);
}

export function decideFulfill(bulletin: Bulletin, { actor, conditionId, note, claimId }: Fulfill): Decision {
  const condition = findCondition(bulletin, conditionId);
  if (!condition) {
    const ids = bulletin.conditions.map(({ id }) => id).join(", ");
    return refuse(
      "unknown_condition",
      `Bulletin ${bulletin.id} has no condition ${JSON.stringify(conditionId)}. ` +
        (ids ? `Name one of: ${ids}.` : `It gets conditions only when reservations are accepted.`),
    );
  }
  const raiser = "agentId" in condition.source ? condition.source.agentId : null;
  const refused = requireRightToFulfill(bulletin.poster, actor, { id: condition.id, raiser });
  if (refused) return refused;
  if (condition.fulfilled) return allow();
  if (bulletin.takenBack) {
    return refuse(
      "closed",
      `An operator took back the approval of ${bulletin.id}, so its conditions no longer matter. Do not go ahead.`,
    );
  }
  if (actor.kind === "operator" || actor.id === raiser)
    return allow({ type: "condition_fulfilled", conditionId: condition.id, by: actor, note });
  if (isPendingClaim(condition.claim)) return allow();
  return allow({ type: "claim_changed", conditionId: condition.id, claimId, status: "asked" });
}

function readClaimStatus({ closure, waitingOn }: Bulletin): ClaimStatus {
  if (!closure) return waitingOn === "operator" ? "escalated" : "asked";
  return closure.resolution === "rejected" || closure.verdict === "reject" ? "refused" : "dropped";
}

/** What the present state of `claim` means for the bulletin that has the condition. */
export function followClaim(bulletin: Bulletin, claim: Bulletin): BulletinEvent[] {
  const condition = bulletin.conditions.find((each) => each.claim?.id === claim.id);
  if (!condition || !claim.claim || bulletin.takenBack) return [];
  const { closure } = claim;
  if (condition.fulfilled) {
    const isRetracted = closure && approvalOf(claim) && isObjectedSince(claim, closure.atMs);
    return isRetracted && isApprovalUnused(bulletin) ? [{ type: "approval_voided" }] : [];
  }
  if (closedInFavour(claim)) {
    const aligned = claim.votes.findLast(({ position }) => position === "align");
    const by = closure?.by ?? { kind: "agent", id: aligned?.agentId ?? "" };
    return [{ type: "condition_fulfilled", conditionId: condition.id, by, note: claim.claim.note }];
  }
  const status = readClaimStatus(claim);
  if (status === condition.claim?.status) return [];
  return [{ type: "claim_changed", conditionId: condition.id, claimId: claim.id, status }];
}

/** The ids of the claims that were pending `before`, and on which nothing depends any more. */
export const findMootClaims = (before: Bulletin, after: Bulletin): string[] =>
  before.conditions.flatMap(({ claim }, at) =>
    isPendingClaim(claim) && (after.takenBack || after.conditions[at]?.fulfilled) ? claim.id : [],
  );

export const dropClaim = ({ closure }: Bulletin): BulletinEvent[] =>
  closure
    ? []
    : [
        {
          type: "closed",
          closure: { resolution: "withdrawn", choice: null, by: null, note: null, verdict: null },
          conditions: [],
        },
      ];
