import { answerKeyOf, type Vote } from "../core/bulletin.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { byStage } from "../core/tally.ts";
import type { AnswerView, Detail } from "./views/schemas.ts";
import { explainOutcome } from "./explain.ts";
import { listNextSteps, type Step } from "./next-steps.ts";
import { listNames, plural, sentences } from "./phrases.ts";
import { type Quote, quoteAnswers, quoteClosing, quoteConditions, type Section } from "./quotes.ts";
import { isChoiceDisputed, quoteAmendments, quoteNotes } from "./review.ts";
import {
  describeState,
  describeTurnout,
  type Fact,
  hasOutcome,
  labelState,
  listFacts,
  type Tone,
} from "./state.ts";
import { describeSharedModel, describeSplit, listCounted, listLate } from "./votes.ts";

/** All that there is to say of a bulletin to one reader. Surfaces lay it out, and word nothing themselves. */
export interface Account {
  /** How every outcome begins: the id, the state and the turnout. */
  headline: string;
  tone: Tone;
  turnout: string;
  /** Why it closed or waits, and whether it is approved. In a round, what the answers will decide. */
  explanation: string;
  /** The split among options, a model that all shared, why each silent subscriber was not heard, and what is still sealed. */
  remarks: string[];
  facts: Fact[];
  /** Objections, conditions and whatever else an outcome must carry. The most important comes first. */
  outcome: Section[];
  /** The answers that `outcome` does not quote, so that each is said once. */
  entries: Section[];
  /** Whether the entries are the result, and so belong in an outcome too. */
  entriesAreAdvice: boolean;
  nextSteps: Step[];
}

export const STANDING = "Standing objections and reservations";

const MOST_REASONS_FOR_SILENCE = 10;

function describeUnheard(detail: Detail): string[] {
  const late = listLate(detail);
  const unheard = detail.unheard.filter(({ agentId }) => !late.includes(agentId));
  const byReason = new Map<string, string[]>();
  for (const { agentId, why } of unheard) byReason.set(why, [...(byReason.get(why) ?? []), agentId]);
  const lines = [...byReason].map(([why, names]) => `Not heard from ${listNames(names)}: ${why}`);
  const more = lines.length - MOST_REASONS_FOR_SILENCE;
  return [
    ...lines.slice(0, MOST_REASONS_FOR_SILENCE),
    ...(more > 0 ? [`Others were not heard for ${plural(more, "more reason")}.`] : []),
  ];
}

/** Reservations beside `align` or `abstain` change no tally, but their authors meant them to be read. */
function findPassingReservations({ responses, critiques, revision }: Detail): AnswerView[] {
  const answers = [...responses, ...critiques].toSorted(byStage);
  const latest = new Map(answers.map((answer) => [answer.agentId, answer]));
  const reserved = answers.filter(
    (answer) =>
      answer.reservations &&
      !answer.replaced &&
      (answer.position === "align" || answer.position === "abstain") &&
      (answer.revision === revision || latest.get(answer.agentId) === answer),
  );
  return [...new Map(reserved.map((answer) => [answer.agentId, answer])).values()];
}

/** Votes for an option that did not win or, in a split, for any. */
function findOutvoted(detail: Detail): AnswerView[] {
  if (detail.choice === null && detail.escalation?.reason !== "split" && !isChoiceDisputed(detail)) return [];
  return listCounted(detail).filter(({ choice }) => choice !== null && choice !== detail.choice);
}

function sortIntoSections(detail: Detail): Pick<Account, "outcome" | "entries"> {
  const { standing, conditions, choice, responses, critiques } = detail;
  const quoted = new Set<string>();
  function section(title: string, answers: AnswerView[]): Section {
    const fresh = answers.filter((answer) => answer.bulletinId || !quoted.has(answerKeyOf(answer)));
    for (const answer of fresh) if (!answer.bulletinId) quoted.add(answerKeyOf(answer));
    return { title, quotes: quoteAnswers(detail, fresh) };
  }
  const isCondition = ({ agentId, position, reservations, body }: AnswerView): boolean =>
    position === "partial" &&
    conditions.some(({ raisedBy, text }) => raisedBy === agentId && text === (reservations ?? body));
  const outcome = [
    section(
      STANDING,
      standing.filter((answer) => !isCondition(answer)),
    ),
    { title: "Conditions", quotes: quoteConditions(conditions) },
    { title: "The reason given", quotes: quoteClosing(detail) },
    section("Reservations that did not change a vote", findPassingReservations(detail)),
    section(
      choice === null ? "The reasons for each option" : "The reasons for other options",
      findOutvoted(detail),
    ),
    { title: "What each amendment tried", quotes: quoteAmendments(detail) },
    { title: "Notes to the subscribers", quotes: quoteNotes(detail) },
  ];
  const named = (noun: string, answers: AnswerView[]): Section =>
    section(
      answers.some((answer) => quoted.has(answerKeyOf(answer))) ? `Other ${noun.toLowerCase()}` : noun,
      answers,
    );
  const entries = [named("Responses", responses), named("Critiques", critiques)];
  const isFilled = ({ quotes }: Section): boolean => quotes.length > 0;
  return { outcome: outcome.filter(isFilled), entries: entries.filter(isFilled) };
}

export function formatHeadline(detail: Detail): string {
  const turnout = describeTurnout(detail, detail.silent, listLate(detail));
  return sentences(`${detail.id} ${describeState(detail)}.`, turnout && `${turnout}.`);
}

export function giveAccount(detail: Detail): Account {
  const { sealedCount, status } = detail;
  const protocol = protocolOf(detail);
  const lateObjectors = detail.standing
    .filter(
      ({ late, position, bulletinId }) => detail.approved && late && position === "oppose" && !bulletinId,
    )
    .map(({ agentId }) => agentId);
  const remarks = [
    lateObjectors.length > 0 && `An objection from ${listNames(lateObjectors)} came too late to count.`,
    hasOutcome(detail) && describeSplit(detail),
    hasOutcome(detail) && describeSharedModel(detail),
    ...describeUnheard(detail),
    hasOutcome(detail) &&
      detail.uncounted.length > 0 &&
      `A reply from ${listNames(detail.uncounted)} could not be counted, and may hold an objection. An operator can read it.`,
    sealedCount > 0 && `Still sealed, until the round ends: ${plural(sealedCount, "answer")}.`,
  ];
  return {
    headline: formatHeadline(detail),
    tone: lateObjectors.length > 0 ? "warn" : labelState(detail).tone,
    turnout: describeTurnout(detail, detail.silent, listLate(detail)),
    explanation: hasOutcome(detail) ? explainOutcome(detail) : protocol.stakes,
    remarks: remarks.filter((remark) => typeof remark === "string"),
    facts: listFacts(detail),
    ...sortIntoSections(detail),
    entriesAreAdvice: protocol.advises === true && status === "closed",
    nextSteps: listNextSteps(detail),
  };
}

/** Puts an objection that has just arrived first. It may not stand, if its author has aligned in a later round. */
export function withLateObjection(account: Account, late: Vote | null): Account {
  if (!late) return account;
  const isLate = ({ answer }: Quote): boolean =>
    answer !== undefined && !answer.bulletinId && answerKeyOf(answer) === answerKeyOf(late);
  const without = (sections: Section[]): Section[] =>
    sections
      .map(({ title, quotes }) => ({ title, quotes: quotes.filter((quote) => !isLate(quote)) }))
      .filter(({ quotes }) => quotes.length > 0);
  const quotes = [...account.outcome, ...account.entries].flatMap((section) => section.quotes.filter(isLate));
  return {
    ...account,
    outcome: [{ title: "The objection that has just arrived", quotes }, ...without(account.outcome)],
    entries: without(account.entries),
  };
}
