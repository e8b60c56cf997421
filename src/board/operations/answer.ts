import { answerNoun, answerTool, describeState } from "../../account/state.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import { act } from "../change/act.ts";
import { loadKnownAgents } from "../access/agents.ts";
import type { ArgumentsOf } from "../arguments/arguments.ts";
import type { Context } from "../board.ts";
import { line, oneOf, required, shown, text } from "../arguments/fields.ts";
import { defineOperation } from "../operation.ts";
import { BulletinError } from "../../common/errors.ts";
import { type Bulletin, POSITIONS, type Round } from "../../core/bulletin.ts";
import { countedVotes } from "../../core/tally.ts";
import type { Tx } from "../../store/store.ts";
import type { Summary } from "../../account/views/schemas.ts";
import { summaryOf } from "../../account/views/summary.ts";
import { bulletinId, MAX_BODY, MAX_NOTE, revision } from "./common-fields.ts";

const fields = {
  bulletinId,
  response: shown(required(text("Your reasons.", MAX_BODY)), { input: "document" }),
  position: oneOf("Required, except on an fyi.", POSITIONS),
  reservations: text("With partial: what must change.", MAX_NOTE),
  choice: line("The option that you are for, if it has options."),
  revision,
};

async function whatFollows(tx: Tx, { board, caller, settings }: Context, summary: Summary): Promise<string> {
  const agentId = caller.actor.id;
  const state = `${summary.id} ${describeState(summary)}.`;
  if (!summary.pending.includes(agentId)) return `${state} Nothing more is needed from you now.`;
  const owed = `your ${answerNoun(summary.round)} of revision ${summary.revision}`;
  return (await loadKnownAgents(tx, board, settings)).wakeable.has(agentId)
    ? `${state} You will be asked for ${owed}.`
    : `${state} Nothing can wake you for ${owed}: read it with bulletin_list, then call ${answerTool(summary)}.`;
}

function checkReviewer({ caller }: Context, bulletin: Bulletin): void {
  if (!protocolOf(bulletin).needsProvenNames || !caller.selfNamed) return;
  throw new BulletinError(
    "forbidden",
    `${bulletin.id} bears on a held call, so it cannot be answered from an agent's shell. A reviewer answers with its own ` +
      "bulletin_respond or bulletin_critique tool. If the call is yours, wait for the outcome.",
  );
}

/** A seat reads this at its next wake, with no memory of the answer. */
const ALIGNED_WITH_RESERVATIONS =
  `Your answer was not recorded: you gave "align" and filled in reservations, and an align takes effect before anyone ` +
  `reads them. Answer again. Choose "partial" if they must be met first, or else leave reservations empty.`;

async function answer(context: Context, round: Round, args: ArgumentsOf<typeof fields>) {
  const { actor, model = null } = context.caller;
  const { position, choice, response: body, reservations = null } = args;
  const reported = await act(context, {
    bulletinId: args.bulletinId,
    command(_tx, { bulletin }) {
      checkReviewer(context, bulletin);
      const written = { body, reservations, model };
      return { type: "answer", actor, round, position, choice, revision: args.revision, text: written };
    },
    async report(tx, { stored, events }) {
      if (events.some(({ type }) => type === "answer_returned")) return null;
      const summary = summaryOf(stored, actor);
      const own = stored.bulletin.votes.filter((vote) => vote.agentId === actor.id && vote.round === round);
      const answered = events.find((event) => event.type === "answered");
      const vote = answered
        ? stored.bulletin.votes.at(-1)
        : (own.findLast((each) => each.revision === args.revision) ?? own.at(-1));
      const counted = vote !== undefined && countedVotes(stored.bulletin, vote.round).includes(vote);
      const recorded =
        `Your ${answerNoun(vote?.round ?? round)} ${answered ? "is" : "was already"} recorded` +
        (vote?.position && vote.position !== position ? ` as ${vote.position}` : "") +
        (answered?.replaces ? " in place of your earlier one" : "");
      const late = counted ? "" : ", but it does not count: its round or revision has ended";
      return {
        summary,
        result: {
          message: `${recorded}${late}. ${await whatFollows(tx, context, summary)}`,
          bulletinId: summary.id,
          position: vote?.position ?? null,
          subscriberCount: summary.subscribers.length,
          counted,
        },
      };
    },
  });
  // Thrown once the transaction is over, so that the board remembers having sent it back.
  if (!reported) throw new BulletinError("position_required", ALIGNED_WITH_RESERVATIONS);
  return reported;
}

export const respond = defineOperation({
  description: "Give your answer in a bulletin's discussion round. Only a more cautious one can replace it.",
  access: "act",
  fields,
  resultSchema: async () => (await import("./results.ts")).RespondResult,
  async run(context, args) {
    const { summary, result } = await answer(context, "discussion", args);
    return { ...result, responseCount: summary.responseCount };
  },
});

export const critique = defineOperation({
  description: "Give your final position in a bulletin's critique round, having read the responses.",
  access: "act",
  fields,
  resultSchema: async () => (await import("./results.ts")).CritiqueResult,
  async run(context, args) {
    const { summary, result } = await answer(context, "critique", args);
    return { ...result, critiqueCount: summary.critiqueCount };
  },
});
