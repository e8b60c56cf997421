import { fenceQuestion } from "./fence.ts";
import { inline, paragraphs } from "./phrases.ts";
import { waitEndsAt } from "./state.ts";
import type { Detail, Summary } from "./views/schemas.ts";

// What is said of a tool call that a guard holds, beyond what is said of any bulletin.

/** What has become of a held call's approval. Empty until it has one, and for any other bulletin. */
export function describeUse({ heldCall, approved }: Summary): string {
  if (!heldCall || !approved) return "";
  if (heldCall.usedAt)
    return `The approval was used at ${heldCall.usedAt}, and the call cannot run on it again.`;
  return heldCall.usableUntil
    ? `The approval has not been used. It covers one such call, until ${heldCall.usableUntil}.`
    : "An objection arrived before the approval was used, or a backup was restored, so the call must be asked again.";
}

export const explainBlock = ({ heldCall }: Detail): string =>
  `This call did not run: the guard ${heldCall?.guards.map(inline).join(", ")} holds it until the board agrees.`;

const SAME_CALL = "the same call, with the same arguments and in the same folder";

/** `onConditions` is the advice on any open conditions. `told` is whether the outcome will reach the agent in this conversation. */
export function adviseOnHeldCall(detail: Detail, onConditions: string, told: boolean): string {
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
    return `Meet each open condition, and then repeat ${SAME_CALL}. ${onConditions}`;
  if (heldCall?.usableUntil) return `To run it, repeat ${SAME_CALL}.`;
  if (approved) return "To make the call again asks for a new approval.";
  return resolution === "stale"
    ? "The call did not run. Nothing more is needed from you."
    : `Do not repeat the call. ${stop} Tell your user how it ended.`;
}

/** For an agent whose call is a variant of this bulletin's. */
export function adviseOnVariant(
  detail: Detail,
  onConditions: string,
  { isOwn, told }: { isOwn: boolean; told: boolean },
): string {
  const isRefused = detail.waitingOn === null && detail.openConditions === 0;
  if (isRefused || (isOwn && detail.waitingOn === "poster"))
    return adviseOnHeldCall(detail, onConditions, false);
  return (
    `${detail.waitingOn === "operator" ? "It waits for a human, so tell your user. " : ""}` +
    `${told ? "You will be told the outcome." : "Repeat your call later, which gives you the outcome."} An approval ` +
    "covers only the call that its reviewers saw, so yours must then ask for itself. Do not reach the same end another way."
  );
}

/** What follows the outcome for the agent that made the call. Null where it is told what any poster is. */
export function adviseCaller(
  detail: Detail,
  onConditions: string,
  isLateObjection: boolean,
  room: number,
): string | null {
  const { heldCall } = detail;
  if (!heldCall || (isLateObjection && heldCall.usedAt)) return null;
  return paragraphs(
    `A guard posted it for a tool call of yours. ${adviseOnHeldCall(detail, onConditions, true)}`,
    // The conversation may have lost the call by now, and the topic shows only its start.
    heldCall.usableUntil && paragraphs(...fenceQuestion(detail, "What was approved:", room)),
  );
}
