import { whoMay } from "../core/permissions.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { goesStale, hasOutcome, readSituation } from "./state.ts";
import type { Detail, Summary } from "./views/schemas.ts";
import { inline, listNames, plural, sentences } from "./phrases.ts";
import type { Quote } from "./quotes.ts";
import { listCounted } from "./votes.ts";

// What is said where objections come back to the poster.

const answersObjections = (summary: Summary): boolean => protocolOf(summary).poster.answersObjections;

/** Whether the critique round is on the poster's note, and not on the responses alone. */
export const isContested = (summary: Summary): boolean =>
  summary.round === "critique" && protocolOf(summary).poster.mayContest;

export const namePostersTask = (summary: Summary): string =>
  answersObjections(summary) ? "its reviewers" : "reservations";

/** The revision in which the present text was first put. */
export const findTextRevision = ({ amendments }: Detail): number => amendments.at(-1)?.revision ?? 1;

/** Whether an operator's contest made this revision, to put the same text again. */
export const isRestated = ({ amendments }: Detail, revision: number): boolean =>
  revision > 1 && !amendments.some((each) => each.revision === revision);

const choicesDiffer = (detail: Detail): boolean =>
  new Set(listCounted(detail).flatMap(({ choice }) => choice ?? [])).size > 1;

/** What keeps a review from passing. Empty if nothing does. */
function describeDispute(detail: Detail): string {
  // Answers are under aliases only while a round is open, and then nobody can be told from the roster.
  const counts = (agentId: string): boolean =>
    detail.pending.length > 0 || detail.subscribers.includes(agentId);
  const name = (taken: string, noun: string): string | false => {
    const names = detail.standing
      .filter(({ position, agentId }) => position === taken && counts(agentId))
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

/** Whether the poster, or an operator after it, has to settle which option to take. */
export const isChoiceDisputed = (detail: Detail): boolean =>
  answersObjections(detail) && detail.status === "open" && hasOutcome(detail) && choicesDiffer(detail);

function explainWaitOnPoster(detail: Detail): string {
  const { pagesOperators } = protocolOf(detail).poster.waits[detail.posterKind];
  return sentences(
    `Its poster has this to answer: ${describeDispute(detail)}.`,
    !pagesOperators && `It waits for ${inline(detail.createdBy)}, and nobody else is called.`,
  );
}

/** Why a review went to a human, after what is still disputed. `meaning` is the usual sense of its reason. */
function explainEscalation(detail: Detail, meaning: string): string {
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

/** Why it waits or escalated. `meaning` is the usual sense of its state, which is all there is to say elsewhere. */
export function explainDispute(detail: Detail, meaning: string): string {
  if (!answersObjections(detail)) return meaning;
  if (detail.escalation) return explainEscalation(detail, meaning);
  return detail.waitingOn === "poster" ? explainWaitOnPoster(detail) : meaning;
}

/** How to choose among the acts that are left to a poster with objections to answer. */
export const adviseOnDispute = (detail: Detail): string | false =>
  answersObjections(detail) &&
  sentences(
    detail.amendmentsLeft === 0
      ? "You have no amendment left."
      : "If a point is right, amend: give the whole new body, and say in the note what you changed.",
    whoMay(readSituation(detail), "contest") === "poster" &&
      "Contest only with a fact or an answer that they lack, since an objection that survives it goes to a human.",
    `Withdraw it if it cannot be mended. If you do nothing, it ${goesStale(detail) ? "closes as stale" : "goes to a human"}.`,
  );

const REVIEW_TASK =
  "If every voter aligns now, it passes with no further round. If something must change, say what would meet your point.";

const WHAT_BLOCKS =
  "Only a real fault should block a change: a wrong result, lost data, a security hole, a broken caller, or a stated " +
  "rule that it breaks. A nit, such as a name or a matter of taste, goes in the response of an align.";

const CONTEST_TASK =
  "Weigh the note against the responses, and answer any question in it. Move for a fact or an argument, never " +
  "for a head count. The position that you give now is the one that counts, and an objection goes to a human.";

/** What a subscriber is asked for, which builds on `discussionTask`. Null where the poster answers no objections. */
export function describeReviewersTask(
  detail: Detail,
  agentId: string,
  discussionTask: string,
): string | null {
  if (!answersObjections(detail)) return null;
  const critique = detail.round === "critique";
  const own = detail.standing.find((answer) => answer.agentId === agentId);
  return sentences(
    own &&
      `Your own ${own.position === "oppose" ? "objection" : "reservation"} stands. Say first whether the ` +
        `${critique ? "note" : own.bulletinId ? "present case" : "new text"} meets your point. If it does, and you see no other fault, align. ` +
        "If not, say what is still missing.",
    own && !protocolOf(detail).needsEveryVote && "Abstaining does not withdraw it.",
    critique ? CONTEST_TASK : `${discussionTask} ${REVIEW_TASK}`,
    detail.attachments.length > 0 && WHAT_BLOCKS,
  );
}

/** What the poster tried, for the operator to whom the dispute has come. */
export const quoteAmendments = (detail: Detail): Quote[] =>
  (answersObjections(detail) && detail.escalation ? detail.amendments : []).map(
    ({ revision, by, note, changes }) => ({
      heading: `Revision ${revision}, by ${inline(by)}`,
      tone: "plain",
      text: [note, changes].filter(Boolean).join("\n\n"),
      verbatim: true,
    }),
  );

export const quoteNotes = ({ notes, revision: latest }: Pick<Detail, "notes" | "revision">): Quote[] =>
  notes.map(({ by, text, revision }) => ({
    heading: `${inline(by)} contested${latest > 1 ? ` (revision ${revision})` : ""}`,
    tone: "plain",
    text,
  }));
