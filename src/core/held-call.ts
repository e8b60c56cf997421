import { approvalOf, type Bulletin, closedInFavour } from "./bulletin.ts";
import { standingOf } from "./standing.ts";

/**
 * What a held call's bulletin means for the same call, made now.
 * A `spent` one neither allows the call nor keeps it from being asked again.
 */
export type CallState = "undecided" | "approved" | "conditional" | "refused" | "spent";

/** Whoever approved it could not weigh an objection that came afterwards. */
const isObjectedSince = ({ votes }: Bulletin, closedAtMs: number): boolean =>
  standingOf(votes).some(({ position, late, atMs }) => position === "oppose" && late && atMs >= closedAtMs);

/** When an unused approval lapses. Its time runs from the last condition's fulfilment. Null if there is none to use. */
export function findApprovalEndMs(bulletin: Bulletin): number | null {
  const { heldCall, closure, conditions } = bulletin;
  if (!heldCall || !closure || !approvalOf(bulletin)) return null;
  if (heldCall.usedAtMs !== null || isObjectedSince(bulletin, closure.atMs)) return null;
  return Math.max(closure.atMs, ...conditions.map((each) => each.fulfilled?.atMs ?? 0)) + heldCall.validForMs;
}

/** Expects a bulletin with nothing overdue. */
export function judgeCall(bulletin: Bulletin, nowMs: number): CallState {
  const { heldCall, closure, policy } = bulletin;
  if (!heldCall) return "spent";
  if (!closure) return "undecided";
  if (approvalOf(bulletin)) return nowMs < (findApprovalEndMs(bulletin) ?? 0) ? "approved" : "spent";
  // A condition that nobody ever fulfils must not bar the call for good.
  if (closedInFavour(bulletin))
    return nowMs < closure.atMs + policy.escalationTimeoutMs ? "conditional" : "spent";
  return closure.resolution !== "stale" && nowMs < closure.atMs + heldCall.validForMs ? "refused" : "spent";
}
