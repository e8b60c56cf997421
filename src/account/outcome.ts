import { protocolOf } from "../core/protocols/index.ts";
import { type Account, giveAccount, withLateObjection } from "./account.ts";
import { describeUsage } from "./bill.ts";
import { adviseCaller, adviseOnHeldCall, adviseOnVariant, explainBlock } from "./held-call.ts";
import { inline, paragraphs, sentences } from "./phrases.ts";
import { adviseOnDispute } from "./review.ts";
import { hasOutcome, waitEndsAt } from "./state.ts";
import type { Vote } from "../core/bulletin.ts";
import type { Detail } from "./views/schemas.ts";
import { withoutAttachments } from "./question.ts";
import { fenceQuestion, fenceSections, QUOTE_WARNING } from "./fence.ts";
import { adviseOnClaim } from "./claims.ts";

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

/** Which of the open conditions are the poster's to fulfil. */
export function adviseOnConditions({ conditions, takenBack }: Detail, account: Account): string {
  if (takenBack) return "";
  const reserved = conditions.filter(({ status, operatorOnly }) => status === "open" && operatorOnly);
  return sentences(
    describePosterSteps(account),
    reserved.length > 0 &&
      `Only an operator can fulfil ${reserved.map(({ id }) => id).join(", ")}, so tell your user when that is met.`,
  );
}

/** Why a guard has just blocked a call. */
function writeBlock(detail: Detail, lead: string, advise: (onConditions: string) => string): string {
  const account = giveAccount(detail);
  const outcome = hasOutcome(detail) ? layOut(detail, account, BLOCK_ROOM) : account.headline;
  return paragraphs(
    `${lead} Bulletin ${outcome}`,
    advise(adviseOnConditions(detail, account)),
    outcome.includes("```") && QUOTE_WARNING,
  );
}

export const writeToHeldAgent = (detail: Detail, told: boolean): string =>
  writeBlock(detail, explainBlock(detail), (onConditions) => adviseOnHeldCall(detail, onConditions, told));

/** The same, where the bulletin is about another way of making the call. `isOwn` is whether this agent made that one too. */
export const writeToVariant = (detail: Detail, { isOwn, told }: { isOwn: boolean; told: boolean }): string =>
  writeBlock(
    detail,
    `${explainBlock(detail)} ${isOwn ? "You have" : `${detail.createdBy} has`} made the same call before, so nobody was asked again.`,
    (onConditions) => adviseOnVariant(detail, onConditions, { isOwn, told }),
  );

/** What such an agent is told once that bulletin closes. */
export const writeToFollower = (detail: Detail): string =>
  writeBlock(
    detail,
    `A call of yours was blocked while the same call of ${detail.createdBy}'s was reviewed.`,
    () =>
      detail.approved || detail.resolution === "stale"
        ? "That approves no call of yours. If you still need yours, repeat it, and it is put to the reviewers."
        : "Your call is not approved either. Do not reach the same end another way. Tell your user how it ended.",
  );

function advisePoster(detail: Detail, account: Account): string {
  if (detail.waitingOn === "poster")
    return sentences(
      `It is yours to move, by ${waitEndsAt(detail)}.`,
      describePosterSteps(account),
      adviseOnDispute(detail),
    );
  if (detail.waitingOn === "operator") {
    return (
      "It now waits for a human, and you will be told when it closes. Do not act as if it had passed, or post " +
      `it again. ${describePosterSteps(account)}`
    );
  }
  const onClaim = adviseOnClaim(detail);
  if (onClaim) return onClaim;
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
export function writeToPoster(detail: Detail, lateObjection: Vote | null): string {
  const account = withLateObjection(giveAccount(detail), lateObjection);
  const { isWoken, fixedText } = protocolOf(detail).poster;
  const isWokenToAmend = detail.waitingOn === "poster" && isWoken && !fixedText;
  const outcome = paragraphs(layOut(detail, account, TELL_ROOM), isWokenToAmend && quoteProposal(detail));
  return paragraphs(
    `Bulletin ${outcome}`,
    adviseCaller(detail, adviseOnConditions(detail, account), lateObjection !== null, TELL_ROOM) ??
      `You posted this bulletin. ${lateObjection ? AFTER_LATE_OBJECTION : advisePoster(detail, account)}`,
    outcome.includes("```") && QUOTE_WARNING,
  );
}
