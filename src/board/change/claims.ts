import { paragraphs } from "../../account/phrases.ts";
import { readDetail } from "../../account/views/detail.ts";
import { clip } from "../../common/clip.ts";
import { BulletinError } from "../../common/errors.ts";
import { dropClaim, findMootClaims, followClaim } from "../../core/acts/fulfill.ts";
import { decidePost } from "../../core/acts/post.ts";
import { type Bulletin, isPendingClaim } from "../../core/bulletin.ts";
import type { BulletinEvent } from "../../core/events.ts";
import { findByIds } from "../../store/find-bulletins.ts";
import { loadBulletin, loadBulletins, type Stored } from "../../store/load-bulletins.ts";
import { loadOrigin, saveOrigin } from "../../store/origins.ts";
import { insertBulletin } from "../../store/save-bulletin.ts";
import type { Tx } from "../../store/store.ts";
import type { Context } from "../board.ts";

// A claim that a condition is met is a bulletin, so it has a round, wakes, a deadline and an alert like any other.

const TOPIC_EXCERPT = 100;

/**
 * Saves the bulletin for a claim that has just been made, and gives the event to announce. Call it under the `post`
 * lock. It is bound by no limit on depth or rate, since the condition could otherwise never be met.
 */
export async function insertClaim(
  tx: Tx,
  { caller }: Context,
  parent: Stored,
  { claimId, note }: { claimId: string; note: string },
): Promise<{ stored: Stored; posted: BulletinEvent }> {
  const { id, board, topic, urgent, policy, depth, heldCall, conditions } = parent.bulletin;
  const detail = await readDetail(tx, parent, caller.actor);
  const at = conditions.findIndex(({ claim }) => claim?.id === claimId);
  const condition = detail.conditions[at];
  if (!condition) throw new Error(`No condition of ${id} has the claim ${claimId}.`);
  const decision = decidePost(
    {
      id: claimId,
      poster: caller.actor,
      board,
      protocol: "review",
      topic: `Is ${condition.id} met? ${clip(topic, TOPIC_EXCERPT)}`,
      // A seat remembers nothing, so it needs the proposal too. That comes last, where a brief quote cuts it.
      body: paragraphs(
        `The condition, which ${condition.raisedBy} raised on ${id}:\n${condition.text}`,
        `How ${caller.actor.id} says that it was met:\n${note}`,
        `The proposal${detail.choice === null ? "" : `, with the choice ${detail.choice}`}:\n${detail.body}`,
      ),
      options: [],
      subscribers: [condition.raisedBy],
      required: [],
      urgent,
      parentId: id,
      parentHidden: false,
      depth: 0,
      policy,
      roundTimeoutMs: undefined,
      timeoutMs: undefined,
      closedNotify: null,
    },
    tx.nowMs,
  );
  if (!decision.ok) throw new BulletinError(decision.refusal.code, decision.refusal.message);
  const refusals = conditions[at]?.claim?.refusals ?? 0;
  const claim = { conditionId: condition.id, note, refusals, onHeldCall: heldCall !== undefined };
  const bulletin = { ...decision.posted.bulletin, policy, depth: depth + 1, claim };
  const stored = await insertBulletin(tx, {
    bulletin,
    text: decision.posted.text,
    postKey: null,
    conversation: caller.conversation ?? parent.conversation,
    relatedIds: [],
    imported: null,
  });
  // The raiser may be a seat that only the first bulletin's origin names.
  const origin = await loadOrigin(tx, parent.seq);
  if (origin) await saveOrigin(tx, stored.seq, origin);
  return { stored, posted: { ...decision.posted, bulletin } };
}

async function findSeqs(tx: Tx, ids: string[]): Promise<number[]> {
  return ids.length === 0 ? [] : (await findByIds(tx, ids, null)).map(({ seq }) => seq);
}

/** The latest claim on each open condition, where that was refused. */
export async function loadRefusedClaims(tx: Tx, { conditions }: Bulletin): Promise<Stored[]> {
  const ids = conditions.flatMap(({ claim, fulfilled }) =>
    !fulfilled && claim?.status === "refused" ? claim.id : [],
  );
  return loadBulletins(tx, await findSeqs(tx, ids));
}

/** Locks a claim's parent, or a bulletin's pending claims. Call it before anything takes the lock on the history. */
export async function lockLinked(tx: Tx, { claim, parentId, conditions }: Bulletin): Promise<void> {
  const pending = conditions.flatMap((each) => (isPendingClaim(each.claim) ? each.claim.id : []));
  for (const seq of await findSeqs(tx, claim && parentId !== null ? [parentId] : pending))
    await tx.lock(`bulletin:${seq}`);
}

/** What a change to a claim, or to a bulletin with claims, does to the other. Call `lockLinked` first. */
export async function listLinkedChanges(
  tx: Tx,
  before: Bulletin,
  after: Bulletin,
): Promise<{ stored: Stored; events: BulletinEvent[] }[]> {
  const ids = after.claim && after.parentId !== null ? [after.parentId] : findMootClaims(before, after);
  const changes = [];
  for (const seq of await findSeqs(tx, ids)) {
    const stored = await loadBulletin(tx, seq);
    const events = after.claim ? followClaim(stored.bulletin, after) : dropClaim(stored.bulletin);
    if (events.length > 0) changes.push({ stored, events });
  }
  return changes;
}
