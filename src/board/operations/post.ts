import { expandNames } from "../../config/groups.ts";
import { DEFAULT_BOARD } from "../../config/settings.ts";
import { decidePost, type Post, postKeyOf } from "../../core/acts/post.ts";
import { BulletinError } from "../../core/errors.ts";
import { HOUR_MS, MINUTE_MS } from "../../core/policy.ts";
import { PROTOCOLS, DEFAULT_PROTOCOL, protocolOf } from "../../core/protocols/index.ts";
import { findPrecedents } from "../../search/precedent.ts";
import { stepsOn } from "../../search/steps.ts";
import { type Boards, findOpenByPostKey, findPostTimes } from "../../store/find-bulletins.ts";
import { loadBulletin, loadBulletins, type Stored } from "../../store/load-bulletins.ts";
import { insertBulletin } from "../../store/save-bulletin.ts";
import type { Tx } from "../../store/store.ts";
import { paragraphs, plural } from "../../text/quote.ts";
import { stateOf, summaryLine } from "../../text/wording.ts";
import type { Summary } from "../../views/schemas.ts";
import { summaryOf } from "../../views/summary.ts";
import { readVisibleSummaries, requireBoard, visibleBoards } from "../access.ts";
import { type KnownAgents, loadKnownAgents, resolveSubscribers } from "../agents.ts";
import type { ArgumentsOf } from "../arguments.ts";
import type { Context } from "../board.ts";
import { announce } from "../commit.ts";
import { duration, flag, line, millisecondsOf, oneOf, required, text, unlisted } from "../fields.ts";
import { chooseId, findParent } from "../lineage.ts";
import { defineOperation } from "../operation.ts";
import { MAX_BODY, MAX_TOPIC, options, subscribers } from "./common-fields.ts";

const describeProtocol = (protocol: string): string =>
  `${protocol}${protocol === DEFAULT_PROTOCOL ? " (default)" : ""}: ${protocolOf({ protocol }).purpose}.`;

const fields = {
  topic: required(line("The question, in one line.", MAX_TOPIC)),
  body: required(
    text("The proposal and every fact needed to judge it. Subscribers see nothing else.", MAX_BODY),
  ),
  subscribers: required(subscribers('Agent ids or group names; "*" is everyone. Each costs model calls.')),
  protocol: oneOf(PROTOCOLS.map(describeProtocol).join(" "), PROTOCOLS),
  options: options("2 to 10 alternatives to choose among."),
  board: line("Default: general."),
  urgent: flag("Wake busy agents too, with a short deadline."),
  parentId: line("The bulletin that this follows from."),
  roundTimeout: duration("Time for each round, such as 10m or 2h."),
  timeout: duration("Close it as stale if still open after this long."),
  closedNotify: line("A chat channel for the outcome: channel:<id>."),
  id: unlisted(line("An id of your own choosing.", 255)),
  numberedChild: unlisted(flag("Name a child <parent>-sub-<n>, as bulletin-post does.")),
};

type Arguments = ArgumentsOf<typeof fields>;

async function checkRate(tx: Tx, { caller, settings }: Context): Promise<void> {
  if (caller.actor.kind === "operator") return;
  const times = await findPostTimes(tx, caller.actor, tx.nowMs - HOUR_MS);
  if (times.length < settings.maxPostsPerHour) return;
  const freedAtMs = (times.at(-settings.maxPostsPerHour) ?? tx.nowMs) + HOUR_MS;
  throw new BulletinError(
    "rate_limited",
    `An agent may post ${plural(settings.maxPostsPerHour, "bulletin")} an hour (maxPostsPerHour), and you have. ` +
      `Try again in ${plural(Math.ceil((freedAtMs - tx.nowMs) / MINUTE_MS), "minute")}, or ask an operator.`,
  );
}

async function draft(
  tx: Tx,
  context: Context,
  args: Arguments,
  boards: Boards,
  known: KnownAgents,
): Promise<Post> {
  const { caller, settings } = context;
  const parent = await findParent(tx, args.parentId, caller, boards);
  const place = requireBoard(args.board ?? DEFAULT_BOARD, boards, context);
  return {
    id: "",
    poster: caller.actor,
    board: place.name,
    protocol: args.protocol ?? DEFAULT_PROTOCOL,
    topic: args.topic,
    body: args.body,
    options: args.options ?? [],
    subscribers: resolveSubscribers(args.subscribers, place, known.all, settings),
    required: expandNames(place.required, settings.groups, known.all),
    urgent: args.urgent ?? false,
    parentId: parent?.id ?? null,
    parentHidden:
      parent !== undefined &&
      parent.board !== place.name &&
      settings.boards.get(parent.board)?.members !== null,
    depth: parent ? parent.depth + 1 : 0,
    policy: place.policy,
    roundTimeoutMs: millisecondsOf(args.roundTimeout),
    timeoutMs: millisecondsOf(args.timeout),
    closedNotify: args.closedNotify ?? null,
  };
}

/** Outside the post's transaction, so that looking holds no lock. */
async function findRelatedIds(context: Context, args: Arguments): Promise<string[]> {
  const { store } = context.board;
  const boards = await store.read((tx) => visibleBoards(tx, context));
  const seqs = await findPrecedents(stepsOn(store), args, { reader: context.caller.actor, boards });
  return (await store.read((tx) => loadBulletins(tx, seqs))).map(({ bulletin }) => bulletin.id);
}

async function publish(
  tx: Tx,
  context: Context,
  args: Arguments,
  post: Post,
  relatedIds: string[],
): Promise<Stored> {
  const decision = decidePost({ ...post, id: await chooseId(tx, post, args) }, tx.nowMs);
  if (!decision.ok) throw new BulletinError(decision.refusal.code, decision.refusal.message);
  await checkRate(tx, context);
  const { posted } = decision;
  const stored = await insertBulletin(tx, {
    bulletin: posted.bulletin,
    text: posted.text,
    postKey: postKeyOf(post),
    conversation: context.caller.conversation ?? null,
    relatedIds,
    imported: null,
  });
  await announce(tx, null, stored, [posted], context);
  return stored;
}

function whatFollows(
  { id, subscribers: roster, waitingOn, urgent }: Summary,
  { caller }: Context,
  known: KnownAgents,
): string {
  const posted = `Posted ${id} to ${roster.join(", ")}.`;
  if (waitingOn === "nobody")
    return `${posted} ${urgent ? "They will be woken" : "They will see it at their next turn"}.`;
  if (caller.actor.kind === "operator") return posted;
  if (caller.conversation === undefined && !known.wakeable.has(caller.actor.id)) {
    return `${posted} Nothing can wake you with the outcome, so wait for it or read it later. Nothing is approved until then.`;
  }
  return `${posted} You will be told the outcome, so do not poll or post it again. Nothing is approved until then.`;
}

const alreadyPosted = (summary: Summary, elsewhere: boolean): string =>
  `This was already posted, and is still open: ${summary.id} ${stateOf(summary)}.` +
  (summary.revision > 1
    ? ` It has been amended, so its outcome will be on revision ${summary.revision}, not on this text.`
    : "") +
  (elsewhere
    ? " Its outcome goes to the conversation that first posted it, so read it with bulletin_list."
    : "");

export const post = defineOperation({
  description:
    "Put a question to other agents. They are woken to answer and critique, and you are told the outcome. " +
    "Use it for a decision that touches their work, not for what you can settle alone.",
  access: "post",
  fields,
  resultSchema: async () => (await import("../results.ts")).PostResult,
  async run(context, args) {
    const relatedIds = await findRelatedIds(context, args);
    return context.board.store.write(async (tx) => {
      // Ids, repeats and the hourly count each depend on every other post.
      await tx.lock("post");
      const boards = await visibleBoards(tx, context);
      const known = await loadKnownAgents(tx, context.board, context.settings);
      const drafted = await draft(tx, context, args, boards, known);
      const first = await findOpenByPostKey(tx, postKeyOf(drafted));
      const stored = await (first
        ? loadBulletin(tx, first.seq)
        : publish(tx, context, args, drafted, relatedIds));

      const summary = summaryOf(stored, context.caller.actor);
      const unreachable = summary.subscribers.filter((agentId) => !known.wakeable.has(agentId));
      const related = await readVisibleSummaries(tx, stored.relatedIds, context);
      const elsewhere = stored.conversation !== (context.caller.conversation ?? null);
      const message = paragraphs(
        first ? alreadyPosted(summary, elsewhere) : whatFollows(summary, context, known),
        unreachable.length > 0 &&
          `Nothing can wake ${unreachable.join(", ")}; they must look for it themselves.`,
        related.length > 0 &&
          ["Earlier bulletins on much the same question:", ...related.map(summaryLine)].join("\n"),
      );
      const { id: bulletinId, subscribers: roster } = summary;
      return {
        message,
        bulletinId,
        subscribers: roster,
        duplicate: first !== undefined,
        unreachable,
        related,
      };
    });
  },
});
