import { inline } from "../../account/phrases.ts";
import { paragraphs } from "../../account/phrases.ts";
import { adviseOnRelay } from "../access/channels.ts";
import { requireBulletin, visibleBoards } from "../access/visibility.ts";
import type { Context } from "../board.ts";
import { duration, flag, integer, line, millisecondsOf, unlisted } from "../arguments/fields.ts";
import { listAgenda, type Listing, listOpen, showBulletin } from "../read/listings.ts";
import { defineOperation } from "../operation.ts";
import { settleOverdue } from "../change/settle.ts";
import { hasProgram, isPostersMove } from "../change/poster-move.ts";
import { watchCommits } from "../read/watch.ts";
import { BulletinError } from "../../common/errors.ts";
import { sameActor } from "../../core/bulletin.ts";
import { MINUTE_MS } from "../../core/policy.ts";
import { findByIdOrTail, type Found } from "../../store/find-bulletins.ts";
import { latestChangeId } from "../../store/history.ts";
import { loadBulletin } from "../../store/load-bulletins.ts";
import { isWakeRunning } from "../../store/outbox/running.ts";
import { listPendingClaims } from "../../account/claims.ts";

/** The default wait is under the minute that MCP clients allow a call by default. */
const DEFAULT_MS = 50_000;
const MAX_MS = 10 * MINUTE_MS;
const PAGE = 10;
const GENERATED_ID = /^blt-\d+(-sub-\d+)*$/;

interface Look {
  listing: Listing;
  ready: boolean;
}

interface Goal {
  untilClosed?: boolean | undefined;
  afterVersion?: number | undefined;
}

/** Callers act on what a wait gives, so "deploy-42" must not find "staging-deploy-42". */
const requireAwaited = (context: Context, typed: string): Promise<Found> =>
  context.board.store.read(async (tx) => {
    const boards = await visibleBoards(tx, context);
    await requireBulletin(tx, typed, boards);
    const [found] = await findByIdOrTail(tx, typed, boards);
    if (found && (found.id === typed || GENERATED_ID.test(found.id))) return found;
    throw new BulletinError(
      "unknown_bulletin",
      `No bulletin has the id ${inline(typed)}. A wait takes a tail only of a generated id, ` +
        `so if you mean ${inline(found?.id ?? typed)}, give all of it.`,
    );
  });

/** A review's poster that went on waiting would wait for itself, unless a program makes the move for it. */
async function isCallersMove({ board, caller, settings }: Context, seq: number): Promise<boolean> {
  const { bulletin } = await board.store.read((tx) => loadBulletin(tx, seq));
  return (
    isPostersMove(bulletin) && sameActor(bulletin.poster, caller.actor) && !hasProgram(bulletin, settings)
  );
}

async function lookAtBulletin(
  context: Context,
  { id, seq }: Found,
  { untilClosed, afterVersion }: Goal,
): Promise<Look> {
  const listing = await showBulletin(context, id);
  const [{ status, waitingOn, version }] = listing.bulletins;
  const isClaimed = listPendingClaims(listing.bulletins[0]).some(
    (claim) => untilClosed || claim.status === "asked",
  );
  const reached = untilClosed
    ? status === "closed" || (waitingOn === "poster" && (await isCallersMove(context, seq)))
    : waitingOn !== "subscribers";
  const message = paragraphs(listing.message, adviseOnRelay(context, listing.bulletins[0]));
  return {
    listing: { ...listing, message },
    ready: (reached && !isClaimed) || version > (afterVersion ?? Infinity),
  };
}

async function lookForWork(context: Context): Promise<Look> {
  const boards = await context.board.store.read((tx) => visibleBoards(tx, context));
  const paging = { boards, limit: PAGE, cursor: undefined };
  if (context.caller.actor.kind === "operator") {
    const listing = await listOpen(context, paging);
    return { listing, ready: listing.bulletins.some(({ waitingOn }) => waitingOn === "operator") };
  }
  const { news, listing } = await listAgenda(context, paging);
  return { listing, ready: news };
}

export const wait = defineOperation({
  description:
    "Wait, without polling, until a bulletin no longer waits on its subscribers or, with no bulletinId, " +
    "until there is something for you. It gives what bulletin_list would, and says if the time ran out.",
  access: "read",
  fields: {
    bulletinId: line("The bulletin whose outcome you are waiting for."),
    timeout: duration("How long to wait, up to 10m. Default: 50s."),
    untilClosed: flag(
      "Keep waiting while it is escalated or waits on its poster, unless it is your turn on a review.",
    ),
    afterVersion: integer("Also return once the bulletin's version is past this.", undefined, 0),
    untilWakesEnd: unlisted(flag("Wait instead until none of the bulletin's wakes is running.")),
  },
  resultSchema: async () => (await import("./results.ts")).WaitResult,
  async run(called, { bulletinId, timeout, untilWakesEnd, ...goal }) {
    const { board, caller } = called;
    const forMs = millisecondsOf(timeout) ?? DEFAULT_MS;
    if (forMs > MAX_MS) {
      throw new BulletinError(
        "limit_exceeded",
        "timeout is over its limit of 10m. Wait that long, then wait again.",
      );
    }
    const awaited = bulletinId === undefined ? undefined : await requireAwaited(called, bulletinId);
    const followsWakes = untilWakesEnd && awaited;
    // The end of a wake is no change in the history, so it is looked for apart.
    const readMoment = () =>
      board.store.read(async (tx) => ({
        changeId: await latestChangeId(tx),
        wakesEnded: followsWakes ? !(await isWakeRunning(tx, followsWakes.seq)) : undefined,
      }));
    const look = async (): Promise<Look & { changeId: number }> => {
      const { changeId, wakesEnded } = await readMoment();
      // Settings are read anew, so that an agent taken off a board stops seeing it.
      const context = { board, caller, settings: board.settings() };
      const { listing, ready } = await (awaited
        ? lookAtBulletin(context, awaited, goal)
        : lookForWork(context));
      return { changeId, listing, ready: wakesEnded ?? ready };
    };
    let last = await look();
    if (!last.ready) {
      for await (const _ of watchCommits(board, { forMs, signal: caller.signal })) {
        await settleOverdue(board);
        const { changeId, wakesEnded } = await readMoment();
        if (wakesEnded || changeId !== last.changeId) last = await look();
        if (last.ready) break;
      }
    }
    const { listing, ready } = last;
    const message = ready
      ? listing.message
      : `The time ran out; wait again if you need to. ${listing.message}`;
    return { ...listing, message, timedOut: !ready };
  },
});
