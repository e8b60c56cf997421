import { type AnswerKey, keyOf } from "../../core/bulletin.ts";
import { votesOf } from "../../text/options.ts";
import { inline, plural, type Quotation } from "../../text/quote.ts";
import { headlineOf, meaningOf, standingWordsOf, wordsOf } from "../../text/wording.ts";
import type { AnswerView, Detail } from "../../views/schemas.ts";
import { type Block, clip, label, line, type Message, quote } from "../message.ts";
import { showCommand } from "./commands.ts";
import { iconOf, nameOf, someOf, stanceOf } from "./phrases.ts";

/** With this much room for each, more authors than fit are named and not quoted. */
const LEAST_QUOTE = 160;
const SILENT_IN_TITLE = 100;
const SILENT_NAMED = 30;

const quotationsOf = ({ revision }: Detail, answers: AnswerView[], words = wordsOf): Quotation[] =>
  answers.map((answer) => ({ heading: stanceOf(answer, revision), text: words(answer) }));

/** The most that one text may keep if all are to fit `room`. Short ones stay whole and leave more for the rest. */
function shareOf(quotations: Quotation[], room: number): number {
  const lengths = quotations.map(({ text }) => text.length).toSorted((a, b) => b - a);
  let left = room;
  while (lengths.length > 0 && (lengths.at(-1) ?? 0) <= left / lengths.length) left -= lengths.pop() ?? 0;
  return lengths.length === 0 ? Infinity : Math.max(Math.floor(left / lengths.length), LEAST_QUOTE);
}

/** Earlier groups have first call on `room`. What is left out is said, with the way to read it. */
export function quotesWithin(bulletinId: string, room: number, groups: Quotation[][]): Block[] {
  const blocks: Block[] = [];
  const unquoted: string[] = [];
  let [left, cut] = [room, 0];
  for (const group of groups) {
    const shown = group.slice(0, Math.max(Math.floor(left / LEAST_QUOTE), 1));
    unquoted.push(...group.slice(shown.length).map(({ heading }) => heading));
    const share = shareOf(shown, left);
    for (const { heading, text } of shown) {
      const kept = clip(text, share);
      left -= kept.length;
      if (kept !== text) cut += 1;
      blocks.push(label(heading), quote(kept));
    }
  }
  if (unquoted.length > 0) blocks.push(line(`Not quoted here: ${someOf(unquoted, 20)}.`));
  if (cut > 0) blocks.push(line(`${plural(cut, "text")} above ${cut === 1 ? "is" : "are"} cut short.`));
  if (cut + unquoted.length > 0)
    blocks.push(line("The thread has every answer in full. Or ask:"), showCommand(bulletinId));
  return blocks;
}

export const standingOf = (detail: Detail): Quotation[] =>
  quotationsOf(detail, detail.standing, standingWordsOf);

const conditionsOf = ({ conditions }: Detail): Quotation[] =>
  conditions.map(({ id, raisedBy, status, text }) => ({
    heading: `Condition ${id}, from ${raisedBy}: ${status}`,
    text,
  }));

function closingOf({ closedBy }: Detail): Quotation[] {
  if (!closedBy?.note) return [];
  const { name, verdict, note } = closedBy;
  const operator = nameOf({ kind: "operator", id: name });
  return [{ heading: verdict ? `⚖️ Ruling by ${operator}: ${verdict}` : `Withdrawn by ${name}`, text: note }];
}

/** An objection to an earlier revision can arrive late and not be standing. It is quoted all the same. */
export function lateObjectionOf(detail: Detail, key: AnswerKey): Quotation[] {
  const { critiques, responses, standing } = detail;
  const isIt = (answer: AnswerView): boolean => keyOf(answer) === keyOf(key);
  return standing.some(isIt) ? [] : quotationsOf(detail, [...critiques, ...responses].filter(isIt));
}

/** Critiques first, since they are each agent's last word. Objections have been quoted already. */
export function otherAnswersOf(detail: Detail): Quotation[] {
  const { critiques, responses, standing } = detail;
  const quoted = new Set(standing.filter(({ position }) => position === "oppose").map(keyOf));
  return quotationsOf(
    detail,
    [...critiques, ...responses].filter((answer) => !quoted.has(keyOf(answer))),
  );
}

function verdictOf({ approved, choice, openConditions }: Detail): string {
  if (approved === null) return "";
  const chosen = choice === null ? "" : ` The choice is ${inline(choice)}.`;
  if (openConditions > 0)
    return `Approved once its conditions are fulfilled (${openConditions} open).${chosen}`;
  return approved ? `Approved.${chosen}` : "Not approved.";
}

const votesLine = (detail: Detail): string =>
  detail.options.length === 0 ? "" : `Votes: ${votesOf(detail).join(" · ")}`;

/** `more` comes last in the claim on `room`: the advice, where the reader has not just seen it. */
export function outcomeMessage(detail: Detail, room: number, more: Quotation[][] = []): Message {
  const { id, closedBy, resolution, waitingOn } = detail;
  const sentences = [
    meaningOf(detail),
    closedBy && !closedBy.note && `Closed by ${closedBy.name}.`,
    verdictOf(detail),
  ].filter(Boolean);
  // A title is short, and the list of the silent need not be.
  const many = detail.silent.join().length > SILENT_IN_TITLE;
  const headline = headlineOf(detail);
  return {
    title: `${iconOf(detail)} ${many ? headline.slice(0, headline.indexOf("; silent: ")) : headline}`,
    blocks: [
      line(many ? `Silent: ${someOf(detail.silent, SILENT_NAMED)}.` : ""),
      line(sentences.join(" ")),
      line(resolution === "advised" || waitingOn === "operator" ? votesLine(detail) : ""),
      ...quotesWithin(id, room, [standingOf(detail), conditionsOf(detail), closingOf(detail), ...more]),
    ],
  };
}
