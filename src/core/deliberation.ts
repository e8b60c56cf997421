import { approvalOf, type Bulletin, revisionOf, rosterOf, rulingOf, type Vote } from "./bulletin.ts";
import { isApprovalUnused, isObjectedSince } from "./protocols/held-call.ts";
import { protocolOf } from "./protocols/index.ts";
import { byStage, standingOf } from "./tally.ts";

// To ask a question again continues its deliberation, whoever asks it and on whichever board.

/** One time that a question was put to others: a revision of some bulletin. */
export interface Asking {
  bulletin: Bulletin;
  revision: number;
  atMs: number;
  /** Where each of the bulletin's votes came among all answers, since two can share a millisecond. */
  arrivals: number[];
}

/** An answer, and where it was given. */
export interface Stance extends Vote {
  bulletin: Bulletin;
  arrival: number;
}

/** All that has been said on one question, as far as it still binds. */
export interface Deliberation {
  /** The earlier askings that have not lapsed, oldest first. An approval settles all but the dissent that came after it. */
  askings: Asking[];
  /** Each agent's latest answer other than `abstain`. */
  stances: Stance[];
  /** The bulletin on which an operator rejected it, unless a later ruling approved it. */
  rejection: Bulletin | undefined;
  /** How many rounds before the present one met an agent's question with an objection. */
  roundsOfObjection: number;
  /** How many of the askings met an objection or a reservation, whoever put them. */
  disputes: number;
}

export const dissents = ({ position }: Pick<Vote, "position">): boolean =>
  position === "oppose" || position === "partial";

/** A closure settles only the text that the bulletin held then. */
const isLatest = ({ bulletin, revision }: Asking): boolean => revision === revisionOf(bulletin);

/** A held call's approval settles nothing if a late objection has voided it. */
function isApproved(asking: Asking): boolean {
  const { bulletin } = asking;
  if (!isLatest(asking) || !bulletin.closure || !approvalOf(bulletin)) return false;
  return !(isApprovalUnused(bulletin) && isObjectedSince(bulletin, bulletin.closure.atMs));
}

const approvedAtMs = ({ bulletin: { closure, conditions } }: Asking): number =>
  Math.max(closure?.atMs ?? 0, ...conditions.map(({ fulfilled }) => fulfilled?.atMs ?? 0));

const rulingOn = (asking: Asking) => (isLatest(asking) ? rulingOf(asking.bulletin) : null);

/** The answers to it, and the dissent that it took over from earlier revisions. Not those of the unsubscribed. */
function listStances({ bulletin, revision, arrivals }: Asking): Stance[] {
  const roster = new Set(rosterOf(bulletin));
  const given = bulletin.votes
    .map((vote, at) => ({ ...vote, bulletin, arrival: arrivals[at] ?? Number.MAX_SAFE_INTEGER }))
    .filter((vote) => vote.revision <= revision && roster.has(vote.agentId) && vote.position !== "abstain");
  const standing = new Map(standingOf(given).map((vote) => [vote.agentId, vote]));
  const inFavour = given.filter((vote) => vote.revision === revision && !standing.has(vote.agentId));
  return [...standing.values(), ...inFavour.filter((vote) => !dissents(vote))];
}

/** When anyone last had a word on it. Going stale is nobody's. */
function lastHeardMs(asking: Asking): number {
  const { closure, votes } = asking.bulletin;
  if (isLatest(asking) && !closure) return Infinity;
  const closedAtMs = isLatest(asking) && closure && closure.resolution !== "stale" ? closure.atMs : 0;
  return votes
    .filter(({ revision }) => revision === asking.revision)
    .reduce(
      (latest, { atMs }) => Math.max(latest, atMs),
      Math.max(asking.atMs, closedAtMs, rulingOn(asking)?.atMs ?? 0),
    );
}

/** The bulletin on which an operator last ruled, if that was to reject. Give the askings oldest first. */
export function findRejection(askings: Asking[]): Bulletin | undefined {
  const rulings = askings.flatMap((asking) => {
    const ruling = rulingOn(asking);
    return ruling ? [{ ...ruling, bulletin: asking.bulletin }] : [];
  });
  const latest = rulings.toSorted((a, b) => a.atMs - b.atMs).at(-1);
  return latest?.verdict === "reject" ? latest.bulletin : undefined;
}

/** A critique round that opens by itself is no second try, as a contested one is. */
function countRoundsOfObjection({ bulletin, revision }: Asking, isLeftOut: (vote: Vote) => boolean): number {
  const { poster, needsEveryVote } = protocolOf(bulletin);
  const rounds = bulletin.votes
    .filter((vote) => vote.revision === revision && !isLeftOut(vote))
    .filter((vote) => (needsEveryVote ? dissents(vote) : vote.position === "oppose"))
    .map(({ round }) => (poster.mayContest ? round : ""));
  return bulletin.poster.kind === "agent" ? new Set(rounds).size : 0;
}

/** On one bulletin the later stage is the later word, however late an answer came. Between bulletins, arrival decides. */
function keepLatest(stances: Stance[]): Stance[] {
  const onEach = new Map(
    stances.toSorted(byStage).map((each) => [`${each.agentId} ${each.bulletin.id}`, each]),
  );
  const inTurn = [...onEach.values()].toSorted((a, b) => a.arrival - b.arrival);
  return [...new Map(inTurn.map((each) => [each.agentId, each])).values()];
}

/** `earlier` are a question's other askings, oldest first. `present` is the one being weighed, once it is posted. */
export function gatherDeliberation(earlier: Asking[], present: Asking | null, nowMs: number): Deliberation {
  const recent = earlier.filter(
    (each) => lastHeardMs(each) + each.bulletin.policy.escalationTimeoutMs > nowMs,
  );
  const approval = recent
    .filter(isApproved)
    .toSorted((a, b) => approvedAtMs(a) - approvedAtMs(b))
    .at(-1);
  const approvalMs = approval ? approvedAtMs(approval) : -Infinity;
  const lastArrival = approval?.arrivals.findLast((_, at) => !approval.bulletin.votes[at]?.late) ?? Infinity;
  const isSettledOn =
    (asking: Asking) =>
    (vote: Vote & { arrival?: number }): boolean => {
      if (!approval || vote.atMs !== approvalMs) return vote.atMs < approvalMs;
      const arrival = vote.arrival ?? asking.arrivals[asking.bulletin.votes.indexOf(vote)] ?? Infinity;
      return recent.indexOf(asking) <= recent.indexOf(approval) && arrival <= lastArrival;
    };
  const listUnsettled = (asking: Asking): Stance[] =>
    listStances(asking).filter((stance) => !isSettledOn(asking)(stance));
  const since = approval ? recent.indexOf(approval) : -1;
  const askings = recent.filter(
    (each, at) =>
      protocolOf(each.bulletin).asksForAnswers &&
      ((!isApproved(each) && at > since) || listUnsettled(each).some(dissents)),
  );

  const dropped = new Set(
    present?.bulletin.subscribers.flatMap(({ agentId, active }) => (active ? [] : agentId)),
  );
  const given = [...askings.flatMap(listUnsettled), ...(present ? listStances(present) : [])].filter(
    ({ agentId }) => !dropped.has(agentId),
  );
  const rounds = askings.map((each) => countRoundsOfObjection(each, isSettledOn(each)));
  if (present && protocolOf(present.bulletin).poster.mayContest)
    rounds.push(countRoundsOfObjection(present, ({ round }) => round === present.bulletin.round));
  return {
    askings,
    stances: keepLatest(given),
    rejection: findRejection(recent),
    roundsOfObjection: rounds.reduce((sum, count) => sum + count, 0),
    disputes: askings.filter(({ bulletin }) => bulletin.votes.some(dissents)).length,
  };
}

/** The objections and reservations that stand from other askings than `bulletin`'s present one. */
export function listCarried(deliberations: Deliberation[], bulletin: Bulletin | null): Stance[] {
  const own = standingOf(bulletin?.votes ?? []);
  const standsHere = (stance: Stance): boolean =>
    stance.bulletin.id === bulletin?.id && own.some(({ agentId }) => agentId === stance.agentId);
  return keepLatest(
    deliberations.flatMap(({ stances }) =>
      stances.filter((stance) => dissents(stance) && !standsHere(stance)),
    ),
  );
}
