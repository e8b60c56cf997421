import { inline, plural } from "../../account/phrases.ts";
import { BulletinError } from "../../common/errors.ts";
import { expandNames } from "../../config/groups.ts";
import { DEFAULT_BOARD } from "../../config/settings.ts";
import { decidePost, type Post, postKeyOf } from "../../core/acts/post.ts";
import { escalateAs } from "../../core/asked-before.ts";
import type { Bulletin } from "../../core/bulletin.ts";
import { evolveAll } from "../../core/evolve.ts";
import { HOUR_MS, MINUTE_MS } from "../../core/policy.ts";
import { DEFAULT_PROTOCOL } from "../../core/protocols/index.ts";
import { exactKeyOf } from "../../core/question.ts";
import { labelAttachment } from "../../core/text-key.ts";
import { type Boards, findByIds, findOpenByPostKey, findPostTimes } from "../../store/find-bulletins.ts";
import { loadBulletins, loadReadable, type Stored } from "../../store/load-bulletins.ts";
import { insertBulletin } from "../../store/save-bulletin.ts";
import type { Tx } from "../../store/store.ts";
import { type KnownAgents, resolveSubscribers } from "../access/agents.ts";
import { requireBoard, requireBulletin, visibleBoards } from "../access/visibility.ts";
import { millisecondsOf } from "../arguments/fields.ts";
import type { Caller, Context } from "../board.ts";
import type { PostArguments } from "../operations/post-fields.ts";
import type { AskedBefore } from "./asked-before.ts";
import { announce } from "./commit.ts";

/** A post from a wake is a child of the wake's bulletin, whatever parent it names: that is what bounds nesting. */
async function findParent(
  tx: Tx,
  namedParent: string | undefined,
  { causeId }: Caller,
  boards: Boards,
): Promise<Bulletin | undefined> {
  const seqs = (await findByIds(tx, causeId === undefined ? [] : [causeId], null)).map(({ seq }) => seq);
  if (namedParent !== undefined) seqs.push(await requireBulletin(tx, namedParent, boards));
  const [parent] = await loadBulletins(tx, seqs.slice(0, 1));
  return parent?.bulletin;
}

const isTaken = async (tx: Tx, id: string): Promise<boolean> => (await findByIds(tx, [id], null)).length > 0;

async function checkOwnId(tx: Tx, id: string, { poster }: Post): Promise<string> {
  // An id stands unfenced in prompts, so an agent's can hold no sentence.
  const [pattern, rule] =
    poster.kind === "agent"
      ? [/^\w[\w.-]{0,63}$/, 'up to 64 letters, digits, "-", "_" and "."']
      : [/^(?!\.\.?$)[^/\p{Cc}]+$/u, "text that could be a file's name"];
  if (!pattern.test(id)) {
    throw new BulletinError(
      "invalid_argument",
      `The id ${inline(id)} cannot be used. Give ${rule}, or leave it out.`,
    );
  }
  if (await isTaken(tx, id)) {
    throw new BulletinError(
      "id_taken",
      `Another bulletin has the id ${inline(id)}. Choose another, or leave it out.`,
    );
  }
  return id;
}

/** Call it under the `post` lock. */
async function chooseId(
  tx: Tx,
  post: Post,
  { id, numberedChild }: { id?: string | undefined; numberedChild?: boolean | undefined },
): Promise<string> {
  if (id !== undefined) return checkOwnId(tx, id, post);
  // Such an id would show a private parent's to everyone who can read the child.
  const numbered = numberedChild && post.parentId !== null && !post.parentHidden;
  return findFreeId(tx, numbered ? post.parentId : null);
}

/** One that is numbered beneath `parentId`, if that is given. Call it under the `post` lock. */
export async function findFreeId(tx: Tx, parentId: string | null): Promise<string> {
  const idAt = (step: number): string =>
    parentId === null ? `blt-${tx.nowMs + step}` : `${parentId}-sub-${step + 1}`;
  let step = 0;
  while (await isTaken(tx, idAt(step))) step += 1;
  return idAt(step);
}

/** The post that these arguments ask for, with no id yet. */
export async function draftPost(
  tx: Tx,
  context: Context,
  args: PostArguments,
  known: KnownAgents,
): Promise<Post> {
  const { caller, settings } = context;
  const boards = await visibleBoards(tx, context);
  const parent = await findParent(tx, args.parentId, caller, boards);
  // A board that has left the settings may have been private.
  const privateBoard =
    parent && settings.boards.get(parent.board)?.members !== null ? parent.board : undefined;
  const place = requireBoard(args.board ?? privateBoard ?? DEFAULT_BOARD, boards, context);
  return {
    id: "",
    poster: caller.actor,
    board: place.name,
    protocol: args.protocol ?? DEFAULT_PROTOCOL,
    topic: args.topic,
    body: args.body,
    options: args.options ?? [],
    attachments: (args.attachments ?? []).map((each) => ({ ...labelAttachment(each), text: each.text })),
    subscribers: resolveSubscribers(args.subscribers, place, known.all, settings, caller.actor),
    required: expandNames(place.required, settings.groups, known.all),
    urgent: args.urgent ?? false,
    parentId: parent?.id ?? null,
    parentHidden: privateBoard !== undefined && privateBoard !== place.name,
    depth: parent ? parent.depth + 1 : 0,
    policy: place.policy,
    roundTimeoutMs: millisecondsOf(args.roundTimeout),
    timeoutMs: millisecondsOf(args.timeout),
    closedNotify: args.closedNotify ?? null,
  };
}

/** The post, put also to those who must be asked again. */
export const widen = (post: Post, { agentIds }: AskedBefore): Post => ({
  ...post,
  subscribers: [...new Set([...post.subscribers, ...agentIds])],
});

/** The open bulletin that one of these posts would repeat. */
export async function findRepeated(tx: Tx, posts: Post[]): Promise<Stored | undefined> {
  for (const key of new Set(posts.map((post) => postKeyOf(post, exactKeyOf(post))))) {
    const found = await findOpenByPostKey(tx, key);
    const [stored] = (await loadReadable(tx, found ? [found.seq] : [])).readable;
    if (stored) return stored;
  }
  return undefined;
}

/** The arguments of a repeated post that differ from what the first was given. */
export function findUnapplied(args: PostArguments, post: Post, first: Bulletin): string[] {
  const firstHad = {
    id: [args.id, first.id],
    urgent: [args.urgent, first.urgent],
    timeout: [post.timeoutMs, first.expiresAtMs && first.expiresAtMs - first.createdAtMs],
    roundTimeout: [post.roundTimeoutMs, first.policy.roundTimeoutMs],
    parentId: [post.parentId ?? undefined, first.parentId],
    closedNotify: [args.closedNotify, first.closedNotify],
  };
  return Object.entries(firstHad)
    .filter(([, [given, kept]]) => given !== undefined && given !== kept)
    .map(([name]) => name);
}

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

/** Saves a new bulletin and wakes its subscribers. Call it under the `post` lock. */
export async function publish(
  tx: Tx,
  context: Context,
  args: Pick<PostArguments, "id" | "numberedChild">,
  post: Post,
  { relatedIds, carried, escalation }: { relatedIds: string[] } & Pick<AskedBefore, "carried" | "escalation">,
): Promise<Stored> {
  const decision = decidePost({ ...post, id: await chooseId(tx, post, args) }, tx.nowMs);
  if (!decision.ok) throw new BulletinError(decision.refusal.code, decision.refusal.message);
  await checkRate(tx, context);
  const { posted } = decision;
  const escalated = escalation ? [escalateAs(escalation, posted.bulletin, tx.nowMs)] : [];
  const stored = await insertBulletin(tx, {
    bulletin: { ...evolveAll(posted.bulletin, escalated, tx.nowMs), ...(carried.length > 0 && { carried }) },
    text: posted.text,
    // Otherwise a post by hand with the same text would be taken for a repeat of a held call.
    postKey: post.heldCall ? null : postKeyOf(post, exactKeyOf(post)),
    conversation: context.caller.conversation ?? null,
    relatedIds,
    imported: null,
  });
  await announce(tx, null, stored, [posted, ...escalated], context);
  return stored;
}
