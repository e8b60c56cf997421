import { type ClaimStatus, isPendingClaim } from "../core/bulletin.ts";
import type { ConditionView, Detail, Summary } from "./views/schemas.ts";

// What is said of a poster's claim that a condition is met.

export const CLAIM_STATES: Record<ClaimStatus, string> = {
  asked: "waits for its raiser",
  escalated: "waits for an operator",
  refused: "was refused",
  dropped: "ended with no decision",
};

export const describeClaim = ({ claim }: ConditionView): string =>
  claim ? ` (the claim ${claim.id} ${CLAIM_STATES[claim.status]})` : "";

/** The claims on its conditions that have yet to end. */
export const listPendingClaims = ({ conditions }: Pick<Detail, "conditions">) =>
  conditions.flatMap(({ claim }) => (isPendingClaim(claim) ? claim : []));

/** Why a claim's own bulletin closed or waits. Null where the usual words will do. */
export function explainClaim({ claim, parentId, resolution, escalation }: Summary): string | null {
  if (!claim) return null;
  const condition = `condition ${claim.conditionId} of ${parentId}`;
  if (resolution === "consensus") return `Its raiser agrees that ${condition} is met.`;
  if (resolution === "rejected") return `Its raiser says that ${condition} is not met.`;
  if (resolution === "withdrawn") return `This claim on ${condition} is no longer needed.`;
  if (escalation?.reason === "opposed")
    return `Three or more claims that ${condition} is met have been refused. To approve this one meets it.`;
  return escalation && `Its raiser has not said whether ${condition} is met. To approve this claim meets it.`;
}

/** For the poster of a claim that has ended. */
export const adviseOnClaim = ({ claim, parentId, status, approved }: Summary): string | null =>
  claim && status === "closed" && !approved
    ? `${parentId} is not approved. Do what is still missing and fulfill ${claim.conditionId} again, or tell your user.`
    : null;
