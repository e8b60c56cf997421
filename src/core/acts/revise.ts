import { type Actor, type Bulletin, revisionOf, rosterOf, sameActor, textRevision } from "../bulletin.ts";
import { allow, type Decision, requireCurrentRevision, requireOpen, requireTextSeen } from "../decision.ts";
import type { QuestionText } from "../events.ts";
import { requireValidOptions } from "../options.ts";
import { PERMISSIONS, requireRosterSize } from "../permissions.ts";
import { protocolOf } from "../protocols/index.ts";
import { exactKeyOf } from "../question.ts";
import { situationOf } from "../situation.ts";
import type { AttachmentLabel } from "../text-key.ts";
import type { Grounds } from "../evidence.ts";
import { findNews, putAgain } from "./put-again.ts";

/** Holds the whole new text, changed or not. */
export interface Amend {
  type: "amend";
  actor: Actor;
  text: QuestionText;
  options: string[];
  attachments?: AttachmentLabel[];
  /** If given, the amendment is refused when someone else's came first. */
  revision?: number | undefined;
  /** Agents who were asked about the new text before, and so must be asked again. */
  askToo?: string[];
}

export function decideAmend(bulletin: Bulletin, amend: Amend, nowMs: number): Decision {
  const { actor, text, options, attachments = [], revision = revisionOf(bulletin) } = amend;
  const now = situationOf(bulletin);
  const refused = PERMISSIONS.amend.who(now, actor) ?? requireOpen(bulletin) ?? requireValidOptions(options);
  if (refused) return refused;

  const digest = exactKeyOf({ ...text, options, attachments });
  if (digest === bulletin.revisions.at(-1)?.digest) return allow();

  const deadlineMs = protocolOf(bulletin).asksForAnswers ? nowMs + bulletin.policy.roundTimeoutMs : null;
  // One that an operator took off this bulletin stays off.
  const known = new Set(bulletin.subscribers.map(({ agentId }) => agentId));
  const agentIds = (amend.askToo ?? []).filter((agentId) => !known.has(agentId));
  return (
    PERMISSIONS.amend.when(now, actor) ??
    // Naming the revision that the amendment will make is as natural as naming the one that it changes.
    requireCurrentRevision(bulletin, Math.min(revision, revisionOf(bulletin))) ??
    requireRosterSize(rosterOf(bulletin).length + agentIds.length) ??
    allow(
      {
        type: "amended",
        revision: revisionOf(bulletin) + 1,
        options,
        ...(attachments.length > 0 && { attachments }),
        digest,
        by: actor,
        deadlineMs,
        text,
      },
      ...(agentIds.length > 0 ? [{ type: "subscribed", agentIds } as const] : []),
    )
  );
}

export interface Contest {
  type: "contest";
  actor: Actor;
  note: string;
  /** The present body, in case the text has to be put again as a new revision. */
  body: string;
  /** If given, the contest is refused when the text has been amended since. */
  revision?: number | undefined;
  /** Of the evidence that was gathered afresh, for a held call. */
  grounds?: Grounds | undefined;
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
  const { actor, note, body, grounds, revision = revisionOf(bulletin) } = contest;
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
  const barred = requireTextSeen(bulletin, revision) ?? PERMISSIONS.contest.when(now, actor);
  if (barred) return barred;
  const next = revisionOf(bulletin) + 1;
  // A ruling that names the earlier revision must not approve what the call has since become.
  const isLost = grounds?.covers === null && typeof bulletin.heldCall?.grounds?.covers === "string";
  const change = isLost
    ? "What the call runs or touches could not be read again."
    : grounds && findNews(bulletin, { ...grounds, requestMark: null }, false);
  if (grounds && change)
    return allow(...putAgain(bulletin, { grounds, body, note: change }, nowMs), {
      ...contested,
      revision: next,
    });
  const gathered = grounds ? [{ type: "evidence_gathered", grounds } as const] : [];
  // A subscriber has one critique a revision, so to ask for another takes a new revision.
  if (round === "critique")
    return allow(...gathered, { ...contested, revision: next, text: { topic, body, note: null } });
  return allow(...gathered, { ...contested, revision: revisionOf(bulletin) });
}
