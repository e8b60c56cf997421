import { hostname } from "node:os";
import { plural } from "../account/phrases.ts";
import { answerTool } from "../account/state.ts";
import { compareAttachedTexts, describeChanges } from "../account/views/amendments.ts";
import { detailOf, loadTexts } from "../account/views/detail.ts";
import { timeOf } from "../account/views/summary.ts";
import { readSilences } from "../account/views/unheard.ts";
import { type Reach, wakePrompt } from "../account/wake-prompt.ts";
import { loadAbouts } from "../board/access/directory.ts";
import { agentContext, canSee, visibleBoards } from "../board/access/visibility.ts";
import type { Board, Context } from "../board/board.ts";
import { type Bulletin, keyOf, listAttached, revisionOf, rosterOf } from "../core/bulletin.ts";
import { HOUR_MS } from "../core/policy.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { ownDeadlineMs } from "../core/silence.ts";
import { pendingOf } from "../core/tally.ts";
import { loadAttachments } from "../store/attachments.ts";
import { loadHouseRules } from "../store/house-rules.ts";
import { loadBulletin, type Stored } from "../store/load-bulletins.ts";
import { loadOrigin } from "../store/origins.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import type { Tx } from "../store/store.ts";
import { markRead } from "../store/unread.ts";
import { loadWakes, recordWakeEnd, recordWakeSpending, type StoredWake } from "../store/wakes.ts";
import { type Owed, type Prepared, readWordings, type WakeEnd } from "./errand.ts";
import { readRefusedLately, readRelated } from "./precedents.ts";
import { readSpending } from "./wake-budget.ts";
import type { Wake } from "./waker.ts";
import { kindOf } from "../config/outside-agents.ts";
import { readEvidence } from "../account/views/evidence.ts";
import { loadEvidence } from "../store/evidence.ts";

function isStillWanted(bulletin: Bulletin, { agentId, round, revision }: Owed): boolean {
  const wanted = bulletin.waitingOn === "nobody" ? rosterOf(bulletin) : pendingOf(bulletin);
  return bulletin.round === round && revisionOf(bulletin) === revision && wanted.includes(agentId);
}

/** What was wrong with the agent's last try at this answer, if it said something that could not be read. */
async function findLastFault(tx: Tx, owed: Owed): Promise<string | null> {
  const last = (await loadWakes(tx, owed.seq)).findLast(
    ({ agent_id: agentId, round, revision }) => keyOf({ agentId, round, revision }) === keyOf(owed),
  );
  return last && last.output !== null ? last.failure : null;
}

function findReach({ settings }: Context, agentId: string, folder: string | undefined): Reach {
  const agent = settings.agents.get(agentId);
  const seat = agent && kindOf(agent).seat;
  if (!seat) return "board";
  return seat.usesFolder && (folder ?? ("cwd" in agent && agent.cwd)) ? "folder" : "prompt";
}

/** A held call's repository is for a seat that can only read. A program stays in its own folder. */
async function findCallsFolder(tx: Tx, { seq, bulletin }: Stored, { settings, caller }: Context) {
  const agent = settings.agents.get(caller.actor.id);
  if (!protocolOf(bulletin).hasEvidence || !agent || !kindOf(agent).seat?.usesFolder) return undefined;
  const evidence = await loadEvidence(tx, seq);
  return evidence?.host === hostname() ? (evidence.folder ?? undefined) : undefined;
}

/** The attachments of the revision that this agent last answered on, if that is not the present one. */
async function loadLastRead(tx: Tx, { seq, bulletin }: Stored, { agentId, revision }: Owed) {
  const last = bulletin.votes.findLast((vote) => vote.agentId === agentId)?.revision ?? revision;
  return last === revision ? [] : loadAttachments(tx, seq, listAttached(bulletin, last));
}

/** A wake that failed with no words, as in an outage, does not hide the words of the one before it. */
const findUncounted = (wakes: StoredWake[], agentId: string): string | undefined =>
  wakes.findLast(
    ({ agent_id: id, ended_at: endedAt, failure, output }) =>
      id === agentId && endedAt !== null && (failure === null || output !== null),
  )?.output ?? undefined;

/** The wake as the board stands now, or why there should be none. */
async function prepareWake(
  tx: Tx,
  board: Board,
  owed: Owed,
  repeated: boolean,
  queuedMs = 0,
): Promise<{ wake: Omit<Wake, "key">; bulletin: Bulletin } | "moot" | "hidden"> {
  const { agentId, round, revision, seq } = owed;
  const context = agentContext(board, agentId);
  const stored = await loadBulletin(tx, seq);
  const { bulletin } = stored;
  if (!isStillWanted(bulletin, owed)) return "moot";
  if (!canSee(await visibleBoards(tx, context), bulletin.board)) return "hidden";

  const texts = await loadTexts(tx, stored);
  // A wake that waited for a slot gets a later deadline. The round's deadline is extended to match if needed.
  const ownMs =
    bulletin.waitingOn === "subscribers" && bulletin.deadlineMs !== null
      ? Math.max(bulletin.deadlineMs, ownDeadlineMs(bulletin, queuedMs))
      : null;
  const detail = {
    ...detailOf(stored, texts, context.caller.actor, await readSilences(tx, stored)),
    ...(ownMs !== null && { deadline: timeOf(ownMs) }),
  };
  const related = await readRelated(tx, stored, context);
  const deadlineMs = ownMs === null ? null : Math.min(ownMs, bulletin.expiresAtMs ?? Infinity);
  const amended = detail.amendments.at(-1);
  const attachments = await loadAttachments(tx, seq, detail.attachments);
  const cwd = (await loadOrigin(tx, seq))?.folder ?? (await findCallsFolder(tx, stored, context));
  const wake = {
    agentId,
    bulletinId: bulletin.id,
    round,
    revision,
    tool: answerTool(detail),
    prompt: wakePrompt({
      detail,
      agentId,
      houseRules: await loadHouseRules(tx, bulletin.board),
      about: (await loadAbouts(tx, context, agentId)).get(agentId) ?? null,
      reach: findReach(context, agentId, cwd),
      attachments,
      ...(await readEvidence(tx, stored, context.caller.actor)),
      sinceRead: compareAttachedTexts(await loadLastRead(tx, stored, owed), attachments),
      related,
      refusedLately: await readRefusedLately(tx, stored, context),
      repeated,
      fault: repeated ? await findLastFault(tx, owed) : null,
      aliased: bulletin.policy.anonymous && round === "critique",
      amendment: amended
        ? { changes: describeChanges(bulletin, texts.revisions, amended.revision), note: amended.note }
        : null,
    }),
    mode: context.settings.boards.get(bulletin.board)?.wakeMode ?? "focused",
    timeLeftMs: deadlineMs === null ? bulletin.policy.roundTimeoutMs : Math.max(0, deadlineMs - tx.nowMs),
    bulletin: detail,
    cwd,
    uncounted: findUncounted(texts.wakes, agentId),
  };
  return { wake, bulletin };
}

/** After this long, an urgent `fyi` is no reason to wake anyone. It is still put before the agent at its next turn. */
const NOTICE_URGENT_MS = HOUR_MS;

async function settleAnswer(tx: Tx, wakeId: number, owed: Owed, ending: WakeEnd): Promise<string | null> {
  const { bulletin } = await loadBulletin(tx, owed.seq);
  const isNotice = !protocolOf(bulletin).asksForAnswers;
  const vote = bulletin.votes.findLast((each) => keyOf(each) === keyOf(owed));
  const answered = vote !== undefined;
  // A no that could not replace the answer must not be lost.
  const isContradicted = ending.refused !== undefined && ending.refused !== vote?.position;
  const silence = isNotice || ending.answersLater ? null : "Its turn ended without an answer.";
  const isSettled = answered && !isContradicted;
  const failure = isSettled ? null : (ending.thrown ?? silence);
  const { model = null, output = null } = ending;
  await recordWakeEnd(tx, wakeId, {
    failure,
    model,
    ...readSpending(ending),
    output: isSettled ? null : output,
  });
  if (isNotice && failure === null) {
    await markRead(tx, [owed.seq], owed.agentId);
    return null;
  }
  if (answered || !isStillWanted(bulletin, owed)) return null;
  return failure ?? "It took the wake, and has not answered.";
}

/** Asks a subscriber for its answer. */
export async function prepareAnswer(
  tx: Tx,
  board: Board,
  row: Delivery<"wake">,
  owed: Owed,
  repeated: boolean,
): Promise<Prepared> {
  const { agentId, seq } = owed;
  const ready = await prepareWake(tx, board, owed, repeated, row.queuedMs);
  if (ready === "moot") return { type: "moot" };
  if (ready === "hidden") {
    const error = `${agentId} may not see this bulletin's board. Add it to the board's "members", or unsubscribe it.`;
    return { type: "dead", error };
  }
  const { policy, waitingOn } = ready.bulletin;
  if (waitingOn === "nobody" && tx.nowMs - row.dueAtMs > NOTICE_URGENT_MS) return { type: "moot" };
  const wordings = await readWordings(tx, seq);
  return {
    policy,
    keepsFault: true,
    prompt: ready.wake.prompt,
    run(waker, wakeId, signal) {
      // The time keeps the key unique after a restore, when the same numbers come round again.
      const key = `bulletin-${row.createdAtMs}-${row.id}-${wakeId}`;
      return waker.wake({ ...ready.wake, wordings, key }, signal, (report) =>
        board.store.write((later) => recordWakeSpending(later, wakeId, readSpending(report))),
      );
    },
    settle: (later, wakeId, ending) => settleAnswer(later, wakeId, owed, ending),
    explainExhausted: (failure) =>
      `${agentId} gave no answer after ${plural(policy.maxWakes, "wake")}. The last time: ${failure} ` +
      `Fix that and retry the bulletin, or unsubscribe ${agentId}.`,
    explainUnable: (failure) =>
      `${agentId} cannot answer: ${failure} Then retry the bulletin, or unsubscribe ${agentId}.`,
  };
}
