import { type Actor, type Bulletin, revisionOf, sameActor, textRevision } from "../bulletin.ts";
import {
  allow,
  type Decision,
  type Refused,
  refuse,
  requireCurrentRevision,
  requireOpen,
  requirePoster,
} from "../decision.ts";
import { protocolOf } from "../protocols/index.ts";

export interface Contest {
  type: "contest";
  actor: Actor;
  note: string;
  /** The present body, in case the text has to be put again as a new revision. */
  body: string;
  /** If given, the contest is refused when the text has been amended since. */
  revision?: number | undefined;
}

function requireOperatorsTurn(bulletin: Bulletin): Refused | null {
  if (bulletin.waitingOn !== "subscribers" || bulletin.round === "critique" || revisionOf(bulletin) > 1)
    return null;
  return refuse(
    "cannot_contest",
    `${bulletin.id} is still in its first round. Wait for the answers, or amend it.`,
  );
}

function requirePostersTurn(bulletin: Bulletin): Refused | null {
  const { id, round, waitingOn } = bulletin;
  if (round === "critique") {
    return refuse(
      "already_contested",
      `This text of ${id} has been contested, and that is allowed once. ` +
        (waitingOn === "poster"
          ? "Accept the reservations, amend it or withdraw it."
          : "You will be told the outcome."),
    );
  }
  if (waitingOn === "poster") return null;
  return refuse(
    "not_waiting_on_poster",
    `A poster can contest only while its review waits on it, and ${id} waits on ${waitingOn === "operator" ? "an operator" : "its subscribers"}. You will be told if that changes.`,
  );
}

function isRepeat(bulletin: Bulletin, { actor, note }: Contest): boolean {
  const last = bulletin.notes?.at(-1);
  return (
    last !== undefined &&
    last.revision >= textRevision(bulletin) &&
    last.text === note &&
    sameActor(last.by, actor)
  );
}

export function decideContest(bulletin: Bulletin, contest: Contest, nowMs: number): Decision {
  const { id, protocol, topic, round, policy } = bulletin;
  const { actor, note, body, revision = revisionOf(bulletin) } = contest;
  const forbidden = requirePoster(bulletin, actor, "contest");
  if (forbidden) return forbidden;
  if (!protocolOf(bulletin).posterAnswers)
    return refuse(
      "cannot_contest",
      `Only a review can be contested, and the protocol of ${id} is ${protocol}. Amend it instead.`,
    );
  if (isRepeat(bulletin, contest)) return allow();

  const contested = {
    type: "contested",
    by: actor,
    note,
    deadlineMs: nowMs + policy.roundTimeoutMs,
  } as const;
  return (
    requireOpen(bulletin) ??
    requireCurrentRevision(bulletin, revision) ??
    (actor.kind === "operator" ? requireOperatorsTurn(bulletin) : requirePostersTurn(bulletin)) ??
    // A subscriber has one critique a revision, so to ask for another takes a new revision.
    allow(
      round === "critique"
        ? { ...contested, revision: revisionOf(bulletin) + 1, text: { topic, body, note: null } }
        : { ...contested, revision: revisionOf(bulletin) },
    )
  );
}
