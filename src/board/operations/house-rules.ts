import { listHouseRules, presentHouseRules } from "../../account/house-rules.ts";
import { formatNumber, inline } from "../../account/phrases.ts";
import { timeOf } from "../../account/views/summary.ts";
import { BulletinError } from "../../common/errors.ts";
import { DEFAULT_BOARD } from "../../config/settings.ts";
import {
  endHouseRule,
  type HouseRule,
  insertHouseRule,
  loadHouseRules,
  type NewHouseRule,
} from "../../store/house-rules.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { findBoard } from "../access/visibility.ts";
import { integer, line, required, shown, text } from "../arguments/fields.ts";
import { defineOperation } from "../operation.ts";
import { MAX_NOTE } from "./common-fields.ts";

/** The characters of a wake that one board's rules may take. Every wake pays for them, and none is ever cut. */
const HOUSE_RULES_ROOM = 8000;

/** Adds a rule, unless the board has it already, and says which, in a sentence with no subject. A refusal undoes the whole transaction. */
async function keepHouseRule(tx: Tx, rule: NewHouseRule, bulletinId?: string) {
  // A ruling holds this lock already, so taking it adds no order in which two could deadlock.
  await tx.lock("history");
  const { board, verdict } = rule;
  const same = (await loadHouseRules(tx, board)).find(
    ({ text: kept, ruling }) =>
      kept === rule.text &&
      (!bulletinId || (ruling?.bulletinId === bulletinId && ruling.verdict === verdict)),
  );
  if (same) return { id: same.id, said: `is already house rule ${same.id} of the board ${board}.` };
  const id = await insertHouseRule(tx, rule);
  const { length } = presentHouseRules(await loadHouseRules(tx, board));
  if (length <= HOUSE_RULES_ROOM)
    return { id, said: `is now house rule ${id}, and every later wake on the board ${board} shows it.` };
  throw new BulletinError(
    "limit_exceeded",
    `The house rules of ${board} would take ${formatNumber(length)} characters of every wake, and the limit is ` +
      `${formatNumber(HOUSE_RULES_ROOM)}. Nothing was changed. Shorten this one, or end another with "bulletin forget"` +
      `${bulletinId ? ", or rule without remembering" : ""}.`,
  );
}

/** Keeps the reason of the ruling that has just been given on this bulletin. */
export async function rememberRuling(
  tx: Tx,
  { seq, bulletin }: Stored,
  operator: string,
  { verdict, reason }: { verdict: "approve" | "reject"; reason: string },
) {
  const { id, board, topic, closure, conditions } = bulletin;
  const isApproval = verdict === "approve";
  const kept = await keepHouseRule(
    tx,
    {
      board,
      text: reason.trim(),
      operator,
      bulletin_seq: seq,
      verdict: isApproval && conditions.length > 0 ? "conditional" : verdict,
      about: isApproval && closure?.choice ? `${topic}\nOption: ${closure.choice}` : topic,
    },
    id,
  );
  return `Your reason ${kept.said}`;
}

const viewHouseRule = ({ createdAtMs, operator, ...rule }: HouseRule) => ({
  ...rule,
  by: operator,
  createdAt: timeOf(createdAtMs),
});

const resultSchema = async () => (await import("./results.ts")).HouseRulesResult;

export const remember = defineOperation({
  description: "Write a house rule, which every later wake on its board shows. With no text, list them.",
  access: "operator",
  fields: {
    text: shown(text("The rule, in your own words.", MAX_NOTE), { positional: true }),
    board: line(`The rule's board. Default: ${DEFAULT_BOARD}, or every board when listing.`),
  },
  resultSchema,
  run(context, args) {
    const { store } = context.board;
    const named = args.board === undefined ? undefined : findBoard(args.board, null, context).name;
    const words = args.text?.trim();
    if (words === undefined) {
      return store.read(async (tx) => {
        const rules = await loadHouseRules(tx, named);
        const none = `There are no house rules${named ? ` on ${named}` : ""}. Write one with "bulletin remember TEXT", or add --remember to a ruling.`;
        return { message: listHouseRules(rules) || none, houseRules: rules.map(viewHouseRule) };
      });
    }
    return store.write(async (tx) => {
      const board = named ?? DEFAULT_BOARD;
      const operator = context.caller.actor.id;
      const rule = { board, text: words, operator, bulletin_seq: null, verdict: null, about: null };
      const { id, said } = await keepHouseRule(tx, rule);
      const kept = (await loadHouseRules(tx, board)).filter((each) => each.id === id);
      return { message: `That ${said}`, houseRules: kept.map(viewHouseRule) };
    });
  },
});

export const forget = defineOperation({
  description: "End a house rule.",
  access: "operator",
  fields: {
    id: shown(required(integer("The house rule's number.")), { positional: true, placeholder: "id" }),
  },
  resultSchema,
  run: ({ board }, { id }) =>
    board.store.write(async (tx) => {
      const rule = (await loadHouseRules(tx)).find((each) => each.id === id);
      if (!rule) {
        throw new BulletinError(
          "unknown_house_rule",
          `No house rule has the number ${id}. Run "bulletin remember" to list them.`,
        );
      }
      await endHouseRule(tx, id);
      return {
        message: `House rule ${id} of the board ${rule.board} is ended: ${inline(rule.text)}`,
        houseRules: [viewHouseRule(rule)],
      };
    }),
});
