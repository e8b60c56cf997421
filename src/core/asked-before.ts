import { approvalOf, type Bulletin, closedInFavour, revisionOf, rosterOf } from "./bulletin.ts";
import type { BulletinEvent } from "./events.ts";
import { evolveAll } from "./evolve.ts";
import { protocolOf } from "./protocols/index.ts";

// These rules keep an agent from getting round a "no" by asking the same thing again.

/** One time that a text was put to others: a revision of some bulletin. */
export interface Asking {
  bulletin: Bulletin;
  revision: number;
  atMs: number;
}

/** A closure settles only the text that the bulletin held then. */
const closureOn = ({ bulletin, revision }: Asking): Bulletin["closure"] =>
  revision === revisionOf(bulletin) ? bulletin.closure : null;

/** When it was last before anyone. Going stale is nobody's word on it. */
function lastHeardMs(asking: Asking): number {
  const closure = closureOn(asking);
  if (closure) return closure.resolution === "stale" ? asking.atMs : closure.atMs;
  return asking.revision === revisionOf(asking.bulletin) ? Infinity : asking.atMs;
}

/** The askings since `sinceMs` that no later approval has settled. Give one poster's, oldest first. */
export function findUnapproved(askings: Asking[], sinceMs: number): Asking[] {
  const approved = askings.findLastIndex((each) => closureOn(each) && approvalOf(each.bulletin));
  return askings
    .slice(approved + 1)
    .filter((each) => protocolOf(each.bulletin).asksForAnswers && lastHeardMs(each) > sinceMs);
}

export const everyoneAsked = (askings: Asking[]): string[] => [
  ...new Set(askings.flatMap(({ bulletin }) => rosterOf(bulletin))),
];

/** The bulletin on which an operator rejected this text since `sinceMs`, unless a later ruling approved it. */
export function findRejection(askings: Asking[], sinceMs: number): Bulletin | undefined {
  const [latest] = askings
    .flatMap((asking) => {
      const closure = closureOn(asking);
      return closure?.verdict && closure.atMs > sinceMs ? [{ ...closure, bulletin: asking.bulletin }] : [];
    })
    .toReversed()
    .toSorted((a, b) => b.atMs - a.atMs);
  return latest?.verdict === "reject" ? latest.bulletin : undefined;
}

/** Whether `events` would pass an agent's text with no operator's word. */
export function passesWithoutOperator(bulletin: Bulletin, events: BulletinEvent[], nowMs: number): boolean {
  const closed = events.find((event) => event.type === "closed");
  if (!closed || bulletin.poster.kind === "operator" || closed.closure.by?.kind === "operator") return false;
  return closedInFavour(evolveAll(bulletin, events, nowMs));
}

/** `events`, with an escalation in place of their closure. */
export function escalateInsteadOfClosing(
  { escalation, policy }: Bulletin,
  events: BulletinEvent[],
  nowMs: number,
): BulletinEvent[] {
  const rest = events.filter(({ type }) => type !== "closed");
  const reopened = rest.some(({ type }) => type === "round_reopened");
  if (escalation?.reason === "rejected_before" && !reopened) return rest;
  return [
    ...rest,
    { type: "escalated", reason: "rejected_before", deadlineMs: nowMs + policy.escalationTimeoutMs },
  ];
}
