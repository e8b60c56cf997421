import { appendVerdict } from "../advance.ts";
import {
  type Actor,
  type AnswerKey,
  type Bulletin,
  cautionOf,
  keyOf,
  optionsOf,
  type Position,
  POSITIONS,
  revisionOf,
  type Round,
  textRevision,
  type Vote,
} from "../bulletin.ts";
import {
  allow,
  type Decision,
  type Refused,
  refuse,
  requireKnownRevision,
  requireOpen,
} from "../decision.ts";
import type { AnswerText, BulletinEvent } from "../events.ts";
import { resolveChoice } from "../options.ts";
import { protocolOf } from "../protocols/index.ts";
import { countedVotes } from "../tally.ts";
import { digestOf } from "../text-key.ts";

export interface Answer {
  type: "answer";
  actor: Actor;
  round: Round;
  position?: Position | undefined;
  choice?: string | undefined;
  revision?: number | undefined;
  text: AnswerText;
}

function requireRightToAnswer(bulletin: Bulletin, { actor, round, revision }: Answer): Refused | null {
  const { id } = bulletin;
  const subscriber = bulletin.subscribers.find(({ agentId, active }) => active && agentId === actor.id);
  if (actor.kind === "operator") {
    return refuse("not_subscribed", `Only subscribers answer ${id}. Act as one of them, or rule on it.`);
  }
  if (!subscriber) {
    return refuse(
      "not_subscribed",
      `Only subscribers answer, and ${actor.id} is not subscribed to ${id}. Ask an operator to subscribe you.`,
    );
  }
  // An amendment takes a review back to its discussion, and a critique that was owed is then late.
  const wasContested = bulletin.notes?.some((note) => note.revision === revision);
  if (round === "critique" && bulletin.round === "discussion" && !wasContested) {
    const why = protocolOf(bulletin).rounds.critique ? "has not reached its" : "has no";
    return refuse(
      "wrong_round",
      `Your critique was not recorded: ${id} ${why} critique round. Give your view with bulletin_respond.`,
    );
  }
  if (round === "discussion" && subscriber.joinedIn === "critique") {
    return refuse(
      "wrong_round",
      `Your response was not recorded: you joined ${id} for its critique round. Use bulletin_critique.`,
    );
  }
  return null;
}

function requireStance(bulletin: Bulletin, { position, text }: Answer): Refused | null {
  if (!position && protocolOf(bulletin).asksForAnswers) {
    return refuse("position_required", `An answer needs a position. Give one of: ${POSITIONS.join(", ")}.`);
  }
  if (position !== "partial" || text.reservations) return null;
  return refuse(
    "reservations_required",
    `"partial" means "yes, but", so it needs reservations. Say what must change, or choose another position.`,
  );
}

/**
 * What the agent has said in this round, the most cautious last. Once the discussion is over, amendments ask for no
 * new response: its last revision stands for all later.
 */
function listEarlierAnswers(bulletin: Bulletin, vote: AnswerKey): Vote[] {
  const last = (vote.round === "discussion" ? bulletin.discussedRevision : null) ?? Infinity;
  return bulletin.votes.filter(
    ({ agentId, round, revision }) =>
      agentId === vote.agentId &&
      round === vote.round &&
      Math.min(revision, last) === Math.min(vote.revision, last),
  );
}

function refuseSecondAnswer(bulletin: Bulletin, { round }: Vote): Refused {
  const owesCritique = round !== bulletin.round && bulletin.roundOpen;
  return refuse(
    owesCritique ? "wrong_round" : "already_answered",
    `You already gave a different answer in the ${round} round of ${bulletin.id}, and it stands. ` +
      (owesCritique
        ? `Say what is new with bulletin_critique.`
        : `Only a more cautious position can replace it.`),
  );
}

/** Whether a new, more cautious response is meant to take back the critique that its author has given since. */
function takesBackCritique(bulletin: Bulletin, vote: Vote): boolean {
  if (vote.round !== "discussion" || vote.revision < textRevision(bulletin)) return false;
  const critique = listEarlierAnswers(bulletin, {
    ...vote,
    round: "critique",
    revision: revisionOf(bulletin),
  }).at(-1);
  return critique !== undefined && cautionOf(vote) > cautionOf(critique);
}

function dissentAfter(bulletin: Bulletin, vote: Vote): BulletinEvent[] {
  if (vote.position !== "oppose" || bulletin.dissentAlerted || protocolOf(bulletin).poster.answersObjections)
    return [];
  const opposers = [...countedVotes(bulletin), vote]
    .filter(({ position }) => position === "oppose")
    .map(({ agentId }) => agentId);
  if (opposers.length < bulletin.policy.dissentThreshold) return [];
  return [{ type: "dissent_alerted", round: vote.round, opposers }];
}

/** An operator's contest can put the same text again as a new revision. A further critique of that text is for it. */
export function revisionAnswered(
  bulletin: Bulletin,
  { actor, round, revision }: Pick<Answer, "actor" | "round" | "revision">,
): number {
  if (round === "discussion") return revision ?? 1;
  if (revision === undefined) return revisionOf(bulletin);
  const isSecond = bulletin.votes.some(
    (vote) => keyOf(vote) === keyOf({ agentId: actor.id, round, revision }),
  );
  return isSecond && revision >= textRevision(bulletin) ? revisionOf(bulletin) : revision;
}

/**
 * A host that repeats a wake sends the same critique again, which is no answer to a later contest.
 * The first copy may be stored under any revision that put the `named` one's text again.
 */
function isResent({ votes, revisions }: Bulletin, vote: Vote, named: number): boolean {
  const own = votes.filter(({ agentId, round }) => agentId === vote.agentId && round === vote.round);
  const hasNamedText = ({ revision }: Vote): boolean =>
    revision >= named &&
    revisions.slice(named, revision).every(({ digest }) => digest === revisions[named - 1]?.digest);
  return own.some((each) => each.digest === vote.digest && hasNamedText(each));
}

export function decideAnswer(bulletin: Bulletin, answer: Answer, nowMs: number): Decision {
  const refused =
    requireRightToAnswer(bulletin, answer) ??
    requireStance(bulletin, answer) ??
    requireKnownRevision(bulletin, answer.revision);
  if (refused) return refused;

  const { round, text } = answer;
  const isHedged =
    protocolOf(bulletin).needsPlainYes && answer.position === "align" && Boolean(text.reservations);
  const position = isHedged ? "partial" : (answer.position ?? null);
  const revision = revisionAnswered(bulletin, answer);
  const inFavour = position === "align" || position === "partial";
  const chosen = resolveChoice(optionsOf(bulletin, revision), answer.choice, inFavour);
  const inOpenRound = bulletin.roundOpen && round === bulletin.round;
  const late = !inOpenRound || revision < revisionOf(bulletin);
  // Nobody is asked again for a late answer, so to refuse a reservation for its choice would lose it.
  if (!chosen.ok && !(late && position === "partial")) return chosen;

  const choice = chosen.ok ? chosen.choice : null;
  const vote: Vote = {
    agentId: answer.actor.id,
    round,
    revision,
    position,
    choice,
    late,
    sealed: inOpenRound && bulletin.policy.sealed,
    digest: digestOf(position, choice, text.body, text.reservations),
    atMs: nowMs,
  };
  if (isResent(bulletin, vote, answer.revision ?? revision)) return allow();
  const earlier = listEarlierAnswers(bulletin, vote);
  if (earlier.some(({ digest }) => digest === vote.digest)) return allow();
  const replaced = earlier.at(-1);
  if (replaced && takesBackCritique(bulletin, vote))
    return decideAnswer(bulletin, { ...answer, round: "critique", revision: revisionOf(bulletin) }, nowMs);
  if (replaced && cautionOf(vote) <= cautionOf(replaced)) return refuseSecondAnswer(bulletin, vote);
  // Only an agent that still owes its answer will be asked again.
  if (isHedged && !late && !replaced && !bulletin.returned?.some((each) => keyOf(each) === keyOf(vote)))
    return allow({ type: "answer_returned", to: { agentId: vote.agentId, round, revision } });

  const answered: BulletinEvent = { type: "answered", vote, ...(replaced && { replaces: true }), text };
  // If it stands, it bears on what the poster was asked to accept.
  if (vote.late && bulletin.waitingOn === "poster")
    return allow(...appendVerdict(bulletin, [answered], nowMs));
  // Only an owed answer outlives its bulletin.
  if (vote.late)
    return (protocolOf(bulletin).asksForAnswers ? null : requireOpen(bulletin)) ?? allow(answered);

  const ruled = appendVerdict(bulletin, [answered], nowMs).slice(1);
  const ends = ruled.some(({ type }) => type === "escalated" || type === "closed");
  return allow(answered, ...(ends ? [] : dissentAfter(bulletin, vote)), ...ruled);
}
