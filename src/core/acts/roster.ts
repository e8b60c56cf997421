import { appendVerdict } from "../advance.ts";
import { type Actor, type Bulletin, rosterOf, sameActor } from "../bulletin.ts";
import { allow, type Decision, refuse } from "../decision.ts";
import type { BulletinEvent } from "../events.ts";
import { PERMISSIONS, requireRosterSize } from "../permissions.ts";
import { protocolOf } from "../protocols/index.ts";
import { situationOf } from "../situation.ts";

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

const reopened = ({ round, policy }: Bulletin, afresh: boolean, nowMs: number): BulletinEvent => ({
  type: "round_reopened",
  round,
  deadlineMs: nowMs + policy.roundTimeoutMs,
  afresh,
});

export function decideSubscribe(
  bulletin: Bulletin,
  { actor, agentIds }: RosterChange,
  nowMs: number,
): Decision {
  const now = situationOf(bulletin);
  const refused = PERMISSIONS.subscribe.when(now) ?? PERMISSIONS.subscribe.who(now, actor);
  if (refused) return refused;
  const roster = new Set(rosterOf(bulletin));
  const newcomers = withoutPoster(bulletin.poster, agentIds).filter((agentId) => !roster.has(agentId));
  if (newcomers.length === 0) return allow();

  const events: BulletinEvent[] = [{ type: "subscribed", agentIds: newcomers }];
  if (actor.kind === "operator" && protocolOf(bulletin).asksForAnswers) {
    events.push(reopened(bulletin, false, nowMs));
  }
  return (
    requireRosterSize(roster.size + newcomers.length) ?? allow(...appendVerdict(bulletin, events, nowMs))
  );
}

export function decideUnsubscribe(
  bulletin: Bulletin,
  { actor, agentIds }: RosterChange,
  nowMs: number,
): Decision {
  const now = situationOf(bulletin);
  const refused = PERMISSIONS.unsubscribe.who(now, actor);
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
    PERMISSIONS.unsubscribe.when(now) ??
    requireRosterSize(roster.length - leaving.length) ??
    allow(...appendVerdict(bulletin, [{ type: "unsubscribed", agentIds: leaving }], nowMs))
  );
}

export function decideRetry(bulletin: Bulletin, { actor }: Retry, nowMs: number): Decision {
  const now = situationOf(bulletin);
  return (
    PERMISSIONS.retry.who(now, actor) ??
    PERMISSIONS.retry.when(now) ??
    allow(...appendVerdict(bulletin, [reopened(bulletin, true, nowMs)], nowMs))
  );
}
