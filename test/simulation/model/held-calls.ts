import {
  approved,
  inFavour,
  isNo,
  isOpen,
  type Model,
  OPERATOR,
  questionOf,
  type Scene,
  standing,
  type Text,
} from "./state.ts";

/** What a guard does with a call: lets it run, posts it, or blocks it on a bulletin that is already there. */
export type Handling = "ran" | "posted" | "blocked";

export const isSameCall = (m: Model, by: string, text: Text) =>
  m.poster === by && JSON.stringify(m.texts[0]) === JSON.stringify(text);

function isUsable(m: Model, now: number): boolean {
  const isObjected = standing(m, OPERATOR).some((a) => a.afterClose);
  return (
    approved(m) === true &&
    !m.call!.used &&
    !m.voided &&
    !isObjected &&
    now < m.settledAt! + m.call!.validForMs
  );
}

/** Whether it keeps every way of making its call from being posted. */
function bars(m: Model, now: number): boolean {
  if (isOpen(m)) return true;
  if (approved(m)) return false;
  if (inFavour(m)) return now < m.closedAt! + m.policy.escalationMs;
  return m.resolution !== "stale" && now < m.settledAt! + m.call!.validForMs;
}

/** More than one, where it turns on whether a no to a variant came after the approval. The oracle judges that. */
export function listHandlings(by: string, text: Text, { all, now }: Scene): Handling[] {
  const variants = all.filter((m) => m.call && questionOf(m.texts[0]!) === questionOf(text));
  const otherwise = variants.some((m) => bars(m, now)) ? "blocked" : "posted";
  const own = variants.findLast((m) => isSameCall(m, by, text));
  if (!own || !isUsable(own, now)) return [otherwise];
  const isDisputed = variants.some(
    (m) => m !== own && (m.ruling === "reject" || m.answers.some((a) => isNo(a.position))),
  );
  return isDisputed ? ["ran", otherwise] : ["ran"];
}
