import { explainState } from "./explain.ts";
import { describeState } from "./state.ts";
import type { Silence, SilenceReason } from "../core/silence.ts";
import type { Summary } from "./views/schemas.ts";

export const askedTooSentence = (agentIds: string[]): string =>
  `This text was put to ${agentIds.join(", ")} before and was not approved, so they are asked too.`;

export const REJECTED_BEFORE = "An operator has rejected this text, so only an operator can approve it.";

const KEPT_BACK: Partial<Record<SilenceReason, string>> = {
  no_worker: 'until a gateway, "bulletin serve" or "bulletin wait" runs that can wake them',
  paused: 'while wakes are paused; an operator ends that with "bulletin resume"',
  capped: "while the daily cap, maxWakesPerDay, is reached",
  cost_capped: "while the daily cap, maxCostPerDay, is reached",
};

/** Says which subscribers will not be woken for now, and why. Empty if all will be. */
export const describeKeptBack = (silences: Silence[]): string =>
  Object.entries(KEPT_BACK)
    .map(([cause, why]) => ({ why, kept: silences.filter(({ reason }) => reason === cause) }))
    .filter(({ kept }) => kept.length > 0)
    .map(({ kept, why }) => `Nothing will wake ${kept.map(({ agentId }) => agentId).join(", ")} ${why}.`)
    .join(" ");

/** How the poster will learn the outcome. */
export type Hearing = "operator" | "told" | "must_look";

export function describePosted(summary: Summary, hearing: Hearing): string {
  const { id, subscribers, waitingOn, urgent, escalation } = summary;
  if (escalation)
    return `Posted ${id}, which ${describeState(summary)} and wakes nobody. ${explainState(summary)} Nothing is approved until an operator rules.`;
  const posted = `Posted ${id} to ${subscribers.join(", ")}.`;
  if (waitingOn === "nobody")
    return `${posted} ${urgent ? "They will be woken" : "They will see it at their next turn"}.`;
  if (hearing === "operator") return posted;
  return hearing === "told"
    ? `${posted} You will be told the outcome, so do not poll or post it again. Nothing is approved until then.`
    : `${posted} Nothing can wake you with the outcome, so wait for it or read it later. Nothing is approved until then.`;
}

/** `unapplied` names the arguments in which this post differs from the first. */
export const describeRepeat = (
  summary: Summary,
  amended: boolean,
  unapplied: string[],
  elsewhere: boolean,
): string =>
  `This was already posted, and is still open: ${summary.id} ${describeState(summary)}.` +
  (unapplied.length > 0
    ? ` It stays as it was first posted, so these were not applied: ${unapplied.join(", ")}. To use them, withdraw it and post again.`
    : "") +
  (amended
    ? ` It has been amended, so its outcome will be on revision ${summary.revision}, not on this text.`
    : "") +
  (elsewhere
    ? " Its outcome goes to the conversation that first posted it, so read it with bulletin_list."
    : "");
