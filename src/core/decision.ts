import { type Bulletin, revisionOf, textRevision } from "./bulletin.ts";
import type { BulletinEvent } from "./events.ts";

type RefusalCode =
  | "already_answered"
  | "already_contested"
  | "cannot_accept"
  | "cannot_contest"
  | "choice_required"
  | "closed"
  | "empty_roster"
  | "forbidden"
  | "invalid_argument"
  | "invalid_options"
  | "limit_exceeded"
  | "not_subscribed"
  | "not_waiting_on_poster"
  | "nothing_to_retry"
  | "position_required"
  | "reservations_required"
  | "revision_outdated"
  | "revision_required"
  | "still_open"
  | "too_deep"
  | "too_many_amendments"
  | "unknown_choice"
  | "unknown_condition"
  | "unknown_revision"
  | "wrong_round";

/** Why the rules forbid an act. Programs branch on `code`; `message` gives the cause and the remedy. */
export interface Refusal {
  code: RefusalCode;
  message: string;
}

export type Refused = { ok: false; refusal: Refusal };
/** No events means that the act had already been done. */
export type Decision = { ok: true; events: BulletinEvent[] } | Refused;

export const allow = (...events: BulletinEvent[]): Decision => ({ ok: true, events });
export const refuse = (code: RefusalCode, message: string): Refused => ({
  ok: false,
  refusal: { code, message },
});

// Each check gives a refusal or null, so that an act can chain them with `??`.

export function requireOpen({
  id,
  closure,
}: {
  id: string;
  closure: { resolution: string } | null;
}): Refused | null {
  if (!closure) return null;
  return refuse(
    "closed",
    `Bulletin ${id} closed as ${closure.resolution}, and a resolution never changes. ` +
      `To take the question up again, post a new bulletin with this one as its parent.`,
  );
}

/** Nobody agrees to text they have not seen. */
export function requireKnownRevision(bulletin: Bulletin, named: number | undefined): Refused | null {
  const current = revisionOf(bulletin);
  if (named === undefined && textRevision(bulletin) > 1) {
    return refuse(
      "revision_required",
      `Bulletin ${bulletin.id} was amended, so nothing was recorded. ` +
        `Read its current text, then try again with revision ${current}.`,
    );
  }
  if (named === undefined || named <= current) return null;
  return refuse(
    "unknown_revision",
    `Bulletin ${bulletin.id} has no revision ${named}. Read its current text, then name revision ${current}.`,
  );
}

export function requireCurrentRevision(bulletin: Bulletin, named: number | undefined): Refused | null {
  const current = revisionOf(bulletin);
  if (named === undefined || named >= textRevision(bulletin)) return requireKnownRevision(bulletin, named);
  return refuse(
    "revision_outdated",
    `Bulletin ${bulletin.id} has been amended since revision ${named}, so nothing was recorded. ` +
      `Read its current text, then try again with revision ${current}.`,
  );
}

/** To ask for the revision of a closed bulletin would invite a second try that must fail. */
export function requireTextSeen(bulletin: Bulletin, revision: number | undefined): Refused | null {
  const refused = requireCurrentRevision(bulletin, revision);
  return refused && (requireOpen(bulletin) ?? refused);
}
