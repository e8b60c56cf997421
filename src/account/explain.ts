import type { EscalationReason, Resolution } from "../core/bulletin.ts";
import { describeUse } from "./held-call.ts";
import { inline, listNames, plural, sentences } from "./phrases.ts";
import { explainDispute, namePostersTask } from "./review.ts";
import type { Detail, Summary } from "./views/schemas.ts";
import { listCounted } from "./votes.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { moreThanHalf } from "../core/tally.ts";
import { explainClaim } from "./claims.ts";

const MEANINGS: Record<Resolution | EscalationReason, string> = {
  consensus: "Every voter aligned.",
  majority: "More than half of the voters aligned.",
  conditional: "The reservations were accepted as conditions.",
  advised: "This is advice, not an approval.",
  rejected: "More than half of the voters opposed it.",
  manual: "An operator settled it.",
  withdrawn: "It was withdrawn before a decision.",
  stale: "It ran out of time before a decision.",
  absent: "Answers that it needs did not arrive.",
  abstained: "Too many abstained for the rest to decide.",
  opposed: "At least one objection stands.",
  split: "No outcome has the support that it needs.",
  too_many_partials: "Too many voters have reservations.",
  reservations_unanswered: "The poster did not answer the reservations in time.",
  unresolved: "Its poster did not settle what the subscribers raised.",
  rejected_before: "An operator has rejected this question, so only an operator can approve it.",
  objected_before: "This question was asked before, and what was said against it then is not settled.",
  not_shown:
    "Its reviewers could not be shown all that the call runs and touches, so only an operator can approve it.",
  keeps_changing:
    "What the call runs or touches has changed after two approvals, so only an operator can approve it.",
  too_many_rounds: "This question has met too many rounds of objection, so only an operator can approve it.",
};

/** What its resolution or escalation usually means. With the answers in hand, `explainOutcome` is more exact. */
export function explainState(summary: Summary): string {
  const { resolution, escalation, waitingOn } = summary;
  if (waitingOn === "poster") return `Its poster has ${namePostersTask(summary)} to answer.`;
  if (summary.heldCall?.stopped) return "What they raised was not met, and the call did not run.";
  const onClaim = explainClaim(summary);
  if (onClaim) return onClaim;
  const word = resolution ?? escalation?.reason ?? "";
  // An imported bulletin can hold a word that is none of ours.
  return Object.hasOwn(MEANINGS, word) ? MEANINGS[word as keyof typeof MEANINGS] : "";
}

/** At a deadline, a vote can be won by less than half of the roster. */
function explainVote(detail: Detail): string {
  const { resolution, choice, silent } = detail;
  const votes = listCounted(detail).filter(({ position }) => position !== "abstain");
  const [position, verb] = resolution === "majority" ? ["align", "aligned"] : ["oppose", "opposed it"];
  const won = votes.filter((vote) => vote.position === position && vote.choice === choice).length;
  if (won * 2 > votes.length + silent.length) return explainState(detail);
  return `${won} of the ${votes.length} who voted in time ${verb}, and the silent were not counted.`;
}

function explainConsensus(detail: Detail): string {
  const { tally, standing } = detail;
  if (tally && tally.oppose + tally.partial > 0)
    return "The earlier plugin closed it so, although not every voter aligned.";
  if (standing.length === 0) return explainState(detail);
  if (standing.every(({ late, agentId }) => late && detail.subscribers.includes(agentId)))
    return `It closed before the latest answer of ${listNames(standing.map(({ agentId }) => agentId))}.`;
  return `It closed without the agreement of ${listNames(standing.map(({ agentId }) => agentId))}.`;
}

/** Dissent that an operator took out of the count. */
function describeUnsubscribed({ standing, subscribers, status }: Detail): string {
  const roster = new Set(subscribers);
  // While it is open, a name that is not on the roster may be an alias.
  const gone =
    status === "closed" ? standing.map(({ agentId }) => agentId).filter((id) => !roster.has(id)) : [];
  return gone.length === 0 ? "" : `The count leaves out ${listNames(gone)}, who had been unsubscribed.`;
}

function describeApproval(detail: Detail): string {
  const { status, approved, choice, openConditions, verdict, resolution } = detail;
  if (detail.heldCall?.lapsed) return "It was approved.";
  if (resolution === "advised") return "";
  if (status === "open") return "Nothing is approved yet.";
  const chosen = choice !== null && `The choice is ${inline(choice)}.`;
  if (approved) return sentences("It is approved.", chosen);
  if (openConditions === 0) return verdict === "reject" ? "It is rejected." : "It is not approved.";
  const open = `${plural(openConditions, "open condition")} ${openConditions === 1 ? "is" : "are"}`;
  return sentences(`It is not approved until its ${open} fulfilled.`, chosen);
}

/** Where not every vote is needed, a minority of abstainers escalates for no other reason. */
function isRequiredAbstention(detail: Detail): boolean {
  const { escalation, tally, subscribers } = detail;
  if (escalation?.reason !== "abstained" || !tally || protocolOf(detail).needsEveryVote) return false;
  return !moreThanHalf(tally.abstain, subscribers.length);
}

function explainCause(detail: Detail): string {
  const { resolution } = detail;
  if (detail.takenBack) return "An operator took back its approval before that took effect.";
  if (detail.claim) return explainState(detail);
  if (resolution === "majority" || resolution === "rejected") return explainVote(detail);
  if (resolution === "consensus") return explainConsensus(detail);
  if (isRequiredAbstention(detail))
    return "An agent that its board requires abstained, so only an operator can approve it.";
  return explainDispute(detail, explainState(detail));
}

/** Why it closed or waits, and whether anyone may go ahead. */
export function explainOutcome(detail: Detail): string {
  const { closedBy } = detail;
  const closer = closedBy && !closedBy.note && `It was closed by ${inline(closedBy.name)}.`;
  return sentences(
    explainCause(detail),
    describeUnsubscribed(detail),
    closer,
    describeApproval(detail),
    describeUse(detail),
  );
}
