import type { Detail } from "./views/schemas.ts";
import { plural } from "./phrases.ts";
import { isReview } from "./review.ts";

/** An act that applies to a bulletin as it stands. */
export interface Step {
  act: "accept" | "rule" | "retry" | "amend" | "contest" | "withdraw" | "fulfill";
  /** An operator may also do whatever the poster may. */
  by: "poster" | "operator";
  /** What it does, to follow the act's name in a sentence. */
  effect: string;
  /** Ties the act to the text that was read. */
  revision?: number;
  verdict?: "approve" | "reject";
  choice?: string | undefined;
  withConditions?: boolean;
  conditionId?: string;
}

function listRulings({ options, revision, standing }: Detail): Step[] {
  const ruling = { act: "rule", by: "operator", revision } as const;
  const approvals = (options.length > 0 ? options : [undefined]).map((choice): Step => ({
    ...ruling,
    verdict: "approve",
    choice,
    effect: "approves it",
  }));
  const reserved = standing.some(({ position }) => position === "partial");
  return [
    ...approvals,
    ...(reserved
      ? approvals.map((step) => ({ ...step, withConditions: true, effect: "approves it with conditions" }))
      : []),
    { ...ruling, verdict: "reject", effect: "rejects it" },
  ];
}

/** The poster may contest once a revision, in its turn. An operator may at any time after the first round. */
function findContest(detail: Detail): Step | false {
  const { waitingOn, round, revision } = detail;
  if (!isReview(detail) || (waitingOn === "subscribers" && round === "discussion" && revision === 1))
    return false;
  return {
    act: "contest",
    by: waitingOn === "poster" && round === "discussion" ? "poster" : "operator",
    revision,
    effect: "keeps the text and puts your note to the subscribers",
  };
}

function offerAmendment({ amendmentsLeft: left }: Detail): Step {
  const limit = left ? ` (${plural(left, "amendment")} left)` : "";
  return { act: "amend", by: left === 0 ? "operator" : "poster", effect: `changes the proposal${limit}` };
}

/** The likeliest come first. */
export function listNextSteps(detail: Detail): Step[] {
  const { status, waitingOn, revision, conditions, silent, acceptable } = detail;
  if (status === "closed") {
    return conditions
      .filter((condition) => condition.status === "open")
      .map(({ id, operatorOnly }) => ({
        act: "fulfill",
        by: operatorOnly ? "operator" : "poster",
        conditionId: id,
        effect: "records how a condition was met",
      }));
  }
  const operators: (Step | false)[] = [
    ...listRulings(detail),
    silent.length > 0 &&
      waitingOn !== "nobody" && { act: "retry", by: "operator", effect: "wakes the silent afresh" },
  ];
  const posters: (Step | false)[] = [
    !detail.heldCall && offerAmendment(detail),
    findContest(detail),
    { act: "withdraw", by: "poster", effect: "drops it" },
  ];
  const steps: (Step | false)[] = [
    acceptable && { act: "accept", by: "poster", revision, effect: "takes each reservation as a condition" },
    ...(isReview(detail) && waitingOn === "poster" ? [...posters, ...operators] : [...operators, ...posters]),
  ];
  return steps.filter((step) => step !== false);
}

/** What a printed command has where its reader must write something. */
export const BLANKS = { reason: "WHY", text: "TEXT", how: "HOW" };

const TEXT_FLAGS: Partial<Record<Step["act"], string>> = {
  rule: `--reason ${BLANKS.reason}`,
  amend: `--body ${BLANKS.text}`,
  contest: `--note ${BLANKS.text}`,
  fulfill: `--note ${BLANKS.how}`,
};

/** What to type after `bulletin` or `/bulletin`. `spell` makes an option safe to paste there. */
export function formatCommand(id: string, step: Step, spell: (word: string) => string): string {
  const { act, verdict, conditionId, revision, choice, withConditions } = step;
  const words = [
    act,
    id,
    verdict ?? conditionId,
    revision !== undefined && `--revision ${revision}`,
    choice !== undefined && `--choice ${spell(choice)}`,
    withConditions && "--with-conditions",
    TEXT_FLAGS[act],
  ];
  return words.filter(Boolean).join(" ");
}
