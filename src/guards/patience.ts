import type { Context } from "../board/board.ts";
import { type Bulletin, isPendingClaim } from "../core/bulletin.ts";
import { MINUTE_MS } from "../core/policy.ts";
import { judgeCall } from "../core/protocols/held-call.ts";
import { findByIds } from "../store/find-bulletins.ts";
import type { Stored } from "../store/load-bulletins.ts";
import { loadPage } from "../store/outbox/inspect.ts";
import type { Tx } from "../store/store.ts";
import { listLiveWorkers } from "../store/workers.ts";

/** An operator who has not ruled this long after being paged is away, and the agent has other work. */
const OPERATOR_MS = MINUTE_MS;

/** When its escalation was sent to operators, or queued for a process that can send it. Null if nobody has been paged. */
export async function findPagedAt(
  tx: Tx,
  { settings }: Context,
  { seq }: { seq: number },
): Promise<number | null> {
  const page = await loadPage(tx, seq);
  if (page?.state === "done") return page.createdAtMs;
  if (page?.state !== "pending" || page.error !== null) return null;
  const canBeSent =
    settings.botToken !== null || (await listLiveWorkers(tx)).some(({ role }) => role === "gateway");
  return canBeSent ? page.createdAtMs : null;
}

/** Whether reviewers or an operator have the next word on it. */
export const isWithOthers = ({ waitingOn }: Bulletin): boolean =>
  waitingOn === "subscribers" || waitingOn === "operator";

async function mayBeApprovedSoon(tx: Tx, context: Context, stored: Stored): Promise<boolean> {
  const { waitingOn, conditions } = stored.bulletin;
  if (waitingOn === "subscribers" || conditions.some(({ claim }) => claim?.status === "asked")) return true;
  const claimIds = conditions.flatMap(({ claim }) => (claim && isPendingClaim(claim) ? claim.id : []));
  const escalated = waitingOn === "operator" ? [stored] : await findByIds(tx, claimIds, null);
  for (const each of escalated)
    if (tx.nowMs < ((await findPagedAt(tx, context, each)) ?? -Infinity) + OPERATOR_MS) return true;
  return false;
}

/** Whether reviewers, or an operator who has just been paged, may yet approve it with nothing more from the agent. */
export async function isWorthWaiting(tx: Tx, context: Context, held: Stored[]): Promise<boolean> {
  const unapproved = held.filter(({ bulletin }) => judgeCall(bulletin, tx.nowMs) !== "approved");
  for (const stored of unapproved) if (!(await mayBeApprovedSoon(tx, context, stored))) return false;
  return unapproved.length > 0;
}
