import type { Summary } from "../views/schemas.ts";

/** What has become of a held call's approval. Empty until it has one, and for any other bulletin. */
export function describeUse({ heldCall, approved }: Summary): string {
  if (!heldCall || !approved) return "";
  if (heldCall.usedAt)
    return `The approval was used at ${heldCall.usedAt}, and the call cannot run on it again.`;
  return heldCall.usableUntil
    ? `The approval has not been used. It covers one such call, until ${heldCall.usableUntil}.`
    : "An objection arrived before the approval was used, so the call must be asked again.";
}
