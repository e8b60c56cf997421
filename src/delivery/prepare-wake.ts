import { answerTool } from "../account/state.ts";
import { loadAbouts } from "../board/access/directory.ts";
import { agentContext, canSee, visibleBoards } from "../board/access/visibility.ts";
import type { Board, Context } from "../board/board.ts";
import { type Bulletin, keyOf, revisionOf, rosterOf } from "../core/bulletin.ts";
import { ownDeadlineMs } from "../core/queued-time.ts";
import { pendingOf } from "../core/tally.ts";
import { loadAttachments } from "../store/attachments.ts";
import { findByIds } from "../store/find-bulletins.ts";
import { loadBulletin, loadReadable, type Stored } from "../store/load-bulletins.ts";
import { loadOrigin } from "../store/origins.ts";
import type { Payloads } from "../store/outbox/delivery.ts";
import type { Tx } from "../store/store.ts";
import { loadWakes } from "../store/wakes.ts";
import { wakePrompt } from "../account/wake-prompt.ts";
import { describeChanges } from "../account/views/amendments.ts";
import { detailOf, loadTexts, readDetail } from "../account/views/detail.ts";
import type { Detail } from "../account/views/schemas.ts";
import { timeOf } from "../account/views/summary.ts";
import { readSilences } from "../account/views/unheard.ts";
import type { Wake } from "./waker.ts";

export type Owed = Payloads["wake"] & { seq: number; agentId: string };

export function isStillWanted(bulletin: Bulletin, { agentId, round, revision }: Owed): boolean {
  const wanted = bulletin.waitingOn === "nobody" ? rosterOf(bulletin) : pendingOf(bulletin);
  return bulletin.round === round && revisionOf(bulletin) === revision && wanted.includes(agentId);
}

async function readRelated(tx: Tx, { relatedIds }: Stored, context: Context): Promise<Detail[]> {
  const found = await findByIds(tx, relatedIds, await visibleBoards(tx, context));
  const seqs = found
    .toSorted((a, b) => relatedIds.indexOf(a.id) - relatedIds.indexOf(b.id))
    .map(({ seq }) => seq);
  const related: Detail[] = [];
  for (const stored of (await loadReadable(tx, seqs)).readable)
    related.push(await readDetail(tx, stored, context.caller.actor));
  return related;
}

/** What was wrong with the agent's last try at this answer, if it said something that could not be read. */
async function findLastFault(tx: Tx, owed: Owed): Promise<string | null> {
  const last = (await loadWakes(tx, owed.seq)).findLast(
    ({ agent_id: agentId, round, revision }) => keyOf({ agentId, round, revision }) === keyOf(owed),
  );
  return last && last.output !== null ? last.failure : null;
}

/** The wake as the board stands now, or why there should be none. */
export async function prepareWake(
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

  const texts = await loadTexts(tx, seq);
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
  const wake = {
    agentId,
    bulletinId: bulletin.id,
    round,
    revision,
    tool: answerTool(detail),
    prompt: wakePrompt({
      detail,
      agentId,
      about: (await loadAbouts(tx, context)).get(agentId) ?? null,
      attachments: await loadAttachments(tx, seq, detail.attachments),
      related,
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
    cwd: (await loadOrigin(tx, seq))?.folder ?? undefined,
  };
  return { wake, bulletin };
}
