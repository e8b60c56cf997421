import {
  type Bulletin,
  type Condition,
  isPendingClaim,
  revisionOf,
  type Subscriber,
  type Vote,
} from "./bulletin.ts";
import type { BulletinEvent } from "./events.ts";
import { protocolOf } from "./protocols/index.ts";

const unseal = (votes: Vote[]): Vote[] =>
  votes.map((vote) => (vote.sealed ? { ...vote, sealed: false } : vote));

const endRound = (bulletin: Bulletin): Bulletin => ({
  ...bulletin,
  roundOpen: false,
  votes: unseal(bulletin.votes),
});

const askSubscribers = (
  { unheard: _unheard, firstDeadlineMs: _first, ...bulletin }: Bulletin,
  deadlineMs: number | null,
): Bulletin => ({
  ...bulletin,
  roundOpen: true,
  waitingOn: bulletin.waitingOn === "nobody" ? "nobody" : "subscribers",
  deadlineMs,
  escalation: null,
});

const openCritique = (bulletin: Bulletin, deadlineMs: number): Bulletin => ({
  ...askSubscribers(endRound(bulletin), deadlineMs),
  round: "critique",
  discussedRevision: bulletin.discussedRevision ?? revisionOf(bulletin),
  dissentAlerted: false,
});

const backToDiscussion = (bulletin: Bulletin): Bulletin => ({
  ...bulletin,
  round: "discussion",
  discussedRevision: null,
  subscribers: bulletin.subscribers.map((each) =>
    each.joinedIn === "discussion" ? each : { ...each, joinedIn: "discussion" },
  ),
});

function reopenVotes(bulletin: Bulletin): Vote[] {
  return bulletin.votes.map((vote) =>
    vote.round === bulletin.round && vote.revision === revisionOf(bulletin)
      ? { ...vote, late: false, sealed: bulletin.policy.sealed }
      : vote,
  );
}

function setActive({ subscribers, round }: Bulletin, agentIds: string[], active: boolean): Subscriber[] {
  const named = new Set(agentIds);
  const known = subscribers.map((subscriber) =>
    named.delete(subscriber.agentId) ? { ...subscriber, active } : subscriber,
  );
  return [...known, ...[...named].map((agentId) => ({ agentId, joinedIn: round, active }))];
}

const dropPending = (claim: Condition["claim"]): Condition["claim"] =>
  isPendingClaim(claim) ? { ...claim, status: "dropped" } : claim;

/** Parts that an event leaves alone keep their identity, which is how the store knows what to write. */
export function evolve(bulletin: Bulletin, event: BulletinEvent, nowMs: number): Bulletin {
  switch (event.type) {
    case "posted":
      return event.bulletin;
    case "answered":
      return { ...bulletin, votes: [...bulletin.votes, event.vote] };
    case "answer_returned":
      return { ...bulletin, returned: [...(bulletin.returned ?? []), event.to] };
    case "critique_opened":
      return openCritique(bulletin, event.deadlineMs);
    case "contested": {
      const { by, note: text, revision } = event;
      const restated = bulletin.revisions.slice(-1).map((last) => ({ ...last, by }));
      return {
        ...openCritique(bulletin, event.deadlineMs),
        revisions:
          revision > revisionOf(bulletin) ? [...bulletin.revisions, ...restated] : bulletin.revisions,
        notes: [...(bulletin.notes ?? []), { by, text, revision, atMs: nowMs }],
      };
    }
    case "round_reopened":
      return { ...askSubscribers(bulletin, event.deadlineMs), votes: reopenVotes(bulletin) };
    case "clock_started":
      return { ...bulletin, deadlineMs: event.deadlineMs };
    case "deadline_moved": {
      const firstDeadlineMs = bulletin.firstDeadlineMs ?? bulletin.deadlineMs ?? event.deadlineMs;
      return { ...bulletin, firstDeadlineMs, deadlineMs: event.deadlineMs };
    }
    case "dissent_alerted":
      return { ...bulletin, dissentAlerted: true };
    case "poster_asked":
      return { ...endRound(bulletin), waitingOn: "poster", deadlineMs: event.deadlineMs, escalation: null };
    case "escalated":
      return {
        ...(event.reason === "absent" ? bulletin : endRound(bulletin)),
        ...(event.unheard && { unheard: event.unheard }),
        waitingOn: "operator",
        deadlineMs: event.deadlineMs,
        escalation: { reason: event.reason, atMs: nowMs },
      };
    case "subscribed":
    case "unsubscribed":
      return { ...bulletin, subscribers: setActive(bulletin, event.agentIds, event.type === "subscribed") };
    case "amended":
      return {
        ...askSubscribers(
          protocolOf(bulletin).poster.amendmentRestarts ? backToDiscussion(bulletin) : bulletin,
          event.deadlineMs,
        ),
        topic: event.text.topic,
        revisions: [
          ...bulletin.revisions,
          {
            options: event.options,
            ...(event.attachments && { attachments: event.attachments }),
            digest: event.digest,
            by: event.by,
          },
        ],
        dissentAlerted: false,
      };
    case "closed":
      return {
        ...endRound(bulletin),
        ...(event.unheard && { unheard: event.unheard }),
        waitingOn: null,
        deadlineMs: null,
        escalation: null,
        closure: { ...event.closure, atMs: nowMs },
        conditions: event.conditions,
      };
    case "condition_fulfilled": {
      const fulfilled = { by: event.by, note: event.note, atMs: nowMs };
      const conditions = bulletin.conditions.map((each) =>
        each.id === event.conditionId ? { ...each, fulfilled, claim: dropPending(each.claim) } : each,
      );
      return { ...bulletin, conditions };
    }
    case "erased":
      return { ...bulletin, erasedAtMs: nowMs };
    case "claim_changed": {
      const { conditionId, claimId: id, status } = event;
      const conditions = bulletin.conditions.map((each) => {
        const refusals = (each.claim?.refusals ?? 0) + Number(status === "refused");
        return each.id === conditionId ? { ...each, claim: { id, status, refusals } } : each;
      });
      return { ...bulletin, conditions };
    }
    case "approval_taken_back":
      return {
        ...bulletin,
        takenBack: { by: event.by, note: event.note, atMs: nowMs },
        conditions: bulletin.conditions.map((each) => ({ ...each, claim: dropPending(each.claim) })),
      };
    case "evidence_gathered":
      return { ...bulletin, heldCall: bulletin.heldCall && { ...bulletin.heldCall, grounds: event.grounds } };
    case "approval_voided":
      return { ...bulletin, heldCall: bulletin.heldCall && { ...bulletin.heldCall, voided: true } };
    case "approval_used":
      return { ...bulletin, heldCall: bulletin.heldCall && { ...bulletin.heldCall, usedAtMs: nowMs } };
  }
}

export const evolveAll = (bulletin: Bulletin, events: BulletinEvent[], nowMs: number): Bulletin =>
  events.reduce((state, event) => evolve(state, event, nowMs), bulletin);
