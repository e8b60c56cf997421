import {
  type Actor,
  type Bulletin,
  closedInFavour,
  type EscalationReason,
  optionsOf,
  revisionOf,
  rosterOf,
  type Vote,
} from "./bulletin.ts";
import { type Asking, type Deliberation, dissents, listCarried, type Stance } from "./deliberation.ts";
import type { BulletinEvent } from "./events.ts";
import { evolveAll } from "./evolve.ts";
import { resolveChoice } from "./options.ts";
import { protocolOf } from "./protocols/index.ts";
import { countedVotes, silentOf, tallyOf } from "./tally.ts";

// Asking again is never easier than asking first. A question passes only if each earlier asking would have,
// had it been given the answers that have come since.

const MAX_ROUNDS_OF_OBJECTION = 3;
/** Only so many disputes are read. One more could hide the first, so from here on even a script needs a ruling. */
export const MAX_DISPUTES = 20;

export const everyoneAsked = (askings: Asking[]): string[] => [
  ...new Set(askings.flatMap(({ bulletin }) => rosterOf(bulletin))),
];

export const isAskedTooOften = (deliberations: Deliberation[], poster: Actor): boolean =>
  deliberations.some(
    ({ roundsOfObjection, disputes }) =>
      disputes >= MAX_DISPUTES || (poster.kind === "agent" && roundsOfObjection >= MAX_ROUNDS_OF_OBJECTION),
  );

/** The same option may be spelled otherwise on another bulletin. */
function respell(choice: string | null, bulletin: Bulletin): string | null {
  const resolved = choice === null ? null : resolveChoice(optionsOf(bulletin), choice, true);
  return resolved?.ok ? resolved.choice : choice;
}

/** `earlier` in its last round, with each agent's present stance as its vote. */
function replayOn(earlier: Bulletin, passed: Bulletin, stances: Stance[]): Bulletin {
  const round = protocolOf(earlier).rounds.critique ? "critique" : "discussion";
  const stage = { round, revision: revisionOf(earlier), late: false } as const;
  const abstentions = countedVotes(passed).filter(({ position }) => position === "abstain");
  const given = new Map<string, Vote>([...abstentions, ...stances].map((vote) => [vote.agentId, vote]));
  const votes = [...given.values()].map((vote) => ({
    ...vote,
    ...stage,
    choice: respell(vote.choice, passed),
  }));
  const isAgainst = (vote: Vote): boolean =>
    dissents(vote) || (vote.position === "align" && vote.choice !== passed.closure?.choice);
  const asked = new Set(rosterOf(earlier));
  // Newcomers may stand in for those who had no view, but cannot outvote those who had one.
  const counted = votes.some(isAgainst)
    ? votes.filter((vote) => asked.has(vote.agentId) || isAgainst(vote))
    : votes;
  // The present bulletin has weighed its own silent subscribers.
  const awaited = earlier === passed ? [] : silentOf(passed).filter((id) => asked.has(id) && !given.has(id));
  const subscribers = [...counted.map(({ agentId }) => agentId), ...awaited].map(
    (agentId) => ({ agentId, joinedIn: "discussion", active: true }) as const,
  );
  return { ...earlier, round, discussedRevision: null, subscribers, votes: counted };
}

/** Why `earlier` would not have ended as `passed` does. Null if it would. */
function findShortfall(earlier: Bulletin, passed: Bulletin, stances: Stance[]): EscalationReason | null {
  const rules = protocolOf(earlier);
  if (rules.advises) return null;
  // Only an operator can meet or lift a condition that one has set.
  if (
    earlier.conditions.some(({ source, fulfilled }) => "operator" in source && !fulfilled) &&
    closedInFavour(earlier)
  )
    return "objected_before";
  const replayed = replayOn(earlier, passed, stances);
  const tally = tallyOf(replayed);
  if (tally.requiredAbstained) return "abstained";
  const verdict = rules.rounds[replayed.round]?.onAnswers(tally, earlier.policy);
  const dissent = replayed.votes.filter(dissents);
  const raisers = new Set(
    passed.conditions.flatMap(({ source }) => ("agentId" in source ? source.agentId : [])),
  );
  const areConditions = dissent.every(
    ({ agentId, position }) => position === "partial" && raisers.has(agentId),
  );
  if (verdict?.type === "ask_poster" && areConditions) return null;
  if (
    verdict?.type === "close" &&
    verdict.resolution !== "rejected" &&
    verdict.choice === passed.closure?.choice
  )
    return null;
  if (dissent.length > 0) return "objected_before";
  if (verdict?.type === "escalate") return verdict.reason;
  return verdict?.type === "wait" ? "absent" : "split";
}

/** Why what has been said before keeps `passed` from closing as it would. Null if nothing does. */
export function findBar(passed: Bulletin, deliberations: Deliberation[]): EscalationReason | null {
  if (deliberations.some(({ rejection }) => rejection)) return "rejected_before";
  if (isAskedTooOften(deliberations, passed.poster)) return "too_many_rounds";
  for (const deliberation of deliberations) {
    const earlier = new Set(
      deliberation.askings.map(({ bulletin }) => bulletin).filter(({ id }) => id !== passed.id),
    );
    if (listCarried([deliberation], passed).length > 0) earlier.add(passed);
    for (const bulletin of earlier) {
      const reason = findShortfall(bulletin, passed, deliberation.stances);
      if (reason) return reason;
    }
  }
  return null;
}

/** Whether `events` would pass it with no ruling. A script counts as an operator, so who posts or accepts is no matter. */
export function passesWithoutRuling(after: Bulletin, events: BulletinEvent[]): boolean {
  return events.some((event) => event.type === "closed" && !event.closure.verdict) && closedInFavour(after);
}

export const escalateAs = (reason: EscalationReason, { policy }: Bulletin, nowMs: number): BulletinEvent => ({
  type: "escalated",
  reason,
  deadlineMs: nowMs + policy.escalationTimeoutMs,
});

/** `events` without their closure. It escalates instead, unless answers that could lift the bar have time to come. */
export function withholdApproval(
  bulletin: Bulletin,
  events: BulletinEvent[],
  reason: EscalationReason,
  { nowMs, isDeadline }: { nowMs: number; isDeadline: boolean },
): BulletinEvent[] {
  const rest = events.filter(({ type }) => type !== "closed");
  const open = evolveAll(bulletin, rest, nowMs);
  const needsRuling = reason === "rejected_before" || reason === "too_many_rounds";
  const mayYetPass = !needsRuling && !isDeadline && open.roundOpen && silentOf(open).length > 0;
  return mayYetPass || open.escalation?.reason === reason
    ? rest
    : [...rest, escalateAs(reason, bulletin, nowMs)];
}
