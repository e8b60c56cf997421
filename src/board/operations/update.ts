import { askedTooSentence } from "../../account/posted.ts";
import { BulletinError } from "../../common/errors.ts";
import { listAttached, optionsOf } from "../../core/bulletin.ts";
import type { Command } from "../../core/decide.ts";
import { looseKeyOf } from "../../core/question.ts";
import { labelAttachment } from "../../core/text.ts";
import { loadRevisions, type Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { loadKnownAgents, resolveSubscribers } from "../access/agents.ts";
import type { ArgumentsOf } from "../arguments/arguments.ts";
import { missingArgument } from "../arguments/fields.ts";
import type { Context } from "../board.ts";
import { act, type Acted, reportAct } from "../change/act.ts";
import { findAskedBefore } from "../change/asked-before.ts";
import { defineOperation } from "../operation.ts";
import { type ActionName, ACTIONS, updateFields } from "./act-fields.ts";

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

async function commandFor(tx: Tx, stored: Stored, context: Context, args: Arguments): Promise<Command> {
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
      return { type: "contest", actor, note: args.note, body, revision: args.revision };
    }
    case "accept":
      return { type: "accept", actor, revision: args.revision };
    case "withdraw":
      return { type: "withdraw", actor, note: args.note };
    case "fulfill":
      return { type: "fulfill", actor, conditionId: args.conditionId, note: args.note };
  }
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
  run: (context, args) =>
    act(context, {
      ...args,
      command: (tx, stored) => commandFor(tx, stored, context, args),
      report: (tx, acted) => reportAct(tx, context, acted, describeDone(args, acted)),
    }),
});
