import {
  type Actor,
  approvalOf,
  type Bulletin,
  countOpenConditions,
  listAttached,
  optionsOf,
  revisionOf,
  rosterOf,
  rulingOf,
} from "../../core/bulletin.ts";
import { findApprovalEndMs } from "../../core/protocols/held-call.ts";
import { countedVotes, pendingOf, standingOf, tallyOf } from "../../core/tally.ts";
import { isParentHidden, isTallySealed } from "../../core/visibility.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import type { AttachmentView, Summary } from "./schemas.ts";

export const timeOf = (ms: number): string => new Date(ms).toISOString();

export const viewAttachments = (bulletin: Bulletin, revision?: number): AttachmentView[] =>
  listAttached(bulletin, revision).map(({ key: _key, ...label }) => label);

/** An imported bulletin that was only a file listed its subscribers as they were named. */
const inImportedOrder = (roster: string[], order: unknown): string[] =>
  Array.isArray(order) && order.toSorted().join() === roster.join() ? (order as string[]) : roster;

/** Whether it is a held call that ended undecided with something standing against it, as when its agent took the no and moved on. */
export const isStopped = ({ heldCall, closure, votes, carried = [] }: Bulletin): boolean =>
  Boolean(heldCall) &&
  (closure?.resolution === "stale" || closure?.resolution === "withdrawn") &&
  standingOf(votes).length + carried.length > 0;

function viewHeldCall(bulletin: Bulletin, readAtMs = 0): Pick<Summary, "heldCall"> {
  if (!bulletin.heldCall) return {};
  const { guards, tool, cwd, usedAtMs } = bulletin.heldCall;
  const endMs = findApprovalEndMs(bulletin);
  const usedAt = usedAtMs === null ? null : timeOf(usedAtMs);
  const isLapsed = approvalOf(bulletin) && usedAt === null && (endMs ?? 0) <= readAtMs;
  return {
    heldCall: {
      guards,
      tool,
      cwd,
      usedAt,
      usableUntil: endMs === null ? null : timeOf(endMs),
      ...(isStopped(bulletin) && { stopped: true }),
      ...(isLapsed && { lapsed: true }),
    },
  };
}

export function summaryOf(
  { bulletin, imported, readAtMs }: Pick<Stored, "bulletin" | "imported" | "readAtMs">,
  reader: Actor,
): Summary {
  const { closure, escalation, deadlineMs, expiresAtMs, takenBack, claim } = bulletin;
  return {
    id: bulletin.id,
    topic: bulletin.topic,
    status: closure ? "closed" : "open",
    protocol: bulletin.protocol,
    round: bulletin.round,
    urgent: bulletin.urgent,
    createdBy: bulletin.poster.id,
    createdAt: timeOf(bulletin.createdAtMs),
    closedAt: closure && timeOf(closure.atMs),
    resolution: closure && closure.resolution,
    responseCount: countedVotes(bulletin, "discussion").length,
    critiqueCount: countedVotes(bulletin, "critique").length,
    board: bulletin.board,
    waitingOn: bulletin.waitingOn,
    escalation: escalation && { reason: escalation.reason, at: timeOf(escalation.atMs) },
    approved: approvalOf(bulletin),
    verdict: rulingOf(bulletin)?.verdict ?? null,
    options: optionsOf(bulletin),
    attachments: viewAttachments(bulletin),
    choice: closure && closure.choice,
    deadline: deadlineMs === null ? null : timeOf(deadlineMs),
    expiresAt: expiresAtMs === null ? null : timeOf(expiresAtMs),
    revision: revisionOf(bulletin),
    parentId: isParentHidden(bulletin, reader) ? null : bulletin.parentId,
    pending: pendingOf(bulletin).toSorted(),
    tally: isTallySealed(bulletin, reader) ? null : tallyOf(bulletin).count,
    openConditions: countOpenConditions(bulletin),
    ...(takenBack && {
      takenBack: { by: takenBack.by.id, note: takenBack.note, at: timeOf(takenBack.atMs) },
    }),
    ...(claim && { claim: { conditionId: claim.conditionId, onHeldCall: claim.onHeldCall } }),
    ...viewHeldCall(bulletin, readAtMs),
    ...(bulletin.erasedAtMs !== undefined && { erasedAt: timeOf(bulletin.erasedAtMs) }),
    ...imported,
    subscribers: inImportedOrder(rosterOf(bulletin).toSorted(), imported?.subscribers),
  };
}
