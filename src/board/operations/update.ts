import { askedTooSentence } from "../../account/posted.ts";
import { BulletinError } from "../../common/errors.ts";
import { listAttached, optionsOf, rosterOf, sameActor } from "../../core/bulletin.ts";
import type { Command } from "../../core/decide.ts";
import { looseKeyOf } from "../../core/question.ts";
import { labelAttachment } from "../../core/text-key.ts";
import { loadBulletin, loadRevisions, type Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { loadKnownAgents, resolveSubscribers } from "../access/agents.ts";
import type { ArgumentsOf } from "../arguments/arguments.ts";
import { missingArgument } from "../arguments/fields.ts";
import type { Context } from "../board.ts";
import { act, type Acted, reportAct } from "../change/act.ts";
import { findAskedBefore } from "../change/asked-before.ts";
import { defineOperation } from "../operation.ts";
import { type ActionName, ACTIONS, updateFields } from "./act-fields.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import { listNames, sentences } from "../../account/phrases.ts";
import { insertClaim } from "../change/claims.ts";
import { announce } from "../change/commit.ts";
import { findFreeId } from "../change/publish.ts";
import { describeUnwoken } from "../change/unwoken.ts";
import type { Evidence } from "../../core/evidence.ts";
import { loadEvidence, saveEvidence } from "../../store/evidence.ts";
import { requireBulletin, visibleBoards } from "../access/visibility.ts";

type Arguments = ArgumentsOf<typeof updateFields>;
type ActionArguments = {
  [Name in ActionName]: { action: Name } & ArgumentsOf<(typeof ACTIONS)[Name]["fields"]>;
}[ActionName];

function checkNeeded(args: Arguments): asserts args is Arguments & ActionArguments {
  for (const [name, field] of Object.entries(ACTIONS[args.action].fields)) {
    if (field.required && !(name in args)) throw missingArgument(name, field);
  }
}

async function amendment(
  tx: Tx,
  { seq, bulletin }: Stored,
  context: Context,
  args: Arguments,
): Promise<Command> {
  const { options, attachments, removeOptions, removeAttachments } = args;
  if (![args.topic, args.body, options, attachments, removeOptions, removeAttachments].some(Boolean)) {
    throw new BulletinError(
      "missing_argument",
      "An amendment must change something. Give a new topic, body or options, new attachments, or removeOptions or removeAttachments.",
    );
  }
  const body = args.body ?? (await loadRevisions(tx, seq)).at(-1)?.body ?? "";
  const wording = { topic: args.topic ?? bulletin.topic, body, note: args.note ?? null, attachments };
  const choices = options ?? (removeOptions ? [] : optionsOf(bulletin));
  const labels = attachments?.map(labelAttachment) ?? (removeAttachments ? [] : listAttached(bulletin));
  const key = looseKeyOf({ ...wording, options: choices, attachments: labels });
  const before = await findAskedBefore(tx, context, bulletin, key);
  return {
    type: "amend",
    actor: context.caller.actor,
    text: wording,
    options: choices,
    attachments: labels,
    revision: args.revision,
    askToo: before.agentIds,
  };
}

async function fulfilment(
  tx: Tx,
  { bulletin }: Stored,
  { caller: { actor, selfNamed } }: Context,
  { conditionId, note }: { conditionId: string; note: string },
): Promise<Command> {
  // Otherwise the agent whose call is held could meet a condition in its raiser's name.
  if (selfNamed && protocolOf(bulletin).needsProvenNames && !sameActor(actor, bulletin.poster)) {
    throw new BulletinError(
      "forbidden",
      `From an agent's shell, only its poster may fulfill a condition of the held call ${bulletin.id}. A raiser uses its own bulletin_update tool.`,
    );
  }
  return { type: "fulfill", actor, conditionId, note, claimId: await findFreeId(tx, null) };
}

/** An agent's contest of its held call is put with fresh evidence. Gathering it must hold no lock. */
async function gatherForContest(
  context: Context,
  { action, bulletinId }: Arguments,
): Promise<Evidence | null> {
  const { board, caller } = context;
  if (action !== "contest" || !board.gatherAgain) return null;
  const earlier = await board.store.read(async (tx) => {
    const seq = await requireBulletin(tx, bulletinId, await visibleBoards(tx, context));
    const { poster, waitingOn } = (await loadBulletin(tx, seq)).bulletin;
    return waitingOn === "poster" && sameActor(poster, caller.actor) ? loadEvidence(tx, seq) : null;
  });
  return earlier && board.gatherAgain(earlier);
}

async function commandFor(
  tx: Tx,
  stored: Stored,
  context: Context,
  args: Arguments,
  fresh: Evidence | null,
): Promise<Command> {
  const { board, caller, settings } = context;
  const { actor } = caller;
  checkNeeded(args);
  switch (args.action) {
    case "subscribe": {
      const { all } = await loadKnownAgents(tx, board, settings);
      const place = settings.boards.get(stored.bulletin.board);
      return {
        type: "subscribe",
        actor,
        agentIds: resolveSubscribers(args.subscribers, place, all, settings, actor),
      };
    }
    case "amend":
      return amendment(tx, stored, context, args);
    case "contest": {
      const body = (await loadRevisions(tx, stored.seq)).at(-1)?.body ?? "";
      return {
        type: "contest",
        actor,
        note: args.note,
        body,
        revision: args.revision,
        grounds: fresh?.grounds,
      };
    }
    case "accept":
      return { type: "accept", actor, revision: args.revision };
    case "withdraw":
      return { type: "withdraw", actor, note: args.note };
    case "fulfill":
      return fulfilment(tx, stored, context, args);
  }
}

/** Puts a claim that has just been made to the raiser, and says so. Null if the act made none. */
async function putClaim(tx: Tx, context: Context, { stored: parent, command, events }: Acted) {
  if (command.type !== "fulfill" || !events.some(({ type }) => type === "claim_changed")) return null;
  const { stored, posted } = await insertClaim(tx, context, parent, command);
  await announce(tx, null, stored, [posted], context);
  const agentIds = rosterOf(stored.bulletin);
  return {
    claimId: command.claimId,
    done: sentences(
      `The condition is not met until ${listNames(agentIds)} agrees, so your note is put to it as the claim ${command.claimId}.`,
      "Do not go ahead yet. Its outcome will reach you as this bulletin's did, or you can wait for that claim.",
      await describeUnwoken(tx, context, [{ stored, agentIds }]),
    ),
  };
}

function describeDone({ action }: Arguments, { stored, events }: Acted): string {
  if (action === "accept" && !stored.bulletin.closure) return "Nothing was accepted: it needs an operator.";
  const added = action === "amend" && events.find((event) => event.type === "subscribed");
  return added ? `${ACTIONS.amend.done} ${askedTooSentence(added.agentIds)}` : ACTIONS[action].done;
}

export const update = defineOperation({
  description:
    "Act on a bulletin: add subscribers, amend it, contest a review, accept its reservations, withdraw it, or fulfill a condition.",
  access: "act",
  fields: updateFields,
  resultSchema: async () => (await import("./results.ts")).ActResult,
  async run(context, args) {
    const fresh = await gatherForContest(context, args);
    return act(context, {
      ...args,
      command: (tx, stored) => commandFor(tx, stored, context, args, fresh),
      mayPost: args.action === "fulfill",
      async report(tx, acted) {
        if (fresh && acted.events.some(({ type }) => type === "evidence_gathered"))
          await saveEvidence(tx, acted.stored.seq, fresh);
        const claimed = await putClaim(tx, context, acted);
        const report = await reportAct(tx, context, acted, claimed?.done ?? describeDone(args, acted));
        return { ...report, ...(claimed && { claimId: claimed.claimId }) };
      },
    });
  },
});
