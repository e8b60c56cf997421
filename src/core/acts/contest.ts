import { type Actor, type Bulletin, revisionOf, sameActor, textRevision } from "../bulletin.ts";
import { allow, type Decision, requireTextSeen } from "../decision.ts";
import { PERMISSIONS } from "../permissions.ts";
import { situationOf } from "../situation.ts";

export interface Contest {
  type: "contest";
  actor: Actor;
  note: string;
  /** The present body, in case the text has to be put again as a new revision. */
  body: string;
  /** If given, the contest is refused when the text has been amended since. */
  revision?: number | undefined;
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
  const { topic, round, policy } = bulletin;
  const { actor, note, body, revision = revisionOf(bulletin) } = contest;
  const now = situationOf(bulletin);
  const refused = PERMISSIONS.contest.who(now, actor);
  if (refused) return refused;
  if (isRepeat(bulletin, contest)) return allow();

  const contested = {
    type: "contested",
    by: actor,
    note,
    deadlineMs: nowMs + policy.roundTimeoutMs,
  } as const;
  return (
    requireTextSeen(bulletin, revision) ??
    PERMISSIONS.contest.when(now, actor) ??
    // A subscriber has one critique a revision, so to ask for another takes a new revision.
    allow(
      round === "critique"
        ? { ...contested, revision: revisionOf(bulletin) + 1, text: { topic, body, note: null } }
        : { ...contested, revision: revisionOf(bulletin) },
    )
  );
}
