import { inline } from "../account/phrases.ts";
import { loadKnownAgents, resolveSubscribers } from "../board/access/agents.ts";
import { canSee, requireBoard, visibleBoards } from "../board/access/visibility.ts";
import type { Context } from "../board/board.ts";
import { type Asker, findAskedBefore, findDeliberations } from "../board/change/asked-before.ts";
import { commit } from "../board/change/commit.ts";
import { draftPost, publish, widen } from "../board/change/publish.ts";
import { lockAndSettle } from "../board/change/settle.ts";
import { BulletinError } from "../common/errors.ts";
import type { Guard } from "../config/settings.ts";
import { withoutPoster } from "../core/acts/roster.ts";
import { approvalOf, type Bulletin, type HeldCall } from "../core/bulletin.ts";
import { listCarried } from "../core/deliberation.ts";
import { judgeCall } from "../core/protocols/held-call.ts";
import { findAskings, findAskingsBy } from "../store/find-askings.ts";
import { findByIds } from "../store/find-bulletins.ts";
import type { Stored } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";
import { exactKeyOfCall, listLooseKeys } from "./call-keys.ts";
import { describeCall, type MaskedCall } from "./describe-call.ts";
import { type Hold, listHolders, type ToolCall } from "./match.ts";
import { findNeedOfRuling, hasChanged } from "../core/acts/put-again.ts";
import type { Evidence } from "../core/evidence.ts";
import { digestOf } from "../core/text-key.ts";
import { saveEvidence, savePlace } from "../store/evidence.ts";
import { askAgain, findCauseToAskAgain, noteChange } from "./evidence/weigh.ts";

/** One bulletin that a call needs, for all its guards that share a board. */
interface Review {
  board: string;
  guards: string[];
  subscribers: string[];
  urgent: boolean;
  validForMs: number;
}

/** Throws if a guard has nobody to ask about the caller's call, or no board to ask on. */
export async function planReviews(tx: Tx, context: Context, guards: readonly Guard[]): Promise<Review[]> {
  const { board, caller, settings } = context;
  const boards = await visibleBoards(tx, context);
  const { all } = await loadKnownAgents(tx, board, settings);
  const reviews = new Map<string, Review>();
  for (const { name, urgent, validForMs, ...guard } of guards) {
    const place = requireBoard(guard.board, boards, context);
    const subscribers = withoutPoster(
      caller.actor,
      resolveSubscribers(guard.subscribers, place, all, settings),
    );
    if (subscribers.length === 0) {
      throw new BulletinError(
        "empty_roster",
        `The guard ${inline(name)} has nobody to ask, and an agent cannot review its own call. An operator must add a subscriber to it.`,
      );
    }
    const shared = reviews.get(place.name);
    reviews.set(place.name, {
      board: place.name,
      guards: [...(shared?.guards ?? []), name],
      subscribers: [...new Set([...(shared?.subscribers ?? []), ...subscribers])],
      urgent: urgent || (shared?.urgent ?? false),
      validForMs: Math.min(validForMs, shared?.validForMs ?? Infinity),
    });
  }
  return [...reviews.values()];
}

const MOST_RELATED = 3;

/** An approval from before a guard was added, or given another subscriber, is not the one that is now needed. */
function answers({ board, heldCall, subscribers }: Bulletin, review: Review): boolean {
  const asked = new Set(subscribers.map(({ agentId }) => agentId));
  return (
    board === review.board &&
    review.guards.every((name) => heldCall?.guards.includes(name)) &&
    review.subscribers.every((agentId) => asked.has(agentId))
  );
}

/** A bulletin that decides a call. A variant's is about another way of making it, so its yes does not cover this one. */
export type Deciding = Stored & { isVariant: boolean };

/** One review, with the bulletins that may decide it already. */
interface Plan {
  review: Review;
  asker: Asker & { heldCall: HeldCall };
  holds: Hold[];
  ownId: string | undefined;
  variantIds: string[];
}

/** Whether an operator has rejected a variant, or a reviewer has objected to one, since this call was approved. */
async function isOvertaken(tx: Tx, approved: Asker): Promise<boolean> {
  // Every change takes this lock last, so no ruling can come between the look-up and the approval's use.
  await tx.lock("history");
  const deliberations = await findDeliberations(tx, approved);
  return deliberations.some(({ rejection }) => rejection) || listCarried(deliberations, null).length > 0;
}

/** A call that an earlier release held keeps the key that it was given then. */
async function chooseExactKey(tx: Tx, { call, unmaskedKey }: MaskedCall): Promise<string> {
  const key = exactKeyOfCall(call);
  const older = key === unmaskedKey ? [] : await findAskings(tx, unmaskedKey, null);
  return older.some(({ bulletin }) => !bulletin.heldCall?.commands) ? unmaskedKey : key;
}

/** The bulletins that decide this call, locked. Any that is missing or spent is posted, unless a variant stands in its way. */
export async function findOrPost(
  tx: Tx,
  context: Context,
  masked: MaskedCall,
  evidence: Evidence,
): Promise<Deciding[]> {
  // Racing calls take turns from here, so one of them posts, and one of them uses an approval.
  await tx.lock("post");
  const { call, holds, blurredHolds } = masked;
  const poster = context.caller.actor;
  const reviews = await planReviews(tx, context, listHolders(holds));
  const key = await chooseExactKey(tx, masked);
  const earlier = (await findAskingsBy(tx, key, poster)).map(({ bulletin }) => bulletin);
  const boards = await visibleBoards(tx, context);
  const isLive = (bulletin: Bulletin): boolean => judgeCall(bulletin, tx.nowMs) !== "spent";

  const plans: Plan[] = [];
  for (const review of reviews) {
    const { board, guards, validForMs } = review;
    const isOwn = ({ guard }: Hold): boolean => guards.includes(guard.name);
    const otherBoards = reviews.flatMap((each) => (each === review ? [] : each.board));
    const commands = listLooseKeys(call, blurredHolds.filter(isOwn));
    const heldCall = {
      key,
      commands,
      ...(otherBoards.length > 0 && { otherBoards }),
      guards,
      tool: "",
      cwd: null,
      validForMs,
      usedAtMs: null,
    };
    const asker = { poster, board, protocol: "review", heldCall };
    const variantIds = (await findDeliberations(tx, asker))
      .flatMap(({ askings }) => askings.map(({ bulletin }) => bulletin))
      .filter((each) => canSee(boards, each.board) && isLive(each))
      .map(({ id }) => id);
    const ownId = earlier.findLast((each) => answers(each, review))?.id;
    plans.push({ review, asker, holds: holds.filter(isOwn), ownId, variantIds });
  }
  const ids = plans.flatMap(({ ownId, variantIds }) => [...variantIds, ...(ownId ? [ownId] : [])]);
  const seqs = (await findByIds(tx, [...new Set(ids)], null)).map(({ seq }) => seq).toSorted((a, b) => a - b);
  // All of them before any change, which takes the lock on the history.
  for (const seq of seqs) await tx.lock(`bulletin:${seq}`);
  const locked: Stored[] = [];
  for (const seq of seqs) locked.push(await lockAndSettle(tx, seq, context));

  const live = locked.filter(({ bulletin }) => isLive(bulletin));
  const found: (Deciding | undefined)[] = [];
  for (const plan of plans) found.push(await findDeciding(tx, context, plan, live, evidence));
  // While a refusal or a variant stands on one board, asking another would wake agents for nothing.
  if (found.some((each) => each && (each.isVariant || judgeCall(each.bulletin, tx.nowMs) === "refused")))
    return found.filter((each) => each !== undefined);

  const held: Deciding[] = [];
  for (const [at, plan] of plans.entries())
    held.push(
      found[at] ?? {
        ...(await postReview(tx, context, call, plan, { earlier, live, evidence })),
        isVariant: false,
      },
    );
  return held;
}

/** The live bulletin that decides the call on one board, put again if it was refused and there is news. */
async function findDeciding(
  tx: Tx,
  context: Context,
  { asker, ownId, variantIds }: Plan,
  live: Stored[],
  evidence: Evidence,
): Promise<Deciding | undefined> {
  const findCause = ({ bulletin }: Stored) => findCauseToAskAgain(tx, context, bulletin, asker, evidence);
  const own = live.find(({ bulletin }) => bulletin.id === ownId);
  if (own) {
    const { bulletin } = own;
    const news = await findCause(own);
    if (news && !bulletin.closure)
      return { ...(await askAgain(tx, context, own, evidence, news)), isVariant: false };
    const isVoid =
      approvalOf(bulletin) && (hasChanged(bulletin, evidence.grounds) || (await isOvertaken(tx, asker)));
    if (!news && !isVoid) return { ...own, isVariant: false };
  }
  const variant = live.findLast(({ bulletin }) => variantIds.includes(bulletin.id));
  return variant && !(await findCause(variant)) ? { ...variant, isVariant: true } : undefined;
}

/** A repository counts as one folder, since an agent moves about in it. */
function locate({ cwd, elsewhere, talk, conversation }: ToolCall, { host, folder }: Evidence) {
  const [place, talkId] = [folder ?? cwd, conversation ?? talk?.address.id];
  return {
    folder_key: place === null ? null : digestOf(host, elsewhere ?? null, place),
    conversation_key: talkId ? digestOf(talk?.address.host ?? null, talkId) : null,
  };
}

async function postReview(
  tx: Tx,
  context: Context,
  call: ToolCall,
  { review, asker, holds, ownId }: Plan,
  { earlier, live, evidence }: { earlier: Bulletin[]; live: Stored[]; evidence: Evidence },
): Promise<Stored> {
  const { grounds } = evidence;
  const changed = live.find(
    ({ bulletin }) => bulletin.id === ownId && approvalOf(bulletin) && hasChanged(bulletin, grounds),
  );
  if (changed) await commit(tx, changed, [{ type: "approval_voided" }], context);
  const { topic, body, tool, cwd } = describeCall(call, holds);
  const known = await loadKnownAgents(tx, context.board, context.settings);
  const drafted = await draftPost(tx, context, { ...review, topic, body, protocol: "review" }, known);
  const before = await findAskedBefore(tx, context, asker);
  // The reviewers are reminded of what was said against this call before, even if it was then approved.
  const disputed = earlier.filter(
    (each) => !approvalOf(each) || each.votes.some(({ position }) => position === "oppose"),
  );
  const related = new Set([
    before.rejection?.id,
    ...before.bulletinIds,
    ...disputed.map(({ id }) => id).toReversed(),
  ]);
  const relatedIds = [...related].filter((id) => id !== undefined).slice(0, MOST_RELATED);
  const changes = changed && (changed.bulletin.heldCall?.changes ?? 0) + 1;
  const heldCall = { ...asker.heldCall, tool, cwd, grounds, changes };
  // Reviewers who cannot be shown all of a call can still stop it, which spares an operator.
  const escalation =
    before.escalation ?? (findNeedOfRuling(heldCall) === "keeps_changing" ? "keeps_changing" : null);
  const post = { ...widen(drafted, before), heldCall };
  const stored = await publish(tx, context, {}, post, { ...before, relatedIds, escalation });
  await saveEvidence(tx, stored.seq, changed ? noteChange(evidence, changed.bulletin) : evidence);
  await savePlace(tx, stored.seq, locate(call, evidence));
  return stored;
}

/** Whether an approval that came during a wait is none for this call, which must therefore ask for itself. */
export async function mustAskAgain(tx: Tx, held: Deciding[], covers: string | null): Promise<boolean> {
  for (const { bulletin, isVariant } of held)
    if (
      approvalOf(bulletin) &&
      (isVariant || hasChanged(bulletin, { covers }) || (await isOvertaken(tx, bulletin)))
    )
      return true;
  return false;
}

/** Uses the approvals of these locked bulletins if every one of them has one to use, and says whether it did. */
export async function useApprovals(tx: Tx, context: Context, held: Deciding[]): Promise<boolean> {
  if (held.some(({ bulletin, isVariant }) => isVariant || judgeCall(bulletin, tx.nowMs) !== "approved"))
    return false;
  for (const stored of held) await commit(tx, stored, [{ type: "approval_used" }], context);
  return true;
}
