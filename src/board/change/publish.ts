import { plural } from "../../account/phrases.ts";
import { BulletinError } from "../../common/errors.ts";
import { decidePost, type Post, postKeyOf } from "../../core/acts/post.ts";
import { HOUR_MS, MINUTE_MS } from "../../core/policy.ts";
import { findPostTimes } from "../../store/find-bulletins.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import { insertBulletin } from "../../store/save-bulletin.ts";
import type { Tx } from "../../store/store.ts";
import type { Context } from "../board.ts";
import type { PostArguments } from "../operations/post-fields.ts";
import { announce } from "./commit.ts";
import { chooseId } from "./lineage.ts";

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
  relatedIds: string[],
): Promise<Stored> {
  const decision = decidePost({ ...post, id: await chooseId(tx, post, args) }, tx.nowMs);
  if (!decision.ok) throw new BulletinError(decision.refusal.code, decision.refusal.message);
  await checkRate(tx, context);
  const { posted } = decision;
  const stored = await insertBulletin(tx, {
    bulletin: posted.bulletin,
    text: posted.text,
    // Otherwise a post by hand with the same text would be taken for a repeat of a held call.
    postKey: post.heldCall ? null : postKeyOf(post),
    conversation: context.caller.conversation ?? null,
    relatedIds,
    imported: null,
  });
  await announce(tx, null, stored, [posted], context);
  return stored;
}
