import { type Answer, decideAnswer } from "./acts/answer.ts";
import {
  type Accept,
  decideAccept,
  decideErase,
  decideRule,
  decideWithdraw,
  type Erase,
  type Rule,
  type Withdraw,
} from "./acts/close.ts";
import { decideFulfill, type Fulfill } from "./acts/fulfill.ts";
import { type Amend, type Contest, decideAmend, decideContest } from "./acts/revise.ts";
import {
  decideRetry,
  decideSubscribe,
  decideUnsubscribe,
  type Retry,
  type RosterChange,
} from "./acts/roster.ts";
import type { Bulletin } from "./bulletin.ts";
import { allow, type Decision } from "./decision.ts";
import { evolveAll } from "./evolve.ts";

export type Command =
  | Answer
  | RosterChange
  | Retry
  | Amend
  | Contest
  | Accept
  | Withdraw
  | Rule
  | Fulfill
  | Erase;

function decideAct(bulletin: Bulletin, command: Command, nowMs: number): Decision {
  switch (command.type) {
    case "answer":
      return decideAnswer(bulletin, command, nowMs);
    case "subscribe":
      return decideSubscribe(bulletin, command, nowMs);
    case "unsubscribe":
      return decideUnsubscribe(bulletin, command, nowMs);
    case "retry":
      return decideRetry(bulletin, command, nowMs);
    case "amend":
      return decideAmend(bulletin, command, nowMs);
    case "contest":
      return decideContest(bulletin, command, nowMs);
    case "accept":
      return decideAccept(bulletin, command, nowMs);
    case "withdraw":
      return decideWithdraw(bulletin, command);
    case "rule":
      return decideRule(bulletin, command);
    case "erase":
      return decideErase(bulletin);
    case "fulfill":
      return decideFulfill(bulletin, command);
  }
}

/** Expects a bulletin with nothing overdue: apply `overdueEvents` first. */
export function decide(bulletin: Bulletin, command: Command, nowMs: number): Decision {
  const decision = decideAct(bulletin, command, nowMs);
  if (!decision.ok || decision.events.length === 0 || bulletin.deadlineMs !== null) return decision;
  // An imported bulletin has no deadline until someone acts on it.
  const { waitingOn, deadlineMs, policy } = evolveAll(bulletin, decision.events, nowMs);
  if (waitingOn !== "subscribers" || deadlineMs !== null) return decision;
  return allow(...decision.events, { type: "clock_started", deadlineMs: nowMs + policy.roundTimeoutMs });
}
