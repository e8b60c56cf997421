import { type Bulletin, type EscalationReason, nextDueMs } from "./bulletin.ts";
import type { BulletinEvent } from "./events.ts";
import { evolveAll } from "./evolve.ts";
import { protocolOf } from "./protocols/index.ts";
import { close, escalate, type Verdict, WAIT } from "./protocols/protocol.ts";
import { tallyOf } from "./tally.ts";

const POSTER_HAD_ITS_TURN = new Set<EscalationReason>(["reservations_unanswered", "unresolved"]);

/** How long the poster has to move, and what happens if it does not. */
function postersTurn(bulletin: Bulletin): { lastsMs: number; otherwise: Verdict } {
  const { roundTimeoutMs, escalationTimeoutMs } = bulletin.policy;
  if (!protocolOf(bulletin).posterAnswers)
    return { lastsMs: roundTimeoutMs, otherwise: escalate("reservations_unanswered") };
  // An agent that lets the objections to its held call stand has done what they ask.
  if (bulletin.heldCall) return { lastsMs: bulletin.heldCall.validForMs, otherwise: close("stale") };
  // A person or a script reads its review's objections when it chooses, so there is nobody else to call.
  if (bulletin.poster.kind === "operator") return { lastsMs: escalationTimeoutMs, otherwise: close("stale") };
  return { lastsMs: roundTimeoutMs, otherwise: escalate("unresolved") };
}

/** A verdict as events. One that only repeats the present wait gives none, so that wait's clock stands. */
function enact(bulletin: Bulletin, verdict: Verdict, nowMs: number): BulletinEvent[] {
  const { policy, escalation, waitingOn } = bulletin;
  switch (verdict.type) {
    case "wait":
      return [];
    case "open_critique":
      return [{ type: "critique_opened", deadlineMs: nowMs + policy.roundTimeoutMs }];
    case "ask_poster":
      if (waitingOn === "poster" || (escalation && POSTER_HAD_ITS_TURN.has(escalation.reason))) return [];
      return [{ type: "poster_asked", deadlineMs: nowMs + postersTurn(bulletin).lastsMs }];
    case "escalate":
      if (escalation?.reason === verdict.reason) return [];
      return [{ type: "escalated", reason: verdict.reason, deadlineMs: nowMs + policy.escalationTimeoutMs }];
    case "close": {
      const { resolution, choice } = verdict;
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

/** `events`, followed by whatever the protocol's ordinary rule makes of the bulletin after them. */
export function withOrdinaryRule(
  bulletin: Bulletin,
  events: BulletinEvent[],
  nowMs: number,
): BulletinEvent[] {
  const after = evolveAll(bulletin, events, nowMs);
  const verdict = protocolOf(after).rounds[after.round]?.onAnswers(tallyOf(after), after.policy) ?? WAIT;
  return [...events, ...enact(after, verdict, nowMs)];
}

function verdictWhenDue(bulletin: Bulletin, dueMs: number, unwakeable: string[]): Verdict {
  if (dueMs !== bulletin.deadlineMs || bulletin.waitingOn === "operator") return close("stale");
  if (bulletin.waitingOn === "poster") return postersTurn(bulletin).otherwise;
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
  const dueMs = nextDueMs(bulletin);
  if (dueMs === null || dueMs > nowMs) return [];
  const events = enact(bulletin, verdictWhenDue(bulletin, dueMs, unwakeable), nowMs);
  return [...events, ...overdueEvents(evolveAll(bulletin, events, nowMs), nowMs, unwakeable)];
}
