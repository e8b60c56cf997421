import { paragraphs } from "../../account/phrases.ts";
import { readDetail } from "../../account/views/detail.ts";
import { adviseOnRelay } from "../access/channels.ts";
import {
  askedTooSentence,
  describeKeptBack,
  describePosted,
  describeRepeat,
  type Hearing,
  REJECTED_BEFORE,
} from "../../account/posted.ts";
import { summaryLine } from "../../account/state.ts";
import { summaryOf } from "../../account/views/summary.ts";
import { readSilences } from "../../account/views/unheard.ts";
import { findRejection } from "../../core/deliberation.ts";
import { listAttached, revisionOf, textRevision } from "../../core/bulletin.ts";
import { looseKeyOf } from "../../core/question.ts";
import { digestOf } from "../../core/text-key.ts";
import { findPrecedents } from "../../search/precedent.ts";
import { stepsOn } from "../../search/steps.ts";
import { findRuledAskings, loadTextKey } from "../../store/find-askings.ts";
import { loadBulletins, type Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { type KnownAgents, loadKnownAgents } from "../access/agents.ts";
import { canSee, readVisibleSummaries, visibleBoards } from "../access/visibility.ts";
import type { Context } from "../board.ts";
import { findAskedBefore } from "../change/asked-before.ts";
import { draftPost, findRepeated, findUnapplied, publish, widen } from "../change/publish.ts";
import { defineOperation } from "../operation.ts";
import { type PostArguments, postFields } from "./post-fields.ts";

const MOST_RELATED = 3;
/** Precedent takes 13 short steps, and more only if a look-up needs further pages. */
const USUAL_STEPS = 16;

interface Precedents {
  rejected: string[];
  similar: string[];
}

/**
 * People ask one question about diff after diff, and the objections to one would mislead about the next.
 * An agent gets no such exception, or a changed byte would shed them.
 */
function isAboutOtherMaterial(
  { bulletin }: Stored,
  { attachments = [] }: PostArguments,
  { caller }: Context,
): boolean {
  const earlier = listAttached(bulletin);
  if (caller.actor.kind === "agent" || earlier.length === 0 || attachments.length === 0) return false;
  return !attachments.some(
    ({ text, context }) => !context && earlier.some(({ digest }) => digest === digestOf(text)),
  );
}

/** Outside the post's transaction, so that looking holds no lock. */
async function findRelatedIds(context: Context, args: PostArguments): Promise<Precedents> {
  const { store } = context.board;
  const boards = await store.read((tx) => visibleBoards(tx, context));
  const seqs = await findPrecedents(stepsOn(store, USUAL_STEPS), args, {
    reader: context.caller.actor,
    boards,
  });
  return store.read(async (tx) => {
    const similar = (await loadBulletins(tx, seqs)).filter(
      (each) => !isAboutOtherMaterial(each, args, context),
    );
    // Repeats of a rejected text match as well as it does, and must not crowd the ruling out.
    const rejected: string[] = [];
    for (const { seq, bulletin } of similar) {
      const ruled = await findRuledAskings(tx, await loadTextKey(tx, seq, revisionOf(bulletin)));
      const rejection = findRejection(ruled.filter((each) => canSee(boards, each.bulletin.board)));
      if (rejection) rejected.push(rejection.id);
    }
    return { rejected, similar: similar.map(({ bulletin }) => bulletin.id) };
  });
}

function howItHears({ caller }: Context, known: KnownAgents): Hearing {
  if (caller.actor.kind === "operator") return "operator";
  return caller.conversation !== undefined || known.wakeable.has(caller.actor.id) ? "told" : "must_look";
}

/** Posts it, or finds the open bulletin that it repeats. `said` tells the poster which. */
async function postOnce(
  tx: Tx,
  context: Context,
  args: PostArguments,
  known: KnownAgents,
  { rejected, similar }: Precedents,
) {
  const { caller } = context;
  const drafted = await draftPost(tx, context, args, known);
  const before = await findAskedBefore(tx, context, drafted, looseKeyOf(drafted));
  const askedToo = before.agentIds.filter(
    (id) => !drafted.subscribers.includes(id) && !drafted.required.includes(id),
  );
  const widened = widen(drafted, before);

  const first = await findRepeated(tx, [drafted, widened]);
  if (first) {
    const unapplied = findUnapplied(args, drafted, first.bulletin);
    const elsewhere = first.conversation !== (caller.conversation ?? null);
    return {
      stored: first,
      duplicate: true,
      said: describeRepeat(
        summaryOf(first, caller.actor),
        textRevision(first.bulletin) > 1,
        unapplied,
        elsewhere,
      ),
    };
  }
  const { rejection, escalation } = before;
  const relatedIds = new Set([
    ...(rejection ? [rejection.id] : []),
    ...rejected,
    ...before.bulletinIds,
    ...similar,
  ]);
  const stored = await publish(tx, context, args, widened, {
    ...before,
    relatedIds: [...relatedIds].slice(0, MOST_RELATED),
  });
  const said = paragraphs(
    describePosted(summaryOf(stored, caller.actor), howItHears(context, known)),
    !escalation && askedToo.length > 0 && askedTooSentence(askedToo),
    !escalation && rejection && REJECTED_BEFORE,
  );
  return { stored, duplicate: false, said };
}

export const post = defineOperation({
  description:
    "Put a question to other agents. They are woken to answer and critique, and you are told the outcome. " +
    "Use it for a decision that touches their work, not for what you can settle alone. " +
    "For a sign-off pick review, or consensus if their facts may matter only together.",
  access: "post",
  fields: postFields,
  resultSchema: async () => (await import("./results.ts")).PostResult,
  async run(context, args) {
    const precedents = await findRelatedIds(context, args);
    return context.board.store.write(async (tx) => {
      // Ids, repeats and the hourly count each depend on every other post.
      await tx.lock("post");
      const known = await loadKnownAgents(tx, context.board, context.settings);
      const { stored, duplicate, said } = await postOnce(tx, context, args, known, precedents);
      const { id: bulletinId, subscribers } = summaryOf(stored, context.caller.actor);
      const unreachable = subscribers.filter((agentId) => !known.wakeable.has(agentId));
      const related = await readVisibleSummaries(tx, stored.relatedIds, context);
      const silences = ((await readSilences(tx, stored)) ?? []).filter(
        ({ agentId, reason }) => reason !== "no_worker" || !context.caller.wakes?.includes(agentId),
      );
      const message = paragraphs(
        said,
        stored.bulletin.escalation &&
          adviseOnRelay(context, await readDetail(tx, stored, context.caller.actor)),
        describeKeptBack(silences),
        unreachable.length > 0 &&
          `Nothing can wake ${unreachable.join(", ")}; they must look for it themselves.`,
        related.length > 0 &&
          ["Earlier bulletins on much the same question:", ...related.map(summaryLine)].join("\n"),
      );
      return { message, bulletinId, subscribers, duplicate, unreachable, related };
    });
  },
});
