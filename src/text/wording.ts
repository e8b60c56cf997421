import type { EscalationReason, Resolution } from "../core/bulletin.ts";
import type { AnswerView, Detail, Summary } from "../views/schemas.ts";
import { inline, type Quotation } from "./quote.ts";

const MEANINGS: Record<Resolution | EscalationReason, string> = {
  consensus: "Every voter aligned.",
  majority: "More than half of the voters aligned.",
  conditional: "The reservations were accepted as conditions.",
  advised: "This is advice, not an approval.",
  rejected: "More than half of the voters opposed it.",
  manual: "An operator settled it.",
  withdrawn: "It was withdrawn before a decision.",
  stale: "It ran out of time before a decision.",
  absent: "Answers that it needs did not arrive by the deadline.",
  abstained: "Too many abstained for the rest to decide.",
  opposed: "At least one critique opposes it.",
  split: "No outcome has the support that it needs.",
  too_many_partials: "Too many voters have reservations.",
  rejected_before:
    "The voters would pass it, but an operator has rejected this text, so only an operator can approve it.",
  reservations_unanswered: "The poster did not answer the reservations in time.",
};

/** An imported bulletin can hold a word that is none of ours. */
const lookUp = (table: Record<string, string>, word: string): string =>
  Object.hasOwn(table, word) ? (table[word] ?? "") : "";

/** Why it closed or escalated, in a sentence; empty if it has done neither. */
export function meaningOf({ resolution, escalation, tally }: Summary): string {
  if (resolution === "consensus" && tally && tally.oppose + tally.partial > 0)
    return "The earlier plugin closed it so, although not every voter aligned.";
  return lookUp(MEANINGS, resolution ?? escalation?.reason ?? "");
}

export function stateOf({ status, resolution, escalation, waitingOn, round }: Summary): string {
  if (status === "closed") return `closed as ${resolution ?? "unresolved"}`;
  if (escalation) return `escalated as ${escalation.reason}`;
  if (waitingOn === "poster") return "waits on its poster";
  return waitingOn === "nobody" ? "is an open notice" : `is in its ${round} round`;
}

/** When the present wait really ends: a bulletin's own timeout can come before its deadline. */
export function dueOf({ status, deadline, expiresAt }: Summary): string | null {
  const expiresFirst = status === "open" && expiresAt !== null && (deadline === null || expiresAt < deadline);
  return expiresFirst ? expiresAt : deadline;
}

export function turnoutOf({ subscribers, silent }: Pick<Detail, "subscribers" | "silent">): string {
  const answered = `${subscribers.length - silent.length} of ${subscribers.length} answered`;
  return silent.length === 0 ? answered : `${answered}; silent: ${silent.join(", ")}`;
}

/** How every outcome begins, on every surface. */
export const headlineOf = (detail: Detail): string =>
  `${detail.id} ${stateOf(detail)}. ${turnoutOf(detail)}.`;

export const answerNoun = (round: Summary["round"]): string =>
  round === "critique" ? "critique" : "response";

export const toolFor = ({ round }: Pick<Summary, "round">): "bulletin_respond" | "bulletin_critique" =>
  round === "critique" ? "bulletin_critique" : "bulletin_respond";

export const stanceText = ({ position, choice }: Pick<AnswerView, "position" | "choice">): string =>
  `${position ?? "comment"}${choice === null ? "" : ` for ${inline(choice)}`}`;

/** "ada: oppose (critique, revision 1, late)". */
export function bylineOf(answer: AnswerView, currentRevision: number): string {
  const { agentId, round, revision, late } = answer;
  const notes = [answerNoun(round), currentRevision > 1 && `revision ${revision}`, late && "late"];
  return `${agentId}: ${stanceText(answer)} (${notes.filter(Boolean).join(", ")})`;
}

export const wordsOf = ({ body, reservations }: AnswerView): string =>
  reservations ? `${body}\n\nReservations: ${reservations}` : body;

/** An objection is the whole answer. A reservation is its "but". */
export const standingWordsOf = (answer: AnswerView): string =>
  answer.position === "partial" ? (answer.reservations ?? answer.body) : wordsOf(answer);

export const quotationsOf = (
  { revision }: Summary,
  answers: AnswerView[],
  words: (answer: AnswerView) => string = wordsOf,
): Quotation[] => answers.map((answer) => ({ heading: bylineOf(answer, revision), text: words(answer) }));

export const summaryLine = (summary: Summary): string =>
  `- ${summary.id} ${inline(summary.topic)} ${stateOf(summary)}` +
  (summary.approved === null ? "" : ` (${summary.approved ? "approved" : "not approved"})`) +
  (summary.choice === null ? "" : `, choosing ${inline(summary.choice)}`);
