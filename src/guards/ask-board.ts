import { inline } from "../account/phrases.ts";
import { loadKnownAgents, resolveSubscribers } from "../board/access/agents.ts";
import { requireBoard, visibleBoards } from "../board/access/visibility.ts";
import type { Context } from "../board/board.ts";
import { commit } from "../board/change/commit.ts";
import { draftPost, publish } from "../board/change/publish.ts";
import { lockAndSettle } from "../board/change/settle.ts";
import { BulletinError } from "../common/errors.ts";
import type { Guard } from "../config/settings.ts";
import { withoutPoster } from "../core/acts/roster.ts";
import { approvalOf, type Bulletin } from "../core/bulletin.ts";
import { judgeCall } from "../core/protocols/held-call.ts";
import { findAskingsBy } from "../store/find-askings.ts";
import { findByIds } from "../store/find-bulletins.ts";
import type { Stored } from "../store/load-bulletins.ts";
import type { Tx } from "../store/store.ts";
import { describeCall, digestCall } from "./describe-call.ts";
import { type Hold, listHolders, type ToolCall } from "./match.ts";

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
function covers({ board, heldCall, subscribers }: Bulletin, review: Review): boolean {
  const asked = new Set(subscribers.map(({ agentId }) => agentId));
  return (
    board === review.board &&
    review.guards.every((name) => heldCall?.guards.includes(name)) &&
    review.subscribers.every((agentId) => asked.has(agentId))
  );
}

/** The bulletins that decide this call, locked. Any that is missing or spent is posted. Give what `maskCall` gave. */
export async function findOrPost(tx: Tx, context: Context, call: ToolCall, holds: Hold[]): Promise<Stored[]> {
  // Racing calls take turns from here, so one of them posts, and one of them uses an approval.
  await tx.lock("post");
  const reviews = await planReviews(tx, context, listHolders(holds));
  const key = digestCall(call);
  const earlier = (await findAskingsBy(tx, key, context.caller.actor)).map(({ bulletin }) => bulletin);
  const latestIds = reviews.flatMap((review) => earlier.findLast((each) => covers(each, review))?.id ?? []);
  const seqs = (await findByIds(tx, latestIds, null)).map(({ seq }) => seq).toSorted((a, b) => a - b);
  // All of them before any change, which takes the lock on the history.
  for (const seq of seqs) await tx.lock(`bulletin:${seq}`);
  const latest: Stored[] = [];
  for (const seq of seqs) latest.push(await lockAndSettle(tx, seq, context));

  async function post({ guards: names, validForMs, ...review }: Review): Promise<Stored> {
    const own = holds.filter(({ guard }) => names.includes(guard.name));
    const { topic, body, tool, cwd } = describeCall(call, own);
    const known = await loadKnownAgents(tx, context.board, context.settings);
    const drafted = await draftPost(tx, context, { ...review, topic, body, protocol: "review" }, known);
    // The reviewers are reminded of what was said against this call before.
    const disputed = earlier.filter(
      (each) => !approvalOf(each) || each.votes.some(({ position }) => position === "oppose"),
    );
    const relatedIds = [...new Set(disputed.map(({ id }) => id))].slice(-MOST_RELATED).toReversed();
    const heldCall = { key, guards: names, tool, cwd, validForMs, usedAtMs: null };
    return publish(tx, context, {}, { ...drafted, heldCall }, relatedIds);
  }

  const live = latest.filter(({ bulletin }) => judgeCall(bulletin, tx.nowMs) !== "spent");
  // While one board's refusal holds, asking another would wake agents for nothing.
  if (live.some(({ bulletin }) => judgeCall(bulletin, tx.nowMs) === "refused")) return live;
  const held: Stored[] = [];
  for (const review of reviews)
    held.push(live.find(({ bulletin }) => bulletin.board === review.board) ?? (await post(review)));
  return held;
}

/** Uses the approvals of these locked bulletins if every one of them has one to use, and says whether it did. */
export async function useApprovals(tx: Tx, context: Context, held: Stored[]): Promise<boolean> {
  if (!held.every(({ bulletin }) => judgeCall(bulletin, tx.nowMs) === "approved")) return false;
  for (const stored of held) await commit(tx, stored, [{ type: "approval_used" }], context);
  return true;
}
