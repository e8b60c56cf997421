import { appendVerdict, enact } from "../advance.ts";
import { type Actor, type Bulletin, type Closure, type Condition, optionsOf } from "../bulletin.ts";
import { allow, type Decision, refuse, type Refused, requireOpen, requireTextSeen } from "../decision.ts";
import { findReservations, resolveChoice } from "../options.ts";
import { PERMISSIONS } from "../permissions.ts";
import { situationOf } from "../situation.ts";
import { standingOf, tallyOf, countStandingDissent } from "../tally.ts";
import { escalate } from "../protocols/protocol.ts";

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

const listReservations = (bulletin: Bulletin, choice: string | null): Condition["source"][] =>
  findReservations(standingOf(bulletin.votes), optionsOf(bulletin), choice).map(
    ({ agentId, round, revision }) => ({ agentId, round, revision }),
  );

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
  const {
    leader: { choice },
    requiredAbstained,
  } = tallyOf(bulletin);
  return (
    PERMISSIONS.accept.when(now) ??
    reweigh(bulletin, nowMs) ??
    (now.onlyReservations ? null : refuseToAccept(bulletin)) ??
    (requiredAbstained ? allow(...enact(bulletin, escalate("abstained"), nowMs)) : null) ??
    closeAs(
      { resolution: "conditional", choice, by: actor, note: null, verdict: null },
      asConditions(listReservations(bulletin, choice)),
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
  const refused =
    PERMISSIONS.rule.who(now, actor) ??
    // Only one text was approved, so there is no doubt which is taken back.
    (now.isRevocable || bulletin.takenBack ? null : requireTextSeen(bulletin, rule.revision));
  if (refused) return refused;
  if ((withConditions || own.length > 0) && verdict === "reject") {
    return refuse(
      "invalid_argument",
      "Only an approval can carry conditions. Approve, or reject without them.",
    );
  }
  const { refusesConditions } = now.rules;
  if (refusesConditions && (withConditions || own.length > 0))
    return refuse("invalid_argument", refusesConditions);
  const chosen = resolveChoice(optionsOf(bulletin), rule.choice, verdict === "approve");
  if (!chosen.ok) return requireOpen(bulletin) ?? chosen;

  const { choice } = chosen;
  const conditions = asConditions([
    ...(withConditions ? listReservations(bulletin, choice) : []),
    ...[...new Set(own)].map((text) => ({ operator: actor.id, text })),
  ]);
  const { closure, takenBack } = bulletin;
  const repeated = takenBack
    ? verdict === "reject" && takenBack.note === reason
    : closure?.verdict === verdict &&
      closure.note === reason &&
      closure.choice === choice &&
      ownTexts(conditions) === ownTexts(bulletin.conditions);
  if (repeated) return allow();
  if (verdict === "reject" && now.isRevocable)
    return allow({ type: "approval_taken_back", by: actor, note: reason });
  return (
    requireOpen(bulletin) ??
    closeAs({ resolution: "manual", choice, by: actor, note: reason, verdict }, conditions)
  );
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
