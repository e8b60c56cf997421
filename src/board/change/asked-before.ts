import { expandNames } from "../../config/groups.ts";
import type { Settings } from "../../config/settings.ts";
import {
  escalateAs,
  everyoneAsked,
  findBar,
  isAskedTooOften,
  passesWithoutRuling,
  withholdApproval,
} from "../../core/asked-before.ts";
import {
  type Bulletin,
  type Carried,
  type EscalationReason,
  optionsOf,
  listAttached,
  revisionOf,
  rulingOf,
  closedInFavour,
  sameActor,
} from "../../core/bulletin.ts";
import {
  type Asking,
  type Deliberation,
  findRejection,
  gatherDeliberation,
  listCarried,
  type Stance,
} from "../../core/deliberation.ts";
import type { BulletinEvent } from "../../core/events.ts";
import { evolveAll } from "../../core/evolve.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import { looseKeyOf } from "../../core/question.ts";
import {
  findAskings,
  findCommandAskings,
  loadArrivals,
  loadTextKey,
  type Present,
} from "../../store/find-askings.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { loadKnownAgents } from "../access/agents.ts";
import { canSee, visibleBoards } from "../access/visibility.ts";
import type { Context } from "../board.ts";

type Mailroom = Pick<Context, "board" | "settings">;
/** A post, or a bulletin. */
export type Asker = Pick<Bulletin, "poster" | "board" | "protocol" | "heldCall">;

/** The askings of a text, or of each of a held call's commands. */
async function findEarlier(tx: Tx, asker: Asker, textKey: string, present: Present): Promise<Asking[][]> {
  const { heldCall, poster } = asker;
  if (!heldCall) return [await findAskings(tx, textKey, present)];
  const found: Asking[][] = [];
  // A call that an earlier release held has no commands, and is found by its exact key.
  for (const command of heldCall.commands ?? [{ key: heldCall.key, folder: null }])
    found.push(await findCommandAskings(tx, command, { exactKey: heldCall.key, poster }, present));
  return found;
}

/** Another board that reviews the same call has a say of its own, so only its rulings reach this one. */
function gatherFor(
  { heldCall }: Asker,
  earlier: Asking[],
  present: Asking | null,
  nowMs: number,
): Deliberation {
  const others = new Set(heldCall?.otherBoards);
  const own = earlier.filter(({ bulletin }) => !others.has(bulletin.board));
  const { rejection } = gatherDeliberation(others.size > 0 ? earlier : [], null, nowMs);
  const deliberation = gatherDeliberation(own, present, nowMs);
  return others.size > 0 ? { ...deliberation, rejection } : deliberation;
}

/** What a question would continue if it were put now. A held call needs no `textKey`. */
export async function findDeliberations(tx: Tx, asker: Asker, textKey = ""): Promise<Deliberation[]> {
  if (!protocolOf(asker).asksForAnswers) return [];
  return (await findEarlier(tx, asker, textKey, null)).map((earlier) =>
    gatherFor(asker, earlier, null, tx.nowMs),
  );
}

function noteCarried(stances: Stance[], asker: Asker, answered: number, { boards }: Settings): Carried[] {
  return stances.map(({ bulletin: { id, board }, agentId, round, revision }) => ({
    bulletinId: id,
    agentId,
    round,
    revision,
    // A board that has left the settings may have been private.
    isPrivate: board !== asker.board && boards.get(board)?.members !== null,
    answered,
  }));
}

/** The terms on which a question is asked again. */
export interface AskedBefore {
  /** Those who must be asked this time too. */
  agentIds: string[];
  /** The latest bulletins that asked it. */
  bulletinIds: string[];
  carried: Carried[];
  rejection: Bulletin | undefined;
  /** Why it goes to an operator at once, since no answer could pass it. */
  escalation: EscalationReason | null;
}

const MOST_NAMED = 3;

async function settleTerms(
  tx: Tx,
  { board, settings }: Mailroom,
  asker: Asker,
  deliberations: Deliberation[],
): Promise<AskedBefore> {
  const { poster } = asker;
  const rejection = deliberations.find((each) => each.rejection)?.rejection;
  const askings = deliberations.flatMap((each) => each.askings);
  if (askings.length === 0)
    return { agentIds: [], bulletinIds: [], carried: [], rejection, escalation: null };

  const boards = await visibleBoards(tx, { board, settings, caller: { actor: poster } });
  const isKnown = ({ bulletin }: { bulletin: Bulletin }): boolean =>
    sameActor(bulletin.poster, poster) || canSee(boards, bulletin.board);
  const { all, wakeable, meantToWake } = await loadKnownAgents(tx, board, settings);
  const named = settings.boards.get(asker.board)?.members;
  const members = named && new Set(expandNames(named, settings.groups, all));
  const canAsk = (id: string): boolean =>
    (all.size === 0 || all.has(id)) &&
    (!members || members.has(id)) &&
    !sameActor(poster, { kind: "agent", id });
  const isBroken = (id: string): boolean => meantToWake.has(id) && !wakeable.has(id);

  const carried = listCarried(deliberations, null);
  const known = askings.filter(isKnown);
  const agentIds = poster.kind === "agent" ? everyoneAsked(known) : carried.map(({ agentId }) => agentId);
  // To escalate over an answer that is still sealed would give it away. It bars the approval all the same.
  const isStuck = carried.some(
    (each) => !each.sealed && (!isKnown(each) || !canAsk(each.agentId) || isBroken(each.agentId)),
  );
  const needsRuling = isAskedTooOften(deliberations, poster)
    ? "too_many_rounds"
    : isStuck
      ? "objected_before"
      : null;
  return {
    agentIds: [...new Set(agentIds)].filter(canAsk),
    bulletinIds: [...new Set(known.map(({ bulletin }) => bulletin.id))].slice(-MOST_NAMED).toReversed(),
    carried: noteCarried(carried, asker, 0, settings),
    rejection,
    // Advice approves nothing, so anyone may ask for it.
    escalation: protocolOf(asker).advises
      ? null
      : needsRuling && (rejection ? "rejected_before" : needsRuling),
  };
}

export const findAskedBefore = async (
  tx: Tx,
  mailroom: Mailroom,
  asker: Asker,
  textKey?: string,
): Promise<AskedBefore> => settleTerms(tx, mailroom, asker, await findDeliberations(tx, asker, textKey));

/** The take-back of an approval that has yet to take effect, if an operator has rejected the question on another bulletin. */
async function takeBackIfRejected(
  tx: Tx,
  { seq, bulletin }: Pick<Stored, "seq" | "bulletin">,
): Promise<BulletinEvent[]> {
  await tx.lock("history");
  const earlier = await findEarlier(tx, bulletin, await loadTextKey(tx, seq, revisionOf(bulletin)), null);
  // Such a rejection does not lapse, or to wait before meeting a condition would undo it.
  const [by] = earlier.flatMap((askings) => {
    const rejection = findRejection(askings);
    const ruling = rejection && rulingOf(rejection);
    return ruling?.by && ruling.atMs >= (bulletin.closure?.atMs ?? 0) ? ruling.by : [];
  });
  // The ruling's own reason may be a private board's.
  const note = "This question has since been rejected on another bulletin.";
  return by ? [{ type: "approval_taken_back", by, note }] : [];
}

/** After these, the bulletin is put before someone, who must see what stands against it by then. */
const NEW_STAGES = new Set([
  "amended",
  "contested",
  "critique_opened",
  "poster_asked",
  "escalated",
  "closed",
]);

/**
 * Holds `events` to what has been said of the same question elsewhere, and gives the dissent that it carries now.
 * That is looked up each time, since an objection or a ruling can reach one bulletin after another was posted.
 */
export async function respectEarlierAskings(
  tx: Tx,
  { seq, bulletin }: Stored,
  events: BulletinEvent[],
  cause: Mailroom & { caller: unknown },
): Promise<{ events: BulletinEvent[]; carried: Carried[] | undefined }> {
  const unchanged = { events, carried: bulletin.carried };
  if (closedInFavour(bulletin) && events.some(({ type }) => type === "condition_fulfilled"))
    return { ...unchanged, events: [...events, ...(await takeBackIfRejected(tx, { seq, bulletin }))] };
  if (!protocolOf(bulletin).asksForAnswers || !events.some(({ type }) => NEW_STAGES.has(type)))
    return unchanged;
  const after = evolveAll(bulletin, events, tx.nowMs);
  const passes = passesWithoutRuling(after, events);
  // Every change takes this lock last, so no other can come between the look-up and the approval.
  if (passes) await tx.lock("history");

  const amended = events.find((event) => event.type === "amended");
  const key = amended
    ? looseKeyOf({ ...amended.text, options: optionsOf(after), attachments: listAttached(after) })
    : await loadTextKey(tx, seq, revisionOf(bulletin));
  const revision = revisionOf(after);
  const earlier = await findEarlier(tx, bulletin, key, { seq, revision });
  if (earlier.flat().length === 0) return { events, carried: undefined };

  // Its own earlier revisions were read as they are stored, before this change.
  const arrivals = (await loadArrivals(tx, [seq])).get(seq) ?? [];
  const present = { bulletin: after, revision, atMs: tx.nowMs, arrivals };
  const update = (each: Asking): Asking =>
    each.bulletin.id === after.id ? { ...each, bulletin: after } : each;
  const deliberations = earlier.map((askings) => gatherFor(bulletin, askings.map(update), present, tx.nowMs));
  const stances = listCarried(deliberations, after);
  const carried =
    stances.length > 0 ? noteCarried(stances, bulletin, after.votes.length, cause.settings) : undefined;

  if (amended) {
    const { escalation } = await settleTerms(tx, cause, bulletin, deliberations);
    return { events: escalation ? [...events, escalateAs(escalation, after, tx.nowMs)] : events, carried };
  }
  const bar = passes && findBar(after, deliberations);
  const moment = { nowMs: tx.nowMs, isDeadline: cause.caller === null };
  const allowed = bar ? withholdApproval(bulletin, events, bar, moment) : events;
  // While the round is sealed, an objection that went would give away the answer that lifted it.
  const isSealed = evolveAll(bulletin, allowed, tx.nowMs).votes.some(({ sealed }) => sealed);
  return { events: allowed, carried: isSealed ? bulletin.carried : carried };
}
