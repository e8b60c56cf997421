import { fenceQuestion } from "./fence.ts";
import { inline, paragraphs, sentences } from "./phrases.ts";
import { waitEndsAt } from "./state.ts";
import type { Detail, Summary } from "./views/schemas.ts";

// What is said of a tool call that a guard holds, beyond what is said of any bulletin.

/** Whether the call would run if it were repeated now. */
const isUsable = ({ heldCall }: Summary): boolean => Boolean(heldCall?.usableUntil && !heldCall.lapsed);

/** What has become of a held call's approval. Empty until it has one, and for any other bulletin. */
export function describeUse({ heldCall, approved }: Summary): string {
  if (!heldCall || !approved) return "";
  if (heldCall.usedAt)
    return `The approval was used at ${heldCall.usedAt}, and the call cannot run on it again.`;
  if (heldCall.lapsed && heldCall.usableUntil)
    return `The approval lapsed unused at ${heldCall.usableUntil}, so the call must be asked again.`;
  return heldCall.usableUntil
    ? `The approval has not been used. It covers one such call, until ${heldCall.usableUntil}.`
    : "An objection arrived before the approval was used, what the call runs or touches changed, or a backup was restored, so the call must be asked again.";
}

const JUDGEMENT =
  "You are deciding whether this call runs. Align if the user asked for this or plainly would want it, and the " +
  "evidence shows no loss that they have not accepted. Do not hold it for a check that a careful colleague would " +
  "skip. Otherwise name the deciding fact, and what would be safe instead.";

const ON_CONTEST =
  "The note is the agent's own claim, and confidence is no proof. Move only for what the evidence shows, such as " +
  "a dry run's output or the user's own words. The position that you give now counts, and an objection goes to a human.";

/** What a reviewer is asked for. `reach` says what it can consult. */
export function describeJudgement({ standing, round }: Detail, agentId: string, reach: string): string {
  const own = standing.find((answer) => answer.agentId === agentId);
  return sentences(
    JUDGEMENT,
    own &&
      `Your own ${own.position === "oppose" ? "objection" : "reservation"} stands. Say first whether the evidence now meets it.`,
    round === "critique" ? ON_CONTEST : reach,
  );
}

export const explainBlock = ({ heldCall }: Detail): string =>
  `This call did not run: the guard ${heldCall?.guards.map(inline).join(", ")} holds it until the board agrees.`;

const IF_USER_WRITES =
  "If your user then tells you to go ahead, repeat the call, and its reviewers are shown that.";
const adviseOnMeantime = (told: boolean): string =>
  `Go on with any work that does not depend on it${told ? ", and end your turn if you have none" : ""}.`;
const SAME_CALL = "the same call, with the same arguments and in the same folder";

/** `onConditions` is the advice on any open conditions. `told` is whether the outcome will reach the agent in this conversation. */
export function adviseOnHeldCall(detail: Detail, onConditions: string, told: boolean): string {
  const { id, waitingOn, approved, resolution } = detail;
  const stop = "Do not reach the same end another way.";
  if (waitingOn === "poster") {
    return (
      "If you can meet what they raise, do so, and then say how with bulletin_update " +
      `(bulletinId ${inline(id)}, action "contest", and a note). They are shown your latest tool calls, so run ` +
      "what proves your point first, such as a dry run. What still stands after that goes to a human. " +
      `${IF_USER_WRITES} ` +
      `If they are right, go on with other work, and it closes by itself at ${waitEndsAt(detail)}. ${stop}`
    );
  }
  if (waitingOn !== null) {
    const next = told
      ? `You will be told the outcome. If it is approved, repeat ${SAME_CALL}.`
      : `Repeat ${SAME_CALL}, later. That gives you the outcome, and asks nobody again.`;
    return `It waits for ${waitingOn === "operator" ? "a human, so tell your user" : detail.pending.join(", ")}. ${adviseOnMeantime(told)} ${next} ${stop}`;
  }
  if (detail.openConditions > 0)
    return `Meet each open condition, and then repeat ${SAME_CALL}. ${onConditions}`;
  if (isUsable(detail)) return `To run it, repeat ${SAME_CALL}.`;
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
    `${detail.waitingOn === "operator" ? "It waits for a human, so tell your user. " : ""}${adviseOnMeantime(told)} ` +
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
    isUsable(detail) && paragraphs(...fenceQuestion(detail, "What was approved:", room)),
  );
}
