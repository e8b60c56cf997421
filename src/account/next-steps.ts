import type { Detail } from "../views/schemas.ts";

/** An act that applies to a bulletin as it stands. */
export interface Step {
  act: "accept" | "rule" | "retry" | "amend" | "withdraw" | "fulfill";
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

/** The likeliest come first. */
export function listNextSteps(detail: Detail): Step[] {
  const { status, waitingOn, revision, conditions, silent } = detail;
  if (status === "closed") {
    return conditions
      .filter((condition) => condition.status === "open")
      .map(({ id }) => ({
        act: "fulfill",
        by: "poster",
        conditionId: id,
        effect: "records how a condition was met",
      }));
  }
  const steps: (Step | false)[] = [
    waitingOn === "poster" && {
      act: "accept",
      by: "poster",
      revision,
      effect: "takes each reservation as a condition",
    },
    ...listRulings(detail),
    silent.length > 0 &&
      waitingOn !== "nobody" && { act: "retry", by: "operator", effect: "wakes the silent afresh" },
    { act: "amend", by: "poster", effect: "changes the proposal" },
    { act: "withdraw", by: "poster", effect: "drops it" },
  ];
  return steps.filter((step) => step !== false);
}

const TEXT_FLAGS: Partial<Record<Step["act"], string>> = {
  rule: "--reason WHY",
  amend: "--body TEXT",
  fulfill: "--note HOW",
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
