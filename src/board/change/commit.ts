import { hasWaker, isMeantToWake } from "../../config/outside-agents.ts";
import type { Settings } from "../../config/settings.ts";
import { type Bulletin, revisionOf, sameActor } from "../../core/bulletin.ts";
import { type Effect, effectsOf } from "../../core/effects.ts";
import { type BulletinEvent, recordOf } from "../../core/events.ts";
import { evolveAll } from "../../core/evolve.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import { silentOf } from "../../core/tally.ts";
import { indexChange } from "../../search/indexer.ts";
import { deferTellsToHook, followerLane, takeFollowers } from "../../store/held-calls.ts";
import { appendChange } from "../../store/history.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import {
  type NewDelivery,
  cancelPendingWakes,
  cancelWakes,
  enqueue,
  enqueueWakes,
  forgetQueuedTime,
} from "../../store/outbox/enqueue.ts";
import { saveOrigin } from "../../store/origins.ts";
import { updateBulletin } from "../../store/save-bulletin.ts";
import { enqueueAlertEdit } from "../../store/chat-messages.ts";
import { loadSilences } from "../../store/silences.ts";
import type { Tx } from "../../store/store.ts";
import { markUnread } from "../../store/unread.ts";
import { markWakeable } from "../../store/wakeable.ts";
import { loadKnownAgents } from "../access/agents.ts";
import { respectEarlierAskings } from "./asked-before.ts";
import { hasProgram, isPostersMove, orderMove } from "./poster-move.ts";
import type { Board, Caller } from "../board.ts";
import { findChannels } from "../access/channels.ts";
import { listLinkedChanges, lockLinked } from "./claims.ts";

export interface Cause {
  board: Board;
  settings: Settings;
  /** Null when time alone causes the change. */
  caller: Caller | null;
}

/** Records which of these subscribers have been given a way to be woken, and whose is broken. */
export async function recordWakers(
  tx: Tx,
  seq: number,
  agentIds: string[],
  { board, settings }: Cause,
): Promise<void> {
  const { wakeable, meantToWake } = await loadKnownAgents(tx, board, settings);
  const meant = agentIds.filter((agentId) => meantToWake.has(agentId));
  await markWakeable(
    tx,
    seq,
    meant.filter((agentId) => wakeable.has(agentId)),
  );
  await markWakeable(
    tx,
    seq,
    meant.filter((agentId) => !wakeable.has(agentId)),
    true,
  );
}

async function arrangeWakes(tx: Tx, { seq, bulletin }: Stored, effect: Effect, cause: Cause): Promise<void> {
  if (effect.type === "stop_wakes") await cancelWakes(tx, seq, effect.agentIds);
  if (effect.type === "drop_pending_wakes") await cancelPendingWakes(tx, seq);
  if (effect.type === "put_before")
    await markUnread(tx, seq, effect.agentIds, bulletin.closure ? tx.nowMs : bulletin.createdAtMs);
  if (effect.type !== "wake") return;
  await recordWakers(tx, seq, effect.agentIds, cause);
  const roundMs = Math.min(bulletin.policy.roundTimeoutMs, (bulletin.expiresAtMs ?? Infinity) - tx.nowMs);
  await enqueueWakes(tx, {
    bulletinSeq: seq,
    stage: { round: bulletin.round, revision: revisionOf(bulletin) },
    agentIds: effect.agentIds,
    patientUntilMs: bulletin.urgent ? 0 : tx.nowMs + Math.floor(roundMs / 3),
    afresh: effect.afresh,
  });
}

function messagesFor(stored: Stored, effect: Effect, cause: Cause): NewDelivery[] {
  const { seq, bulletin, conversation } = stored;
  const { caller, settings } = cause;
  if (effect.type === "tell_poster") {
    // A poster that the settings say cannot be woken reads its outcome for itself.
    const poster = settings.agents.get(bulletin.poster.id);
    if (conversation === null && poster && !isMeantToWake(poster)) return [];
    // An assistant learns of its held call by repeating it. A row to tell it would wait for ever, or wake a seat of that name.
    if (conversation === null && protocolOf(bulletin).poster.toldByHook && !hasProgram(bulletin, settings))
      return [];
    // A seat remembers nothing of having posted, so waking it for its move would be a call paid for nothing.
    const canMove = !hasWaker(poster) || hasProgram(bulletin, settings);
    if (effect.reason === "poster_asked" && isPostersMove(bulletin) && canMove) return [orderMove(stored)];
    // A poster that closed the bulletin from the same conversation has the outcome in its tool result.
    if (caller && sameActor(caller.actor, bulletin.poster) && (caller.conversation ?? null) === conversation)
      return [];
    const payload = { reason: effect.reason, event: recordOf(effect.event) };
    return [{ kind: "tell", payload, lane: `tell/${seq}`, bulletinSeq: seq, recipient: bulletin.poster.id }];
  }
  if (effect.type !== "alert_operators") return [];
  const { escalationChannel } = findChannels(settings, bulletin.board);
  if (!escalationChannel || (effect.reason === "closed" && !settings.announceClosures)) return [];
  const payload = { reason: effect.reason, event: recordOf(effect.event), actor: caller && caller.actor };
  return [{ kind: "alert", payload, lane: `alert/${escalationChannel}`, bulletinSeq: seq }];
}

function chatFor(
  { seq, bulletin }: Stored,
  events: BulletinEvent[],
  { caller, settings }: Cause,
): NewDelivery[] {
  const deliveries: NewDelivery[] = [];
  if (findChannels(settings, bulletin.board).bulletinBoardChannel) {
    const payload = { events: events.map(recordOf), actor: caller && caller.actor };
    deliveries.push({ kind: "thread", payload, lane: `thread/${seq}`, bulletinSeq: seq });
  }
  const target = bulletin.closedNotify;
  if (target && events.some(({ type }) => type === "closed" || type === "approval_taken_back")) {
    deliveries.push({ kind: "notify", payload: { target }, lane: `notify/${target}`, bulletinSeq: seq });
  }
  return deliveries;
}

async function tellFollowers(
  tx: Tx,
  { seq, bulletin }: Stored,
  events: BulletinEvent[],
): Promise<NewDelivery[]> {
  const closed = bulletin.heldCall && events.find(({ type }) => type === "closed");
  if (!closed) return [];
  return (await takeFollowers(tx, seq)).map(({ agentId, conversation }) => ({
    kind: "tell",
    payload: { reason: "closed", event: recordOf(closed), followsIn: conversation },
    lane: followerLane(seq, agentId),
    bulletinSeq: seq,
    recipient: agentId,
  }));
}

/** Writes the history and the outbox rows of a change whose state is already saved. */
export async function announce(
  tx: Tx,
  before: Bulletin | null,
  after: Stored,
  events: BulletinEvent[],
  cause: Cause,
): Promise<void> {
  const actor = cause.caller && cause.caller.actor;
  const effects = effectsOf(before, after.bulletin, events, actor);
  if (before && isPostersMove(before) && !isPostersMove(after.bulletin))
    await cancelPendingWakes(tx, after.seq);
  // The origin is saved with the wakes, so that no other worker starts one without it.
  if (cause.caller?.origin) await saveOrigin(tx, after.seq, cause.caller.origin);
  for (const effect of effects) await arrangeWakes(tx, after, effect, cause);
  if (events.some(({ type }) => type === "round_reopened")) await forgetQueuedTime(tx, after.seq);
  await enqueue(tx, [
    ...chatFor(after, events, cause),
    ...effects.flatMap((effect) => messagesFor(after, effect, cause)),
    ...(await tellFollowers(tx, after, events)),
  ]);
  if (protocolOf(after.bulletin).poster.toldByHook) await deferTellsToHook(tx, after);
  await indexChange(tx, after.seq, events);
  await appendChange(tx, { seq: after.seq, atMs: tx.nowMs, actor, events: events.map(recordOf) });
  if (before?.waitingOn === "operator" || before?.waitingOn === "poster")
    await enqueueAlertEdit(tx, after.seq);
}

const endsWait = (event: BulletinEvent) => event.type === "escalated" || event.type === "closed";

/** The event that ends a wait on subscribers keeps why each was silent, since their wakes are then dropped. */
async function withSilences(tx: Tx, before: Stored, events: BulletinEvent[]): Promise<BulletinEvent[]> {
  const ending = events.find(endsWait);
  if (!ending) return events;
  const bulletin = evolveAll(before.bulletin, events.slice(0, events.indexOf(ending)), tx.nowMs);
  if (bulletin.waitingOn !== "subscribers" || silentOf(bulletin).length === 0) return events;
  const { unheard } = await loadSilences(tx, { ...before, bulletin });
  return events.map((event) => (event === ending && unheard.length > 0 ? { ...ending, unheard } : event));
}

/** Applies events to a locked bulletin. Its state, history and outbox rows commit together or not at all. */
export async function commit(
  tx: Tx,
  before: Stored,
  decided: BulletinEvent[],
  cause: Cause,
): Promise<Stored> {
  if (decided.length > 0) await lockLinked(tx, before.bulletin);
  const { events: allowed, carried } = await respectEarlierAskings(tx, before, decided, cause);
  const events = await withSilences(tx, before, allowed);
  if (events.length === 0) return before;
  const after = { ...before, bulletin: { ...evolveAll(before.bulletin, events, tx.nowMs), carried } };
  const linked = await listLinkedChanges(tx, before.bulletin, after.bulletin);
  await updateBulletin(tx, before, after.bulletin, events);
  await announce(tx, before.bulletin, after, events, cause);
  for (const change of linked) await commit(tx, change.stored, change.events, cause);
  return after;
}
