import { APPROVING, type Bulletin, type EscalationReason } from "./bulletin.ts";
import type { BulletinEvent } from "./events.ts";
import { evolveAll } from "./evolve.ts";
import { protocolOf } from "./protocols/index.ts";
import { escalate, type Verdict, WAIT } from "./protocols/protocol.ts";
import { findWait, posterWaitOf, situationOf } from "./situation.ts";
import { tallyOf } from "./tally.ts";
import { findNeedOfRuling } from "./acts/put-again.ts";

const POSTER_MISSED_ITS_MOVE = new Set<EscalationReason>(["reservations_unanswered", "unresolved"]);

/** A verdict as events. One that only repeats the present wait gives none, so that wait's clock stands. */
export function enact(bulletin: Bulletin, verdict: Verdict, nowMs: number): BulletinEvent[] {
  const { policy, escalation, waitingOn } = bulletin;
  switch (verdict.type) {
    case "wait":
      return [];
    case "open_critique":
      return [{ type: "critique_opened", deadlineMs: nowMs + policy.roundTimeoutMs }];
    case "ask_poster":
      if (waitingOn === "poster" || (escalation && POSTER_MISSED_ITS_MOVE.has(escalation.reason))) return [];
      return [{ type: "poster_asked", deadlineMs: nowMs + posterWaitOf(bulletin).lastsMs(bulletin) }];
    case "escalate":
      if (escalation?.reason === verdict.reason) return [];
      return [{ type: "escalated", reason: verdict.reason, deadlineMs: nowMs + policy.escalationTimeoutMs }];
    case "close": {
      const { resolution, choice } = verdict;
      const bar =
        APPROVING.includes(resolution) &&
        (tallyOf(bulletin).requiredAbstained ? "abstained" : findNeedOfRuling(bulletin.heldCall));
      if (bar) return enact(bulletin, escalate(bar), nowMs);
      return [
        {
          type: "closed",
          closure: { resolution, choice, by: null, note: null, verdict: null },
          conditions: [],
        },
      ];
    }
  }
}

/** `events`, followed by whatever the protocol makes of the bulletin after them. */
export function appendVerdict(bulletin: Bulletin, events: BulletinEvent[], nowMs: number): BulletinEvent[] {
  const after = evolveAll(bulletin, events, nowMs);
  const verdict = protocolOf(after).rounds[after.round]?.onAnswers(tallyOf(after), after.policy) ?? WAIT;
  return [...events, ...enact(after, verdict, nowMs)];
}

function weighAtDeadline(bulletin: Bulletin, unwakeable: string[]): Verdict {
  const tally = tallyOf(bulletin);
  const leftOut = new Set(unwakeable);
  const unheard = tally.silent.filter((agentId) => !leftOut.has(agentId)).length;
  return protocolOf(bulletin).rounds[bulletin.round]?.atDeadline(tally, unheard) ?? escalate("absent");
}

/**
 * Applies what is overdue, oldest first. A deadline that this starts runs from now.
 * `unwakeable` are the subscribers that were never given a way to be woken.
 */
export function overdueEvents(bulletin: Bulletin, nowMs: number, unwakeable: string[]): BulletinEvent[] {
  const wait = findWait(situationOf(bulletin));
  if (wait === null || wait.untilMs > nowMs) return [];
  const { otherwise } = wait;
  const verdict = otherwise.type === "weigh_answers" ? weighAtDeadline(bulletin, unwakeable) : otherwise;
  const events = enact(bulletin, verdict, nowMs);
  return [...events, ...overdueEvents(evolveAll(bulletin, events, nowMs), nowMs, unwakeable)];
}
