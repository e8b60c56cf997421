import { type Bulletin, answerKeyOf } from "../../core/bulletin.ts";
import type { BulletinEvent, RecordedEvent } from "../../core/events.ts";
import { evolve } from "../../core/evolve.ts";

import { protocolOf } from "../../core/protocols/index.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import { detailOf, type Texts } from "../../account/views/detail.ts";
import type { Detail } from "../../account/views/schemas.ts";

/** The escalation channel is read as an operator. */
export const CHAT_READER = { kind: "operator", id: "chat" } as const;

/** A thread sees sealed answers too, but anyone in its channel reads it. */
const THREAD_READER = { ...CHAT_READER, isOverheard: true };

function asPosted(now: Bulletin, events: RecordedEvent[], topic: string): Bulletin {
  const firstMove = new Map<string, "subscribed" | "unsubscribed">();
  for (const event of events.toReversed()) {
    if ("agentIds" in event) for (const agentId of event.agentIds) firstMove.set(agentId, event.type);
  }
  const opened = events.some(({ type }) => type === "critique_opened" || type === "contested");
  return {
    ...now,
    topic,
    revisions: now.revisions.slice(0, 1),
    subscribers: now.subscribers
      .filter(({ agentId }) => firstMove.get(agentId) !== "subscribed")
      .map((subscriber) => ({ ...subscriber, active: true })),
    votes: [],
    // An import can start in the critique round.
    round: opened ? "discussion" : now.round,
    discussedRevision: opened ? null : now.discussedRevision,
    roundOpen: true,
    waitingOn: protocolOf(now).asksForAnswers ? "subscribers" : "nobody",
    deadlineMs: null,
    escalation: null,
    closure: null,
    conditions: [],
    notes: [],
    takenBack: undefined,
    heldCall: now.heldCall && { ...now.heldCall, usedAtMs: null, voided: undefined },
  };
}

/**
 * The bulletin just after `events[index]`. A thread that catches up after an outage must show each
 * escalation as it was, and a message that is repeated must be the same message.
 */
export function detailAfter(stored: Stored, texts: Texts, events: RecordedEvent[], index: number): Detail {
  let bulletin = asPosted(stored.bulletin, events, texts.revisions[0]?.topic ?? stored.bulletin.topic);
  for (const event of events.slice(0, index + 1)) {
    if (event.type === "posted") continue;
    // Of the text that history leaves out, `evolve` reads only an amendment's topic.
    const text = event.type === "amended" ? texts.revisions[event.revision - 1] : undefined;
    // The only time that a message shows is when an approval lapses, which follows from the closure's.
    bulletin = evolve(bulletin, { ...event, text } as BulletinEvent, stored.bulletin.closure?.atMs ?? 0);
  }
  const votes = new Map(bulletin.votes.map((vote) => [answerKeyOf(vote), vote]));
  const answers = texts.answers.flatMap((answer) => {
    const vote = votes.get(answerKeyOf(answer));
    return vote ? [{ ...answer, ...vote }] : [];
  });
  const revisions = texts.revisions.slice(0, bulletin.revisions.length);
  // The readers of this board's thread may be no readers of another board's.
  const carried = texts.carried.filter(({ isPrivate }) => !isPrivate);
  // Wakes go on ending after the event, so their figures would change a repeated message.
  return detailOf({ ...stored, bulletin }, { answers, revisions, wakes: [], carried }, THREAD_READER);
}
