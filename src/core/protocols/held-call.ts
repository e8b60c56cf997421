import { approvalOf, type Bulletin, closedInFavour } from "../bulletin.ts";
import { allAnswered, standingOf, type Tally, countStandingDissent } from "../tally.ts";
import {
  ASK_POSTER,
  close,
  escalate,
  type PosterWait,
  type Protocol,
  type Verdict,
  WAIT,
} from "./protocol.ts";
import { review } from "./review.ts";

const weigh =
  (onObjection: Verdict, onReservation: Verdict) =>
  (tally: Tally): Verdict => {
    const { count, roster } = countStandingDissent(tally);
    if (!allAnswered(tally)) return WAIT;
    if (count.oppose > 0) return onObjection;
    if (count.partial > 0) return onReservation;
    return count.align === roster ? close("consensus") : escalate("abstained");
  };

const atDeadline = (): Verdict => escalate("absent");

// An agent that lets the objections to its held call stand has done what they ask.
const untilStale: PosterWait = {
  lastsMs: ({ heldCall, policy }) => heldCall?.validForMs ?? policy.roundTimeoutMs,
  otherwise: close("stale"),
  pagesOperators: true,
};

/** The review of a held call. Nothing can be amended or accepted, so what survives a contest goes to an operator. */
export const heldReview: Protocol = {
  ...review,
  stakes:
    "The call runs, once, only if every subscriber aligns. Objections and reservations go back to its agent.",
  needsEveryVote: true,
  needsPlainYes: true,
  // Otherwise the agent whose call is held could approve it in its reviewers' names.
  needsProvenNames: true,
  approvalLapses: true,
  hasEvidence: true,
  releasesCall: true,
  poster: {
    ...review.poster,
    // An approval covers the exact call that its reviewers saw, with no condition of the agent's choosing.
    fixedText: {
      what: "a held call",
      remedy: "Meet the objections and contest it, withdraw it, or make a different call.",
    },
    toldByHook: true,
    waits: { agent: untilStale, operator: untilStale },
  },
  rounds: {
    discussion: { onAnswers: weigh(ASK_POSTER, ASK_POSTER), atDeadline },
    critique: { onAnswers: weigh(escalate("opposed"), escalate("too_many_partials")), atDeadline },
  },
};

/**
 * What a held call's bulletin means for the same call, made now.
 * A `spent` one neither allows the call nor keeps it from being asked again.
 */
export type CallState = "undecided" | "approved" | "conditional" | "refused" | "spent";

/** Whoever approved it could not weigh an objection or a reservation that came afterwards. */
export const isObjectedSince = ({ votes }: Bulletin, closedAtMs: number): boolean =>
  standingOf(votes).some(({ late, atMs }) => late && atMs >= closedAtMs);

/** Whether it is a held call that closed in favour, with conditions or without, and has neither run nor been voided. */
export const isApprovalUnused = (bulletin: Bulletin): boolean =>
  bulletin.heldCall?.usedAtMs === null && !bulletin.heldCall.voided && closedInFavour(bulletin);

/** When an unused approval lapses. Its time runs from the last condition's fulfilment. Null if there is none to use. */
export function findApprovalEndMs(bulletin: Bulletin): number | null {
  const { heldCall, closure, conditions } = bulletin;
  if (!heldCall || !closure || !approvalOf(bulletin)) return null;
  // Once it is erased, nobody can see what the approval was for.
  if (bulletin.erasedAtMs !== undefined) return null;
  if (!isApprovalUnused(bulletin) || isObjectedSince(bulletin, closure.atMs)) return null;
  return Math.max(closure.atMs, ...conditions.map((each) => each.fulfilled?.atMs ?? 0)) + heldCall.validForMs;
}

/** Expects a bulletin with nothing overdue. */
export function judgeCall(bulletin: Bulletin, nowMs: number): CallState {
  const { heldCall, closure, policy } = bulletin;
  if (!heldCall) return "spent";
  if (!closure) return "undecided";
  if (bulletin.takenBack) return nowMs < bulletin.takenBack.atMs + heldCall.validForMs ? "refused" : "spent";
  if (heldCall.voided) return "spent";
  if (approvalOf(bulletin)) return nowMs < (findApprovalEndMs(bulletin) ?? 0) ? "approved" : "spent";
  // A condition that nobody ever fulfils must not bar the call for good.
  if (closedInFavour(bulletin))
    return nowMs < closure.atMs + policy.escalationTimeoutMs ? "conditional" : "spent";
  return closure.resolution !== "stale" && nowMs < closure.atMs + heldCall.validForMs ? "refused" : "spent";
}
