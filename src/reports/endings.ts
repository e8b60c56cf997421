import { type Bulletin, textRevision } from "../core/bulletin.ts";
import type { Change } from "../store/history.ts";

/** It closed without ever escalating, and no operator acted on it between the post and the close. */
export function endedWithNoHuman({ closure }: Bulletin, changes: Change[]): boolean {
  // An imported ruling has no history.
  if (!closure || closure.resolution === "manual") return false;
  return !changes.some(
    ({ actor, events }) =>
      events.some(({ type }) => type === "escalated") ||
      (actor?.kind === "operator" && !events.some(({ type }) => type === "posted")),
  );
}

/** Its text was amended after an objection or a reservation. A sealed one is left out, or the count would reveal it. */
export function wasChangedByObjection(bulletin: Bulletin): boolean {
  const amendedTo = textRevision(bulletin);
  return bulletin.votes.some(
    ({ position, revision, late, sealed }) =>
      (position === "oppose" || position === "partial") && revision < amendedTo && !late && !sealed,
  );
}
