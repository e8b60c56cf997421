import { paragraphs, sentences } from "../../account/phrases.ts";
import { expandNames } from "../../config/groups.ts";
import { rosterOf } from "../../core/bulletin.ts";
import { writeMark } from "../../store/marks.ts";
import { PAUSED_MARK } from "../../store/wakes.ts";
import { act, reportAct } from "../change/act.ts";
import { defineOperation } from "../operation.ts";
import { retryFields, ruleFields, unsubscribeFields } from "./act-fields.ts";
import { rememberRuling } from "./house-rules.ts";

const switchTo = (paused: boolean, description: string, message: string) =>
  defineOperation({
    description,
    access: "operator",
    fields: {},
    resultSchema: async () => (await import("./results.ts")).PauseResult,
    async run({ board, caller }) {
      await board.store.write((tx) => writeMark(tx, PAUSED_MARK, paused ? caller.actor.id : null));
      return { message, paused };
    },
  });

export const pause = switchTo(
  true,
  "Hold every wake until you resume. Deadlines keep running.",
  "Wakes are paused. Deadlines keep running, and posters are still told of outcomes. Resume to send what waits.",
);

export const resume = switchTo(false, "Send wakes again after a pause.", "Wakes are running.");

const resultSchema = async () => (await import("./results.ts")).ActResult;

export const rule = defineOperation({
  description:
    "Settle an open bulletin by your own decision, or reject an approval that has yet to take effect.",
  access: "operator",
  fields: ruleFields,
  resultSchema,
  run: (context, { remember, ...args }) =>
    act(context, {
      ...args,
      command: () => ({
        ...args,
        type: "rule",
        actor: context.caller.actor,
        withConditions: args.withConditions ?? false,
      }),
      async report(tx, acted) {
        const report = await reportAct(tx, context, acted, "Your ruling is recorded.");
        if (!remember) return report;
        const said = await rememberRuling(tx, acted.stored, context.caller.actor.id, args);
        return { ...report, message: paragraphs(report.message, said), done: sentences(report.done, said) };
      },
    }),
});

export const unsubscribe = defineOperation({
  description: "Take agents off a bulletin's roster. Their objections stay on record.",
  access: "operator",
  fields: unsubscribeFields,
  resultSchema,
  run: (context, args) =>
    act(context, {
      ...args,
      command(_tx, { bulletin }) {
        const { groups } = context.settings;
        const roster = rosterOf(bulletin);
        // An imported roster can hold any text, and a group can hold agents who were never on this one.
        const agentIds = args.subscribers.flatMap((name) => {
          const named = roster.includes(name) ? [name] : expandNames([name], groups, roster);
          const subscribed = named.filter((id) => bulletin.subscribers.some(({ agentId }) => agentId === id));
          return subscribed.length > 0 ? subscribed : named;
        });
        return { type: "unsubscribe", actor: context.caller.actor, agentIds };
      },
      report: (tx, acted) => reportAct(tx, context, acted, "Unsubscribed."),
    }),
});

export const retry = defineOperation({
  description: "Reopen a bulletin's round with a new deadline, and wake the silent afresh.",
  access: "operator",
  fields: retryFields,
  resultSchema,
  run: (context, args) =>
    act(context, {
      ...args,
      command: () => ({ type: "retry", actor: context.caller.actor }),
      report: (tx, acted) => reportAct(tx, context, acted, "The round was reopened."),
    }),
});
