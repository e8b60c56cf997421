import { type AnswerKey, keyOf } from "../core/bulletin.ts";
import { protocolOf } from "../core/protocols/index.ts";
import type { Detail, Summary } from "../views/schemas.ts";
import { countedAnswersOf, votesOf } from "./options.ts";
import { inline, paragraphs, plural, type Quotation, QUOTE_WARNING, quoteWithin } from "./quote.ts";
import { dueOf, headlineOf, meaningOf, quotationsOf, standingWordsOf } from "./wording.ts";

const TELL_ROOM = 24_000;

const section = (title: string, body: string | undefined): string | null =>
  body ? `${title}\n\n${body}` : null;

export function approvalLine({
  status,
  approved,
  choice,
  openConditions,
  closedBy,
  resolution,
}: Detail): string {
  if (resolution === "advised") return "";
  if (status === "open") return "Nothing is approved yet.";
  const chosen = choice === null ? "" : ` The choice is ${inline(choice)}.`;
  if (approved) return `It is approved.${chosen}`;
  if (openConditions === 0) return closedBy?.verdict === "reject" ? "It is rejected." : "It is not approved.";
  return `It is not approved until its ${plural(openConditions, "open condition")} ${openConditions === 1 ? "is" : "are"} fulfilled.${chosen}`;
}

function optionTally(detail: Detail): string | null {
  if (detail.options.length === 0) return null;
  const none = countedAnswersOf(detail).filter(({ position }) => position === "oppose").length;
  return `Critiques by option: ${votesOf(detail).join(", ")}, none of these ${none}.`;
}

const sameAnswer = (a: AnswerKey, b: AnswerKey): boolean => keyOf(a) === keyOf(b);

function adviceOf(detail: Detail): Quotation[] {
  const objections = detail.standing.filter(({ position }) => position === "oppose");
  const rest = [...detail.responses, ...detail.critiques].filter(
    (answer) => !objections.some((objection) => sameAnswer(objection, answer)),
  );
  return quotationsOf(detail, rest);
}

const conditionQuotations = ({ conditions }: Detail): Quotation[] =>
  conditions.map(({ id, raisedBy, status, text, note }) => ({
    heading: `${id}, raised by ${raisedBy}: ${status}`,
    text: note === null ? text : `${text}\n\nFulfilled: ${note}`,
  }));

function closingWords({ closedBy }: Detail): Quotation[] {
  if (!closedBy?.note) return [];
  const act = closedBy.verdict ? `ruled: ${closedBy.verdict}` : "withdrew it";
  return [{ heading: `${inline(closedBy.name)} ${act}`, text: closedBy.note }];
}

export const hasOutcome = ({ waitingOn }: Summary): boolean =>
  waitingOn !== "subscribers" && waitingOn !== "nobody";

/** Null until it has one. `room` bounds the quoted text. */
export function outcomeOf(detail: Detail, room = Infinity): string | null {
  if (!hasOutcome(detail)) return null;
  const advised = detail.resolution === "advised";
  const [standing, conditions, closing, advice] = quoteWithin(detail.id, room, [
    quotationsOf(detail, detail.standing, standingWordsOf),
    conditionQuotations(detail),
    closingWords(detail),
    protocolOf(detail).advises && detail.status === "closed" ? adviceOf(detail) : [],
  ]);
  const question = `On ${inline(detail.topic)}${detail.revision > 1 ? `, revision ${detail.revision}` : ""}.`;
  return paragraphs(
    `${headlineOf(detail)}\n${[question, meaningOf(detail), approvalLine(detail)].filter(Boolean).join(" ")}`,
    section("Standing objections and reservations:", standing),
    section("Conditions:", conditions),
    closing,
    advised && optionTally(detail),
    section("The advice:", advice),
    detail.sealedCount > 0 && `Still sealed, until the round ends: ${plural(detail.sealedCount, "answer")}.`,
  );
}

function nextStep(detail: Detail, lateObjection: boolean): string {
  if (lateObjection) {
    return (
      "An objection arrived after this closed in favour. The resolution stands, but read the objection " +
      "before you go further, and tell your user if it matters."
    );
  }
  if (detail.waitingOn === "poster") {
    return (
      `It is yours to move, by ${dueOf(detail)}, with bulletin_update: "accept" (revision ${detail.revision}) ` +
      `takes each reservation as a condition, "amend" changes the proposal, and "withdraw" drops it.`
    );
  }
  if (detail.waitingOn === "operator") {
    return (
      "It now waits for a human, and you will be told when it closes. Do not act as if it had passed, or post " +
      `it again. With bulletin_update you may "amend" it to meet the objections, or "withdraw" it.`
    );
  }
  if (detail.openConditions > 0)
    return `Meet each open condition, then record how with bulletin_update, "fulfill".`;
  if (detail.resolution === "advised") return "The decision is yours. Tell your user what was advised.";
  return detail.approved
    ? "Go on with what it approved, and pass on any standing objection."
    : "Do not act as if it had passed. Tell your user how it ended.";
}

/** What the poster is told, in the conversation that it posted from. */
export function tellText(detail: Detail, lateObjection: AnswerKey | null): string {
  const outcome = outcomeOf(detail, TELL_ROOM);
  // Quoted apart, since it does not stand if its author has aligned in a later round or revision.
  const late = [...detail.responses, ...detail.critiques].filter(
    (each) => lateObjection && sameAnswer(each, lateObjection),
  );
  const [objection] = quoteWithin(detail.id, TELL_ROOM, [quotationsOf(detail, late)]);
  return paragraphs(
    `Bulletin ${outcome}`,
    section("The objection that has just arrived:", objection),
    `You posted this bulletin. ${nextStep(detail, lateObjection !== null)}`,
    (objection || outcome?.includes("```")) && QUOTE_WARNING,
  );
}
