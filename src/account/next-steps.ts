import { type ActName, findRole, requireRightToFulfill, type Role, whoMay } from "../core/permissions.ts";
import type { Situation } from "../core/situation.ts";
import { readSituation } from "./state.ts";
import type { Detail } from "./views/schemas.ts";
import { plural } from "./phrases.ts";
import { findReservations } from "../core/options.ts";
import { isPendingClaim } from "../core/bulletin.ts";

/** An act that applies to a bulletin as it stands. */
export interface Step {
  act: "accept" | "rule" | "retry" | "amend" | "contest" | "withdraw" | "fulfill";
  by: Role;
  /** What it does, to follow the act's name in a sentence. */
  effect: string;
  /** Ties the act to the text that was read. */
  revision?: number;
  verdict?: "approve" | "reject";
  choice?: string | undefined;
  withConditions?: boolean;
  conditionId?: string;
}

type Offer = Omit<Step, "act" | "by">;

function listRulings({ options, revision, standing, status, claim }: Detail): Offer[] {
  if (status === "closed") return [{ revision, verdict: "reject", effect: "takes the approval back" }];
  const approvals = (options.length > 0 ? options : [undefined]).map((choice): Offer => ({
    revision,
    verdict: "approve",
    choice,
    effect: "approves it",
  }));
  const reserved = approvals.filter(
    ({ choice }) => !claim && findReservations(standing, options, choice).length > 0,
  );
  return [
    ...approvals,
    ...reserved.map((step) => ({ ...step, withConditions: true, effect: "approves it with conditions" })),
    { revision, verdict: "reject", effect: "rejects it" },
  ];
}

/** The ways to put each act. Whether it is allowed, and to whom, is for the rules to say. */
const OFFERS = {
  accept: ({ revision }) => [{ revision, effect: "takes each reservation as a condition" }],
  rule: listRulings,
  retry: () => [{ effect: "wakes the silent afresh" }],
  amend: ({ amendmentsLeft: left }) => [
    { effect: `changes the proposal${left ? ` (${plural(left, "amendment")} left)` : ""}` },
  ],
  contest: ({ revision }) => [{ revision, effect: "keeps the text and puts your note to the subscribers" }],
  withdraw: () => [{ effect: "drops it" }],
} satisfies Partial<Record<ActName, (detail: Detail) => Offer[]>>;

function listFulfilments({ conditions, takenBack }: Detail, situation: Situation): Step[] {
  if (takenBack) return [];
  return conditions.flatMap(({ id, status, operatorOnly, raisedBy, claim }) => {
    const condition = { id, raiser: operatorOnly ? null : raisedBy };
    const by = findRole(situation, ({ poster }, actor) => requireRightToFulfill(poster, actor, condition));
    if (status !== "open" || by === null) return [];
    // While a claim is pending, the poster has nothing to add.
    const role = isPendingClaim(claim) ? "operator" : by;
    return { act: "fulfill", by: role, conditionId: id, effect: "says how a condition was met" };
  });
}

/** The likeliest come first. */
export function listNextSteps(detail: Detail): Step[] {
  const situation = readSituation(detail);
  const acts: (keyof typeof OFFERS)[] =
    situation.waitingOn === "poster" && situation.rules.poster.mayContest
      ? ["accept", "amend", "contest", "withdraw", "rule", "retry"]
      : ["accept", "rule", "retry", "amend", "contest", "withdraw"];
  const steps = acts.flatMap((act): Step[] => {
    const by = whoMay(situation, act);
    return by === null ? [] : OFFERS[act](detail).map((offer) => ({ act, by, ...offer }));
  });
  return [...listFulfilments(detail, situation), ...steps];
}

export const isApproval = ({ act, verdict }: Step): boolean =>
  verdict === "approve" || act === "accept" || act === "fulfill";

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

/** For an agent whose escalation has reached no operator. `home` is the mailroom, if the command must name it. */
export function askToRelay(detail: Detail, home?: string): string {
  const commands = listRulings(detail)
    .filter(({ withConditions }) => !withConditions)
    .map((offer) => formatCommand(detail.id, { ...offer, act: "rule", by: "operator" }, () => "OPTION"))
    .map((command) => `bulletin ${command}${home ? ` --home ${home}` : ""}`);
  return [
    "Nobody has been paged, so only you can bring this to a human. Put the question and any objections to your " +
      "user. They rule with one of these, in a terminal of their own:",
    ...new Set(commands),
  ].join("\n");
}
