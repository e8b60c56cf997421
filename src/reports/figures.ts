import { isStopped } from "../account/views/summary.ts";
import { type Actor, type Bulletin, textRevision } from "../core/bulletin.ts";
import type { RecordedEvent } from "../core/events.ts";
import type { Change } from "../store/history.ts";
import type { Counted } from "../store/load-statistics.ts";
import { isTime, parseColumn } from "../store/shapes.ts";
import { type AgentFigures, isAgentFigures, measureAgents } from "./agent-figures.ts";
import { listNamedVotes } from "./counters.ts";

/** Whether the bulletin closed without ever escalating, and no operator acted on it between the post and the close. */
export function endedWithNoHuman({ closure }: Bulletin, changes: Change[]): boolean {
  // An imported ruling has no history.
  if (!closure || closure.resolution === "manual") return false;
  return !changes.some(
    ({ actor, events }) =>
      events.some(({ type }) => type === "escalated") ||
      (actor?.kind === "operator" && !events.some(({ type }) => type === "posted")),
  );
}

/** Whether the text was amended after an objection or a reservation. A sealed one is left out, or the count would reveal it. */
function wasChangedByObjection(bulletin: Bulletin): boolean {
  const amendedTo = textRevision(bulletin);
  return bulletin.votes.some(
    ({ position, revision, late, sealed }) =>
      (position === "oppose" || position === "partial") && revision < amendedTo && !late && !sealed,
  );
}

/**
 * What one bulletin adds to the statistics, apart from its wakes. It is a list because names would triple what is
 * stored and parsed. A release that changes how a figure is worked out must empty the table `figures`.
 */
export type Figures = [
  protocol: string,
  postedAtMs: number,
  resolution: string | null,
  timeToCloseMs: number,
  escalationReason: string | null,
  hadNoHuman: number,
  wasChanged: number,
  agents: AgentFigures[],
];

const TURNING_POINTS = new Set<RecordedEvent["type"]>([
  "critique_opened",
  "contested",
  "amended",
  "subscribed",
  "unsubscribed",
  "round_reopened",
  "escalated",
  "closed",
]);

const isTurningPoint = ({ events }: Change): boolean => events.some(({ type }) => TURNING_POINTS.has(type));

export function measureBulletin({ bulletin, salt, changes: all }: Counted, reader: Actor): Figures {
  const { protocol, createdAtMs, closure } = bulletin;
  const changes = all.filter(isTurningPoint);
  const escalation = changes.flatMap(({ events }) => events).findLast((event) => event.type === "escalated");
  return [
    // A claim is stored as a review, but no proposal is reviewed in it.
    bulletin.claim ? "claim" : protocol,
    createdAtMs,
    isStopped(bulletin) ? "stopped" : closure && closure.resolution,
    closure ? closure.atMs - createdAtMs : 0,
    escalation?.reason ?? null,
    Number(endedWithNoHuman(bulletin, changes)),
    Number(wasChangedByObjection(bulletin)),
    measureAgents(bulletin, listNamedVotes(bulletin, reader, salt), changes),
  ];
}

/** Whether its figures are the same for every reader, and unlikely to change. */
export const isSettled = ({ closure, roundOpen, votes }: Bulletin): boolean =>
  closure !== null && !roundOpen && !votes.some(({ sealed }) => sealed);

const isFigures = (value: unknown): boolean =>
  Array.isArray(value) && isTime(value[1]) && Array.isArray(value[7]) && value[7].every(isAgentFigures);

/** Undefined if the row is damaged. */
export const parseFigures = (json: string): Figures | undefined => parseColumn<Figures>(json, isFigures);
