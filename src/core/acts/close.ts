import { appendVerdict } from "../advance.ts";
import { type Actor, type Bulletin, type Closure, type Condition, optionsOf } from "../bulletin.ts";
import { allow, type Decision, refuse, type Refused, requireOpen, requireTextSeen } from "../decision.ts";
import { resolveChoice } from "../options.ts";
import { PERMISSIONS, requireRightToFulfill } from "../permissions.ts";
import { situationOf } from "../situation.ts";
import { standingOf, tallyOf, countStandingDissent } from "../tally.ts";

export interface Accept {
  type: "accept";
  actor: Actor;
  revision?: number | undefined;
}

export interface Withdraw {
  type: "withdraw";
  actor: Actor;
  note?: string | undefined;
}

export interface Rule {
  type: "rule";
  actor: Actor;
  verdict: "approve" | "reject";
  reason: string;
  withConditions: boolean;
  /** The operator's own, which only an operator can fulfil. */
  conditions?: string[] | undefined;
  choice?: string | undefined;
  revision?: number | undefined;
}

const listReservations = (bulletin: Bulletin): Condition["source"][] =>
  standingOf(bulletin.votes)
    .filter(({ position }) => position === "partial")
    .map(({ agentId, round, revision }) => ({ agentId, round, revision }));

const asConditions = (sources: Condition["source"][]): Condition[] =>
  sources.map((source, index) => ({ id: `c${index + 1}`, source, fulfilled: null }));

const ownTexts = (conditions: Condition[]): string =>
  JSON.stringify(conditions.map(({ source }) => ("text" in source ? source.text : null)));

/** A review comes back to its poster with objections too, and those cannot be accepted. */
function refuseToAccept(bulletin: Bulletin): Refused {
  const { count } = countStandingDissent(tallyOf(bulletin));
  return refuse(
    "cannot_accept",
    `Only reservations can be accepted, and ${count.oppose > 0 ? "an objection stands" : "the voters chose different options"} on ${bulletin.id}. ` +
      `Amend it, contest it or withdraw it.`,
  );
}

const closeAs = (closure: Closure, conditions: Condition[] = []): Decision =>
  allow({ type: "closed", closure, conditions });

/** A late answer can have left an objection standing since the poster was asked. That cannot be accepted. */
function reweigh(bulletin: Bulletin, nowMs: number): Decision | null {
  const events = appendVerdict(bulletin, [], nowMs);
  return events.length > 0 ? allow(...events) : null;
}

export function decideAccept(bulletin: Bulletin, { actor, revision }: Accept, nowMs: number): Decision {
  const now = situationOf(bulletin);
  const refused = PERMISSIONS.accept.who(now, actor) ?? requireTextSeen(bulletin, revision);
  if (refused) return refused;
  if (bulletin.closure?.resolution === "conditional") return allow();
  const { choice } = tallyOf(bulletin).leader;
  return (
    PERMISSIONS.accept.when(now) ??
    reweigh(bulletin, nowMs) ??
    (now.onlyReservations ? null : refuseToAccept(bulletin)) ??
    closeAs(
      { resolution: "conditional", choice, by: actor, note: null, verdict: null },
      asConditions(listReservations(bulletin)),
    )
  );
}

export function decideWithdraw(bulletin: Bulletin, { actor, note }: Withdraw): Decision {
  const now = situationOf(bulletin);
  const refused = PERMISSIONS.withdraw.who(now, actor);
  if (refused) return refused;
  if (bulletin.closure?.resolution === "withdrawn") return allow();
  return (
    PERMISSIONS.withdraw.when(now) ??
    closeAs({ resolution: "withdrawn", choice: null, by: actor, note: note ?? null, verdict: null })
  );
}

export function decideRule(bulletin: Bulletin, rule: Rule): Decision {
  const { actor, verdict, reason, withConditions, conditions: own = [] } = rule;
  const now = situationOf(bulletin);
  const refused = PERMISSIONS.rule.who(now, actor) ?? requireTextSeen(bulletin, rule.revision);
  if (refused) return refused;
  if ((withConditions || own.length > 0) && verdict === "reject") {
    return refuse(
      "invalid_argument",
      "Only an approval can carry conditions. Approve, or reject without them.",
    );
  }
  const chosen = resolveChoice(optionsOf(bulletin), rule.choice, verdict === "approve");
  if (!chosen.ok) return requireOpen(bulletin) ?? chosen;

  const { choice } = chosen;
  const conditions = asConditions([
    ...(withConditions ? listReservations(bulletin) : []),
    ...[...new Set(own)].map((text) => ({ operator: actor.id, text })),
  ]);
  const { closure } = bulletin;
  const repeated =
    closure?.verdict === verdict &&
    closure.note === reason &&
    closure.choice === choice &&
    ownTexts(conditions) === ownTexts(bulletin.conditions);
  if (repeated) return allow();
  return (
    PERMISSIONS.rule.when(now) ??
    closeAs({ resolution: "manual", choice, by: actor, note: reason, verdict }, conditions)
  );
}

export interface Fulfill {
  type: "fulfill";
  actor: Actor;
  conditionId: string;
  note: string;
}

export function decideFulfill(bulletin: Bulletin, { actor, conditionId, note }: Fulfill): Decision {
  const named = conditionId.toLowerCase();
  const condition = bulletin.conditions.find(({ id }) => id === named || id === `c${named}`);
  if (!condition) {
    const ids = bulletin.conditions.map(({ id }) => id).join(", ");
    return refuse(
      "unknown_condition",
      `Bulletin ${bulletin.id} has no condition ${JSON.stringify(conditionId)}. ` +
        (ids ? `Name one of: ${ids}.` : `It gets conditions only when reservations are accepted.`),
    );
  }
  const raiser = "agentId" in condition.source ? condition.source.agentId : null;
  const refused = requireRightToFulfill(bulletin.poster, actor, { id: condition.id, raiser });
  if (refused) return refused;
  if (condition.fulfilled) return allow();
  return allow({ type: "condition_fulfilled", conditionId: condition.id, by: actor, note });
}

export interface Erase {
  type: "erase";
  actor: Actor;
}

export function decideErase({ id, closure, erasedAtMs }: Bulletin): Decision {
  if (!closure)
    return refuse("still_open", `Bulletin ${id} is still open. Withdraw it or rule on it, then erase it.`);
  return erasedAtMs === undefined ? allow({ type: "erased" }) : allow();
}
