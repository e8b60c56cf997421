import { fenceQuestion } from "../../account/fence.ts";
import { adviseOnRelay } from "../access/channels.ts";
import { writeOutcome } from "../../account/outcome.ts";
import { inline, listNames, paragraphs, sentences } from "../../account/phrases.ts";
import { nameActor } from "../../account/quotes.ts";
import { describeState, hasOutcome } from "../../account/state.ts";
import { readDetail, seeBody } from "../../account/views/detail.ts";
import { summaryOf } from "../../account/views/summary.ts";
import type { ErrorCode } from "../../common/error-codes.ts";
import { BulletinError } from "../../common/errors.ts";
import { isPendingClaim, listAttached, optionsOf, revisionOf, textRevision } from "../../core/bulletin.ts";
import { type Command, decide } from "../../core/decide.ts";
import type { Refusal } from "../../core/decision.ts";
import { effectsOf } from "../../core/effects.ts";
import type { BulletinEvent } from "../../core/events.ts";
import { latestChangeId } from "../../store/history.ts";
import { loadRevisions, type Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { requireBulletin, visibleBoards } from "../access/visibility.ts";
import { type Context, readerOf } from "../board.ts";
import { commit } from "./commit.ts";
import { lockAndSettle } from "./settle.ts";
import { describeUnwoken } from "./unwoken.ts";
import { CLAIM_STATES } from "../../account/claims.ts";
import { findCondition } from "../../core/acts/fulfill.ts";

const NOTE_NOT_KEPT = "Your note was not kept.";

/** Why a command that the rules allowed had no effect. */
async function explain(tx: Tx, { seq, bulletin }: Stored, command: Command): Promise<string> {
  switch (command.type) {
    case "amend": {
      const { note } = command.text;
      if (note && note === (await loadRevisions(tx, seq))[textRevision(bulletin) - 1]?.note)
        return `that amendment is already saved, with its note, as revision ${textRevision(bulletin)}.`;
      return sentences(`the text is the same as revision ${revisionOf(bulletin)}.`, note && NOTE_NOT_KEPT);
    }
    case "subscribe":
      return `the roster or the poster already covers ${listNames(command.agentIds) || "everyone named"}.`;
    case "withdraw": {
      const { by, note } = bulletin.closure ?? {};
      return sentences(
        `it was already withdrawn${by ? ` by ${nameActor(by)}` : ""}.`,
        command.note && command.note !== note && NOTE_NOT_KEPT,
      );
    }
    case "fulfill": {
      const claim = findCondition(bulletin, command.conditionId)?.claim;
      if (isPendingClaim(claim))
        return `your earlier claim, ${claim.id}, ${CLAIM_STATES[claim.status]}. Wait for that to end.`;
      const isKept = bulletin.conditions.some(({ fulfilled }) => fulfilled?.note === command.note);
      return sentences("that condition was already fulfilled.", !isKept && NOTE_NOT_KEPT);
    }
    default:
      return "that was already done.";
  }
}

const OUTCOME_ROOM = 8000;
const NEEDS_CURRENT_TEXT = new Set<ErrorCode>(["revision_required", "revision_outdated", "unknown_revision"]);

export interface Acted {
  stored: Stored;
  command: Command;
  /** Empty if the act had already been done. */
  events: BulletinEvent[];
}

export interface Act<Report> {
  bulletinId: string;
  /** The bulletin's version as the caller last saw it. If given, any change since then refuses the act. */
  version?: number | undefined;
  /** Whether it may post a bulletin, and so needs the `post` lock before any other. */
  mayPost?: boolean;
  command(tx: Tx, stored: Stored): Command | Promise<Command>;
  report(tx: Tx, acted: Acted): Report | Promise<Report>;
}

async function explainRefusal(
  tx: Tx,
  { seq, bulletin }: Stored,
  { code, message }: Refusal,
  { caller }: Context,
): Promise<BulletinError> {
  if (!NEEDS_CURRENT_TEXT.has(code)) return new BulletinError(code, message);
  const body = seeBody(bulletin, readerOf(caller), (await loadRevisions(tx, seq)).at(-1)?.body ?? "");
  const question = {
    id: bulletin.id,
    body,
    options: optionsOf(bulletin),
    attachments: listAttached(bulletin),
  };
  const lead = `Revision ${revisionOf(bulletin)}: ${inline(bulletin.topic)}`;
  return new BulletinError(code, paragraphs(message, ...fenceQuestion(question, lead)));
}

/** One command on one bulletin, in one transaction. */
export function act<Report>(
  context: Context,
  { bulletinId, version, mayPost, command, report }: Act<Report>,
): Promise<Report> {
  return context.board.store.write(async (tx) => {
    const seq = await requireBulletin(tx, bulletinId, await visibleBoards(tx, context));
    if (mayPost) await tx.lock("post");
    const before = await lockAndSettle(tx, seq, context);
    const given = await command(tx, before);
    const decision = decide(before.bulletin, given, tx.nowMs);
    if (!decision.ok) throw await explainRefusal(tx, before, decision.refusal, context);
    const { events } = decision;
    if (version !== undefined && events.length > 0 && version !== (await latestChangeId(tx, seq))) {
      throw new BulletinError(
        "changed",
        `Bulletin ${before.bulletin.id} has changed since you read it, so nothing was done. Read it again, then decide.`,
      );
    }
    return report(tx, { stored: await commit(tx, before, events, context), command: given, events });
  });
}

export interface ActReport {
  message: string;
  bulletinId: string;
  changed: boolean;
  done: string;
  warning?: string;
}

function warnOfUnwoken(tx: Tx, context: Context, { stored, events }: Acted): Promise<string> | "" {
  const agentIds = effectsOf(null, stored.bulletin, events, context.caller.actor).flatMap((effect) =>
    effect.type === "wake" ? effect.agentIds : [],
  );
  return agentIds.length > 0 ? describeUnwoken(tx, context, [{ stored, agentIds }]) : "";
}

/** Says what was done, and where that leaves the bulletin. An outcome leads, since it is the news. */
export async function reportAct(
  tx: Tx,
  context: Context,
  acted: Acted,
  ifChanged: string,
): Promise<ActReport> {
  const { actor } = context.caller;
  const { stored, command, events } = acted;
  const summary = summaryOf(stored, actor);
  const changed = events.length > 0;
  const done = changed ? ifChanged : `Nothing changed: ${await explain(tx, stored, command)}`;
  const warning = await warnOfUnwoken(tx, context, acted);
  const detail = hasOutcome(summary) && (await readDetail(tx, stored, readerOf(context.caller)));
  const pending = summary.pending.length > 0 ? `, waiting on ${summary.pending.join(", ")}` : "";
  return {
    message: detail
      ? paragraphs(writeOutcome(detail, OUTCOME_ROOM), done, warning, adviseOnRelay(context, detail))
      : sentences(done, `${summary.id} ${describeState(summary)}${pending}.`, warning),
    bulletinId: summary.id,
    changed,
    done,
    ...(warning && { warning }),
  };
}
