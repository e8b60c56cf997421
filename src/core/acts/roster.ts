import { withOrdinaryRule } from "../advance.ts";
import { type Actor, type Bulletin, rosterOf, sameActor } from "../bulletin.ts";
import { allow, type Decision, type Refused, refuse, requireOpen, requireOperator } from "../decision.ts";
import type { BulletinEvent } from "../events.ts";
import { protocolOf } from "../protocols/index.ts";
import { silentOf } from "../tally.ts";

export const MAX_ROSTER = 1000;

export interface RosterChange {
  type: "subscribe" | "unsubscribe";
  actor: Actor;
  agentIds: string[];
}

export interface Retry {
  type: "retry";
  actor: Actor;
}

export const withoutPoster = (poster: Actor, agentIds: string[]): string[] =>
  [...new Set(agentIds)].filter((id) => !sameActor(poster, { kind: "agent", id }));

export function requireRosterSize(size: number): Refused | null {
  if (size === 0) {
    return refuse(
      "empty_roster",
      `That would leave nobody to answer (a poster does not answer its own bulletin). ` +
        `A bulletin needs at least one other subscriber.`,
    );
  }
  if (size <= MAX_ROSTER) return null;
  return refuse("limit_exceeded", `A roster holds at most ${MAX_ROSTER} agents, not ${size}. Name fewer.`);
}

const reopened = ({ round, policy }: Bulletin, afresh: boolean, nowMs: number): BulletinEvent => ({
  type: "round_reopened",
  round,
  deadlineMs: nowMs + policy.roundTimeoutMs,
  afresh,
});

function requireRightToSubscribe(bulletin: Bulletin, actor: Actor): Refused | null {
  if (actor.kind === "operator") return null;
  if (!protocolOf(bulletin).openRoster) {
    return requireOperator(
      actor,
      `add subscribers to a ${bulletin.protocol}, since that could swing the result`,
    );
  }
  if (!sameActor(actor, bulletin.poster) && !rosterOf(bulletin).includes(actor.id)) {
    return refuse(
      "forbidden",
      `Only its poster, a subscriber or an operator may add to ${bulletin.id}. Ask one.`,
    );
  }
  if (bulletin.waitingOn !== "operator") return null;
  return requireOperator(actor, "add subscribers to an escalated bulletin");
}

export function decideSubscribe(
  bulletin: Bulletin,
  { actor, agentIds }: RosterChange,
  nowMs: number,
): Decision {
  const refused = requireOpen(bulletin) ?? requireRightToSubscribe(bulletin, actor);
  if (refused) return refused;
  const roster = new Set(rosterOf(bulletin));
  const newcomers = withoutPoster(bulletin.poster, agentIds).filter((agentId) => !roster.has(agentId));
  if (newcomers.length === 0) return allow();

  const events: BulletinEvent[] = [{ type: "subscribed", agentIds: newcomers }];
  if (actor.kind === "operator" && protocolOf(bulletin).asksForAnswers) {
    events.push(reopened(bulletin, false, nowMs));
  }
  return (
    requireRosterSize(roster.size + newcomers.length) ?? allow(...withOrdinaryRule(bulletin, events, nowMs))
  );
}

export function decideUnsubscribe(
  bulletin: Bulletin,
  { actor, agentIds }: RosterChange,
  nowMs: number,
): Decision {
  const refused = requireOperator(actor, "unsubscribe an agent");
  if (refused) return refused;
  const roster = rosterOf(bulletin);
  const active = new Map(bulletin.subscribers.map((each) => [each.agentId, each.active]));
  const stranger = agentIds.find((agentId) => !active.has(agentId));
  if (stranger !== undefined) {
    return refuse(
      "not_subscribed",
      `${stranger} is not subscribed to ${bulletin.id}. Name one of: ${roster.join(", ")}.`,
    );
  }
  const leaving = [...new Set(agentIds)].filter((agentId) => active.get(agentId));
  if (leaving.length === 0) return allow();
  return (
    requireOpen(bulletin) ??
    requireRosterSize(roster.length - leaving.length) ??
    allow(...withOrdinaryRule(bulletin, [{ type: "unsubscribed", agentIds: leaving }], nowMs))
  );
}

export function decideRetry(bulletin: Bulletin, { actor }: Retry, nowMs: number): Decision {
  const refused = requireOperator(actor, "retry a round") ?? requireOpen(bulletin);
  if (refused) return refused;
  if (!protocolOf(bulletin).asksForAnswers || silentOf(bulletin).length === 0) {
    return refuse(
      "nothing_to_retry",
      `Nobody owes ${bulletin.id} an answer, so there is nobody to wake. Amend it, add a subscriber, or rule on it.`,
    );
  }
  return allow(...withOrdinaryRule(bulletin, [reopened(bulletin, true, nowMs)], nowMs));
}
