import { inline, paragraphs } from "../account/phrases.ts";
import { loadKnownAgents } from "../board/access/agents.ts";
import type { Board, Context } from "../board/board.ts";
import { reportFailure } from "../board/call.ts";
import { lockAndSettle, settleOverdue } from "../board/change/settle.ts";
import { watchCommits } from "../board/read/watch.ts";
import { maskingFor } from "../board/secrets.ts";
import { BulletinError } from "../common/errors.ts";
import { foldName } from "../config/groups.ts";
import { sameActor } from "../core/bulletin.ts";
import { judgeCall } from "../core/protocols/held-call.ts";
import { addFollower, endHookWait, startHookWait } from "../store/held-calls.ts";
import { loadBulletins, type Stored } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";
import { writeToHeldAgent, writeToPoster, writeToVariant } from "../account/outcome.ts";
import { askToRelay } from "../account/next-steps.ts";
import { readDetail } from "../account/views/detail.ts";
import { type Deciding, findOrPost, mustAskAgain, useApprovals } from "./ask-board.ts";
import { maskCall } from "./describe-call.ts";
import { findPagedAt, isWithOthers, isWorthWaiting } from "./patience.ts";
import { findHolds, type Hold, type ToolCall } from "./match.ts";
import { loadRefusedClaims } from "../board/change/claims.ts";
import { findCovers, gatherEvidence } from "./evidence/gather.ts";

/** How long after `waitMs` a database that does not answer is given up on. A host's own limit must be later. */
export const GRACE_MS = 10_000;
/** A cancelled call has this long to hand its outcome back to the usual notice. */
const CANCEL_GRACE_MS = 1000;
/** Gathering gets the whole wait, or half of the time that the host allows if that is more, up to this. */
const MOST_GATHERING_MS = 10_000;

export interface HoldOptions {
  /** How long to wait for the board. With 0, the call is posted and judged as things stand. */
  waitMs: number;
  /** Replaces `GRACE_MS`, for a host that allows less. */
  graceMs?: number | undefined;
  /** Ends the wait early. The call is then blocked, and no approval is used. */
  signal?: AbortSignal | undefined;
  /** The mailroom, quoted for a shell, if an operator's command would not find it. */
  ownHome?: string | undefined;
  /** Told of each open bulletin that the call waits on, before the wait, so that a hook can wake its seats. */
  onHeld?: ((bulletinId: string) => void) | undefined;
}

export type Verdict =
  | { allowed: true }
  | {
      allowed: false;
      /** Written for the model, with secrets masked. */
      reason: string;
      /** The bulletin whose objections the agent may now answer. */
      contestableId?: string | undefined;
      /** An open bulletin that the call still waits on, with nothing asked of the agent. */
      awaitedId?: string | undefined;
    };

const isOwnConversation = ({ caller }: Context, { bulletin, conversation }: Stored): boolean =>
  sameActor(bulletin.poster, caller.actor) && conversation === (caller.conversation ?? null);

const isApproved = (held: Stored[], nowMs: number): boolean =>
  held.every(({ bulletin }) => judgeCall(bulletin, nowMs) === "approved");

const UNCHECKED =
  "This call did not run. It is approved, but what it runs and touches could not be compared with what its " +
  "reviewers saw. Repeat the same call.";

const CHANGED =
  "An approval of this call is void, because what it runs or touches changed after its reviewers saw it.";

const adviseToSplit = ({ command, by }: { command: string; by: string }): string =>
  `This call did not run, and nobody was asked. A guard holds ${inline(command)}, and ${inline(by)} would first change ` +
  "what it runs or touches, so reviewers would be shown something false. Run the earlier commands, and then make " +
  "the held command a call of its own.";

/** Gives the verdict on these locked bulletins as they stand. `covers` is null if it was not gathered just now. */
async function conclude(
  tx: Tx,
  context: Context,
  held: Deciding[],
  covers: string | null,
  { ownHome }: HoldOptions,
): Promise<Verdict> {
  const { board, caller, settings } = context;
  const cancelled = caller.signal?.aborted === true;
  const isChecked = covers !== null || held.every(({ bulletin }) => !bulletin.heldCall?.grounds?.covers);
  const allowed = !cancelled && isChecked && (await useApprovals(tx, context, held));
  for (const stored of held)
    if (isOwnConversation(context, stored)) await endHookWait(tx, stored, !cancelled);
  if (allowed) return { allowed };
  if (cancelled)
    return { allowed, reason: "This call was cancelled while a guard held it, so it did not run." };
  if (isApproved(held, tx.nowMs)) return { allowed, reason: UNCHECKED };

  const { wakeable } = await loadKnownAgents(tx, board, settings);
  const { actor, conversation } = caller;
  const canBeTold = conversation !== undefined && wakeable.has(actor.id);
  const isChanged = held.some(({ bulletin, isVariant }) => !isVariant && bulletin.heldCall?.changes);
  const reasons = isChanged ? [CHANGED] : [];
  for (const stored of held.filter(({ bulletin }) => judgeCall(bulletin, tx.nowMs) !== "approved")) {
    const detail = await readDetail(tx, stored, caller.actor);
    const isOwn = sameActor(stored.bulletin.poster, actor);
    const isOpen = stored.bulletin.closure === null;
    if (stored.isVariant && isOpen && canBeTold && !isOwnConversation(context, stored))
      await addFollower(tx, stored.seq, { agentId: actor.id, conversation });
    reasons.push(
      stored.isVariant
        ? writeToVariant(detail, { isOwn, told: canBeTold && isOpen })
        : writeToHeldAgent(detail, canBeTold && isOwnConversation(context, stored)),
    );
    if (detail.waitingOn === "operator" && (await findPagedAt(tx, context, stored)) === null)
      reasons.push(askToRelay(detail, ownHome));
    // An assistant hears of a claim in no other way.
    for (const claim of isOwn ? await loadRefusedClaims(tx, stored.bulletin) : [])
      reasons.push(writeToPoster(await readDetail(tx, claim, caller.actor), null));
  }
  const contestable = held.find(
    ({ bulletin }) => bulletin.waitingOn === "poster" && sameActor(bulletin.poster, caller.actor),
  );
  const awaited = held.find(({ bulletin }) => isWithOthers(bulletin));
  return {
    allowed,
    reason: paragraphs(...reasons),
    contestableId: contestable?.bulletin.id,
    awaitedId: awaited?.bulletin.id,
  };
}

async function askAndWait(
  context: Context,
  call: ToolCall,
  holds: Hold[],
  options: HoldOptions,
): Promise<Verdict> {
  const { board, caller } = context;
  const { waitMs, graceMs = GRACE_MS, onHeld } = options;
  const endsAt = performance.now() + waitMs;
  const masked = await maskCall(call, holds, maskingFor(board, caller.actor));
  const limitMs = Math.min(Math.max(waitMs, (Math.max(waitMs, 0) + graceMs) / 2), MOST_GATHERING_MS);
  const { evidence, falsified } = await gatherEvidence(board, call, holds, limitMs);
  if (falsified) return { allowed: false, reason: adviseToSplit(falsified) };
  const { held, verdict } = await board.store.write(async (tx) => {
    const found = await findOrPost(tx, context, masked, evidence);
    if (waitMs <= 0 || !(await isWorthWaiting(tx, context, found)))
      return { held: found, verdict: await conclude(tx, context, found, evidence.grounds.covers, options) };
    for (const stored of found)
      if (isOwnConversation(context, stored))
        await startHookWait(tx, stored.seq, tx.nowMs + waitMs + GRACE_MS);
    return { held: found, verdict: null };
  });
  for (const { bulletin } of held) {
    if (bulletin.waitingOn === "subscribers") onHeld?.(bulletin.id);
    for (const { claim } of bulletin.conditions) if (claim?.status === "asked") onHeld?.(claim.id);
  }
  if (verdict) return verdict;

  const seqs = held.map(({ seq }) => seq).toSorted((a, b) => a - b);
  let covers: string | null = null;
  for await (const _ of watchCommits(board, { forMs: endsAt - performance.now(), signal: caller.signal })) {
    await settleOverdue(board);
    const { now, nowMs, waits } = await board.store.read(async (tx) => {
      const loaded = await loadBulletins(tx, seqs);
      return { now: loaded, nowMs: tx.nowMs, waits: await isWorthWaiting(tx, context, loaded) };
    });
    if (waits) continue;
    // A script may have been edited during the wait, so the call is read again too.
    const leftMs = Math.min(Math.max(endsAt - performance.now(), 0) + graceMs / 2, MOST_GATHERING_MS);
    if (isApproved(now, nowMs))
      covers = await findCovers(call, findHolds(context.settings.guards, call), leftMs);
    break;
  }
  const concluded = await board.store.write(async (tx) => {
    for (const seq of seqs) await tx.lock(`bulletin:${seq}`);
    const now: Deciding[] = [];
    for (const { seq, isVariant } of held)
      now.push({ ...(await lockAndSettle(tx, seq, context)), isVariant });
    if (caller.signal?.aborted || !(await mustAskAgain(tx, now, covers)))
      return conclude(tx, context, now, covers, options);
    for (const stored of now) if (isOwnConversation(context, stored)) await endHookWait(tx, stored, false);
    return null;
  });
  if (concluded) return concluded;
  const heldNow = findHolds(context.settings.guards, call);
  if (heldNow.length === 0) return { allowed: true };
  return askAndWait(context, call, heldNow, { ...options, waitMs: Math.floor(endsAt - performance.now()) });
}

/** Rejects when the time is up. Some hosts run a call whose hook times out, so a hook must answer first. */
function giveUp({ waitMs, graceMs = GRACE_MS, signal }: HoldOptions, ended: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    function rejectAfter(ms: number): void {
      const fail = () =>
        reject(new BulletinError("database_unavailable", "The database did not answer in time."));
      const timer = setTimeout(fail, ms);
      ended.addEventListener("abort", () => clearTimeout(timer));
    }
    rejectAfter(waitMs + graceMs);
    signal?.addEventListener("abort", () => rejectAfter(CANCEL_GRACE_MS), { signal: ended });
  });
}

/** Lets a call through if no guard holds it, or by using up its approval. It never throws. */
export async function holdCall(board: Board, call: ToolCall, options: HoldOptions): Promise<Verdict> {
  const ended = new AbortController();
  let holds: Hold[] = [];
  try {
    const settings = board.settings();
    holds = findHolds(settings.guards, call);
    if (holds.length === 0) return { allowed: true };
    const caller = {
      actor: { kind: "agent", id: foldName(call.agentId) } as const,
      conversation: call.conversation,
      causeId: call.causeId,
      // Work that outlives the verdict must not use up an approval.
      signal: options.signal ? AbortSignal.any([options.signal, ended.signal]) : ended.signal,
    };
    return await Promise.race([
      askAndWait({ board, caller, settings }, call, holds, options),
      giveUp(options, ended.signal),
    ]);
  } catch (error) {
    const holder = holds[0] ? `The guard ${inline(holds[0].guard.name)} holds this call` : "Guards are set";
    const cause = reportFailure(board, error).message;
    const reason = `${holder}, and the board could not be asked, so it did not run. ${cause} Do not get round the guard. If you cannot mend this, tell your user.`;
    return { allowed: false, reason };
  } finally {
    ended.abort();
  }
}
