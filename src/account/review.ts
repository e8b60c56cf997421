import { protocolOf } from "../core/protocols/index.ts";
import type { Detail } from "./views/schemas.ts";
import { inline, listNames, plural, sentences } from "./phrases.ts";
import type { Quote } from "./quotes.ts";
import { listCounted } from "./votes.ts";

export const isReview = (detail: Pick<Detail, "protocol">): boolean =>
  protocolOf(detail).poster.answersObjections;

/** A person's or a script's review goes stale where an agent's would escalate. */
const waitsOnOwner = (detail: Detail): boolean =>
  isReview(detail) && detail.waitingOn === "poster" && detail.posterKind === "operator";

/** The revision in which the present text was first put. */
export const findTextRevision = ({ amendments }: Detail): number => amendments.at(-1)?.revision ?? 1;

/** Whether an operator's contest made this revision, to put the same text again. */
export const isRestated = ({ amendments }: Detail, revision: number): boolean =>
  revision > 1 && !amendments.some((each) => each.revision === revision);

export const choicesDiffer = (detail: Detail): boolean =>
  new Set(listCounted(detail).flatMap(({ choice }) => choice ?? [])).size > 1;

/** What keeps a review from passing. Empty if nothing does. */
export function describeDispute(detail: Detail): string {
  // Answers are under aliases only while a round is open, and then nobody can be told from the roster.
  const counts = (agentId: string): boolean =>
    detail.pending.length > 0 || detail.subscribers.includes(agentId);
  const name = (held: string, noun: string): string | false => {
    const names = detail.standing
      .filter(({ position, agentId }) => position === held && counts(agentId))
      .map(({ agentId }) => agentId);
    return names.length > 0 && `the ${noun}${names.length > 1 ? "s" : ""} of ${listNames(names)}`;
  };
  const points = [
    name("oppose", "objection"),
    name("partial", "reservation"),
    choicesDiffer(detail) && "which option to take",
  ];
  return points.filter(Boolean).join("; ");
}

/** Why a review waits on its poster. */
export const explainPostersTurn = (detail: Detail): string =>
  sentences(
    `Its poster has this to answer: ${describeDispute(detail)}.`,
    waitsOnOwner(detail) && `It waits for ${inline(detail.createdBy)}, and nobody else is called.`,
  );

/** Why a review went to a human, after what is still disputed. `meaning` is the usual sense of its reason. */
export function explainEscalatedReview(detail: Detail, meaning: string): string {
  const { amendments, notes, escalation, amendmentsLeft, round, standing, subscribers } = detail;
  const dispute = describeDispute(detail);
  const tries = [
    amendments.length > 0 && plural(amendments.length, "amendment"),
    notes.length > 0 && plural(notes.length, "contest"),
  ].filter(Boolean);
  const opposed = standing.some(
    ({ position, agentId }) => position === "oppose" && subscribers.includes(agentId),
  );
  const unresolved =
    amendmentsLeft === 0 && round === "discussion" && opposed
      ? "Its poster has no amendment left."
      : "Its poster did not answer in time.";
  return sentences(
    dispute && `Still disputed${tries.length > 0 ? `, after ${tries.join(" and ")}` : ""}: ${dispute}.`,
    escalation?.reason === "unresolved"
      ? unresolved
      : !(dispute && escalation?.reason === "opposed") && meaning,
  );
}

export const quoteAmendments = ({ amendments }: Detail): Quote[] =>
  amendments.map(({ revision, by, note, changes }) => ({
    heading: `Revision ${revision}, by ${inline(by)}`,
    tone: "plain",
    text: [note, changes].filter(Boolean).join("\n\n"),
  }));

export const quoteNotes = ({ notes, revision: latest }: Pick<Detail, "notes" | "revision">): Quote[] =>
  notes.map(({ by, text, revision }) => ({
    heading: `${inline(by)} contested${latest > 1 ? ` (revision ${revision})` : ""}`,
    tone: "plain",
    text,
  }));
