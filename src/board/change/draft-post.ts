import { expandNames } from "../../config/groups.ts";
import { DEFAULT_BOARD } from "../../config/settings.ts";
import { type Post, postKeyOf } from "../../core/acts/post.ts";
import { labelAttachment } from "../../core/label-attachment.ts";
import type { Bulletin } from "../../core/bulletin.ts";
import { DEFAULT_PROTOCOL } from "../../core/protocols/index.ts";
import { findOpenByPostKey } from "../../store/find-bulletins.ts";
import { loadReadable, type Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { requireBoard, visibleBoards } from "../access/visibility.ts";
import { type KnownAgents, resolveSubscribers } from "../access/agents.ts";
import type { Context } from "../board.ts";
import { millisecondsOf } from "../arguments/fields.ts";
import { findParent } from "./lineage.ts";
import type { PostArguments } from "../operations/post-fields.ts";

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
    subscribers: resolveSubscribers(args.subscribers, place, known.all, settings),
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

/** The open bulletin that one of these posts would repeat. */
export async function findRepeated(tx: Tx, posts: Post[]): Promise<Stored | undefined> {
  for (const key of new Set(posts.map(postKeyOf))) {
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
