import {
  type Actor,
  approvalOf,
  type Bulletin,
  closedInFavour,
  isPendingClaim,
  rosterOf,
  sameActor,
} from "./bulletin.ts";
import type { BulletinEvent } from "./events.ts";
import { protocolOf } from "./protocols/index.ts";
import { posterWaitOf } from "./situation.ts";
import { pendingOf } from "./tally.ts";

export type TellReason = "closed" | "escalated" | "poster_asked" | "late_objection";
export type AlertReason = TellReason | "dissent" | "amended" | "withdrawn";

/** Who must hear of a change. The thread hears of every event, so it is not listed. */
export type Effect =
  | { type: "stop_wakes"; agentIds: string[] | "all" }
  /** Unlike `stop_wakes`, it leaves dead letters for an operator to see and resend. */
  | { type: "drop_pending_wakes" }
  | { type: "wake"; agentIds: string[]; afresh: boolean }
  | { type: "put_before"; agentIds: string[] }
  | { type: "tell_poster"; reason: TellReason; event: BulletinEvent }
  | { type: "alert_operators"; reason: AlertReason; event: BulletinEvent };

const STARTS_ASKING = new Set([
  "posted",
  "critique_opened",
  "contested",
  "round_reopened",
  "amended",
  "clock_started",
]);

function wakeEffects(before: Bulletin | null, after: Bulletin, events: BulletinEvent[]): Effect[] {
  const effects: Effect[] = [];
  const sameStage = before?.round === after.round && before.revisions === after.revisions;
  if (before && (!sameStage || (before.roundOpen && !after.roundOpen))) {
    effects.push({ type: "stop_wakes", agentIds: "all" });
  } else {
    const done = events.flatMap((event) => {
      if (event.type === "unsubscribed") return event.agentIds;
      return event.type === "answered" && !event.vote.late ? [event.vote.agentId] : [];
    });
    if (done.length > 0) effects.push({ type: "stop_wakes", agentIds: done });
  }

  // The question is now an operator's, whose retry wakes the silent again.
  if (after.escalation?.reason === "absent" && events.some(({ type }) => type === "escalated"))
    effects.push({ type: "drop_pending_wakes" });

  const everyone = events.some(({ type }) => STARTS_ASKING.has(type));
  const newcomers = new Set(events.flatMap((event) => (event.type === "subscribed" ? event.agentIds : [])));
  if (!everyone && newcomers.size === 0) return effects;

  const notice = after.waitingOn === "nobody";
  const agentIds = (notice ? rosterOf(after) : pendingOf(after)).filter(
    (id) => everyone || newcomers.has(id),
  );
  if (agentIds.length === 0) return effects;
  if (notice) effects.push({ type: "put_before", agentIds });
  if (!notice || after.urgent) {
    const afresh = events.some((event) => event.type === "round_reopened" && event.afresh);
    effects.push({ type: "wake", agentIds, afresh });
  }
  return effects;
}

function tellReason(after: Bulletin, event: BulletinEvent): TellReason | null {
  if (event.type === "closed" || event.type === "approval_taken_back") return "closed";
  // An escalation or a wait that ended in the same step is no news.
  if (event.type === "escalated" || event.type === "poster_asked") return after.closure ? null : event.type;
  if (event.type !== "answered" || !event.vote.late) return null;
  // A late reservation voids an approval that has yet to be used, as an objection does.
  const { position } = event.vote;
  const lateObjection = position === "oppose" || (position === "partial" && protocolOf(after).approvalLapses);
  return lateObjection && closedInFavour(after) ? "late_objection" : null;
}

function alertReason(
  before: Bulletin | null,
  after: Bulletin,
  event: BulletinEvent,
  actor: Actor | null,
): AlertReason | null {
  if (event.type === "dissent_alerted") return "dissent";
  if (before?.waitingOn === "operator" && actor?.kind === "agent") {
    if (event.type === "amended") return "amended";
    if (event.type === "closed" && event.closure.resolution === "withdrawn") return "withdrawn";
  }
  const reason = tellReason(after, event);
  const isObjection =
    event.type === "poster_asked" || (event.type === "escalated" && event.reason === "opposed");
  if (isObjection && !posterWaitOf(after).pagesOperators) return null;
  if (reason === "escalated" || reason === "closed") return reason;
  // An operator who posted has no conversation to be told in.
  return after.poster.kind === "operator" ? reason : null;
}

/** Those who learn of an event at their next turn: objectors of the outcome, and a raiser of its condition. */
function findConcerned({ votes, conditions, claim }: Bulletin, event: BulletinEvent): string[] {
  if (event.type === "approval_taken_back" || (event.type === "closed" && !claim))
    return votes
      .filter(({ position }) => position === "oppose" || position === "partial")
      .map(({ agentId }) => agentId);
  if (event.type !== "condition_fulfilled") return [];
  const source = conditions.find(({ id }) => id === event.conditionId)?.source;
  const raiser = source && "agentId" in source ? [source.agentId] : [];
  return raiser.filter((id) => !sameActor(event.by, { kind: "agent", id }));
}

function findPostersNews(before: Bulletin | null, after: Bulletin, event: BulletinEvent): TellReason | null {
  if (event.type === "condition_fulfilled") {
    const wasClaimed = isPendingClaim(before?.conditions.find(({ id }) => id === event.conditionId)?.claim);
    return wasClaimed || (protocolOf(after).approvalLapses && approvalOf(after)) ? "closed" : null;
  }
  // The bulletin that has the condition tells of a claim that is met or moot, since only it knows what is left.
  const isToldByParent =
    after.claim &&
    event.type === "closed" &&
    (closedInFavour(after) || (event.closure.resolution === "withdrawn" && event.closure.by === null));
  return isToldByParent ? null : tellReason(after, event);
}

/** `actor` is null when time alone caused the events. */
export function effectsOf(
  before: Bulletin | null,
  after: Bulletin,
  events: BulletinEvent[],
  actor: Actor | null,
): Effect[] {
  const effects = wakeEffects(before, after, events);
  for (const event of events) {
    const concerned = findConcerned(after, event);
    if (concerned.length > 0) effects.push({ type: "put_before", agentIds: [...new Set(concerned)] });
    const tell = after.poster.kind === "agent" && findPostersNews(before, after, event);
    if (tell) effects.push({ type: "tell_poster", reason: tell, event });
    const alert = alertReason(before, after, event, actor);
    if (alert) effects.push({ type: "alert_operators", reason: alert, event });
  }
  return effects;
}
