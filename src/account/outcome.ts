import { type Account, giveAccount, withLateObjection } from "./account.ts";
import { describeUsage } from "./bill.ts";
import { inline, paragraphs, sentences } from "./phrases.ts";
import { isReview } from "./review.ts";
import { hasOutcome, waitEndsAt } from "./state.ts";
import type { AnswerKey } from "../core/bulletin.ts";
import type { Detail } from "./views/schemas.ts";
import { withoutAttachments } from "./question.ts";
import { fenceQuestion, fenceSections, QUOTE_WARNING } from "./fence.ts";

const TELL_ROOM = 24_000;
const BLOCK_ROOM = 6000;

function layOut(detail: Detail, account: Account, room: number): string {
  const { id, topic, revision } = detail;
  const { headline, explanation, remarks, outcome, entries, entriesAreAdvice } = account;
  const usage = describeUsage(detail);
  const question = `On ${inline(topic)}${revision > 1 ? `, revision ${revision}` : ""}.`;
  return paragraphs(
    [headline, `${question} ${explanation}`, ...remarks, ...(usage ? [`Spent: ${usage}.`] : [])].join("\n"),
    fenceSections(id, room, entriesAreAdvice ? [...outcome, ...entries] : outcome),
  );
}

/** Null until it has one. `room` bounds the quoted text. */
export const writeOutcome = (detail: Detail, room = Infinity): string | null =>
  hasOutcome(detail) ? layOut(detail, giveAccount(detail), room) : null;

/** The poster's next steps, as actions of its tool. */
export function describePosterSteps({ nextSteps }: Account): string {
  const steps = nextSteps
    .filter(({ by }) => by === "poster")
    .map(({ act, revision, effect }) => `"${act}"${revision ? ` (revision ${revision})` : ""} ${effect}`);
  if (steps.length === 0) return "";
  return `With bulletin_update, ${new Intl.ListFormat("en").format(new Set(steps))}.`;
}

/** How to choose among the acts that a review leaves its poster. */
function adviseOnReview({ amendmentsLeft, round }: Detail): string {
  return sentences(
    amendmentsLeft === 0
      ? "You have no amendment left."
      : "If a point is right, amend: give the whole new body, and say in the note what you changed.",
    round === "discussion" &&
      "Contest only with a fact or an answer that they lack, since an objection that survives it goes to a human.",
    "Withdraw it if it cannot be mended. If you do nothing, it goes to a human.",
  );
}

/** Which of the open conditions are the poster's to fulfil. */
export function adviseOnConditions({ conditions }: Detail, account: Account): string {
  const reserved = conditions.filter(({ status, operatorOnly }) => status === "open" && operatorOnly);
  return sentences(
    describePosterSteps(account),
    reserved.length > 0 &&
      `Only an operator can fulfil ${reserved.map(({ id }) => id).join(", ")}, so tell your user when that is met.`,
  );
}

const SAME_CALL = "the same call, with the same arguments and in the same folder";

/** `told` is whether the outcome will reach the agent in this conversation. */
function adviseOnHeldCall(detail: Detail, account: Account, told: boolean): string {
  const { id, heldCall, waitingOn, approved, resolution } = detail;
  const stop = "Do not reach the same end another way.";
  if (waitingOn === "poster") {
    return (
      "If you can meet what they raise, do so, and then say how with bulletin_update " +
      `(bulletinId ${inline(id)}, action "contest", and a note). What still stands after that goes to a human. ` +
      `If they are right, move on, and it closes by itself at ${waitEndsAt(detail)}. ${stop}`
    );
  }
  if (waitingOn !== null) {
    const next = told
      ? `You will be told the outcome. If it is approved, repeat ${SAME_CALL}.`
      : `Repeat ${SAME_CALL}, later. That gives you the outcome, and asks nobody again.`;
    return `It waits for ${waitingOn === "operator" ? "a human, so tell your user" : detail.pending.join(", ")}. ${next} ${stop}`;
  }
  if (detail.openConditions > 0)
    return `Meet each open condition, and then repeat ${SAME_CALL}. ${adviseOnConditions(detail, account)}`;
  if (heldCall?.usableUntil) return `To run it, repeat ${SAME_CALL}.`;
  if (approved) return "To make the call again asks for a new approval.";
  return resolution === "stale"
    ? "The call did not run. Nothing more is needed from you."
    : `Do not repeat the call. ${stop} Tell your user how it ended.`;
}

/** Why a guard has just blocked a call. */
export function writeToHeldAgent(detail: Detail, told: boolean): string {
  const account = giveAccount(detail);
  const guards = detail.heldCall?.guards.map(inline).join(", ");
  const outcome = hasOutcome(detail) ? layOut(detail, account, BLOCK_ROOM) : account.headline;
  return paragraphs(
    `This call did not run: the guard ${guards} holds it until the board agrees. Bulletin ${outcome}`,
    adviseOnHeldCall(detail, account, told),
    outcome.includes("```") && QUOTE_WARNING,
  );
}

function advisePoster(detail: Detail, account: Account): string {
  if (detail.waitingOn === "poster")
    return sentences(
      `It is yours to move, by ${waitEndsAt(detail)}.`,
      describePosterSteps(account),
      isReview(detail) && adviseOnReview(detail),
    );
  if (detail.waitingOn === "operator") {
    return (
      "It now waits for a human, and you will be told when it closes. Do not act as if it had passed, or post " +
      `it again. ${describePosterSteps(account)}`
    );
  }
  if (detail.openConditions > 0) return `Meet each open condition. ${adviseOnConditions(detail, account)}`;
  if (detail.resolution === "advised") return "The decision is yours. Tell your user what was advised.";
  return detail.approved
    ? "Go on with what it approved, and pass on any standing objection."
    : "Do not act as if it had passed. Tell your user how it ended.";
}

const AFTER_LATE_OBJECTION =
  "An objection arrived after this closed in favour. The resolution stands, but read the objection " +
  "before you go further, and tell your user if it matters.";

/** An amendment replaces the whole body, which a command never knew and a conversation may have lost. */
const quoteProposal = (detail: Detail): string =>
  paragraphs(...fenceQuestion(withoutAttachments(detail), "The text as it stands:"));

/** What the poster is told, in the conversation that it posted from. */
export function writeToPoster(detail: Detail, lateObjection: AnswerKey | null): string {
  const account = withLateObjection(giveAccount(detail), lateObjection);
  const isTurn = isReview(detail) && detail.waitingOn === "poster" && !detail.heldCall;
  const outcome = paragraphs(layOut(detail, account, TELL_ROOM), isTurn && quoteProposal(detail));
  return paragraphs(
    `Bulletin ${outcome}`,
    detail.heldCall && !(lateObjection && detail.heldCall.usedAt)
      ? `A guard posted it for a tool call of yours. ${adviseOnHeldCall(detail, account, true)}`
      : `You posted this bulletin. ${lateObjection ? AFTER_LATE_OBJECTION : advisePoster(detail, account)}`,
    // The conversation may have lost the call by now, and the topic shows only its start.
    detail.heldCall?.usableUntil && paragraphs(...fenceQuestion(detail, "What was approved:", TELL_ROOM)),
    outcome.includes("```") && QUOTE_WARNING,
  );
}
