import { findHoldBack } from "./asked-before.ts";
import {
  AGENT_AMENDMENTS,
  counted,
  inFavour,
  isOpen,
  OPERATOR,
  revisionOf,
  silent,
  standing,
  weigh,
} from "./state.ts";
import type { Answer, Model, Scene } from "./state.ts";

type Result =
  | { next: "wait" | "critique" | "ask poster" }
  | { next: "escalate"; reason: string }
  | { next: "close"; resolution: string; choice?: string | null };

const escalate = (reason: string): Result => ({ next: "escalate", reason });
const having = (answers: Answer[], position: string) => answers.filter((a) => a.position === position);

/** The choice (null where there are no options) that more than half of `total` align on. */
function winner(answers: Answer[], total: number): { choice: string | null } | undefined {
  const aligns = having(answers, "align");
  return aligns.find((a) => aligns.filter((b) => b.choice === a.choice).length > total / 2);
}

const requiredIsSilent = (m: Model) => silent(m).some((id) => m.policy.required.includes(id));

function reviewResponses(m: Model): Result {
  const { objections, reservations, mostAbstained, choices } = weigh(m);
  if (mostAbstained) return escalate("abstained");
  if (objections + reservations === 0 && choices.length === 1) {
    return { next: "close", resolution: "consensus", choice: choices[0] ?? null };
  }
  const spent = m.agentAmendments === AGENT_AMENDMENTS;
  return spent && objections > 0 ? escalate("unresolved") : { next: "ask poster" };
}

/** A held call and a claim pass only if every subscriber aligns. */
function unanimousRule(m: Model): Result {
  const { objections, reservations } = weigh(m);
  if (objections + reservations === 0) {
    const allAlign = counted(m).every((a) => a.position === "align");
    return allAlign ? { next: "close", resolution: "consensus" } : escalate("abstained");
  }
  if (m.claim) return m.claim.refusals < 2 ? { next: "close", resolution: "rejected" } : escalate("opposed");
  if (m.round === "discussion") return { next: "ask poster" };
  return escalate(objections > 0 ? "opposed" : "too_many_partials");
}

/** Nobody is called to a review that an operator posted. It lasts as long as an escalation would. */
export const isOperatorsReview = (m: Model) => m.protocol === "review" && m.poster === OPERATOR;

const unanswered = (m: Model) => (m.protocol === "review" ? "unresolved" : "reservations_unanswered");

function ordinaryRule(m: Model): Result {
  const answers = counted(m);
  const abstained = having(answers, "abstain").length;
  const voters = m.roster.length - abstained;
  const allIn = silent(m).length === 0;

  if (m.protocol === "fyi") return { next: "wait" };
  if (m.protocol === "majority") {
    const won = winner(answers, voters);
    if (won && !requiredIsSilent(m)) {
      return { next: "close", resolution: "majority", choice: won.choice };
    }
    if (having(answers, "oppose").length > voters / 2) {
      return { next: "close", resolution: "rejected" };
    }
    return allIn ? escalate(voters === 0 ? "abstained" : "split") : { next: "wait" };
  }
  if (!allIn) return { next: "wait" };
  if (m.call || m.claim) return unanimousRule(m);
  if (m.round === "discussion") return m.protocol === "review" ? reviewResponses(m) : { next: "critique" };
  if (m.protocol === "advisory") return { next: "close", resolution: "advised" };

  const { objections, reservations, mostAbstained, choices, voters: weighed } = weigh(m);
  if (objections > 0) return escalate("opposed");
  if (mostAbstained) return escalate("abstained");
  if (choices.length > 1) return escalate("split");
  if (reservations === 0) return { next: "close", resolution: "consensus", choice: choices[0] ?? null };
  const tooMany = m.protocol === "consensus" && reservations / weighed >= m.policy.partialThreshold;
  return tooMany ? escalate("too_many_partials") : { next: "ask poster" };
}

function deadlineRule(m: Model): Result {
  if (m.waitingOn === "operator") return { next: "close", resolution: "stale" };
  if (m.waitingOn === "poster") {
    return isOperatorsReview(m) || m.call ? { next: "close", resolution: "stale" } : escalate(unanswered(m));
  }
  if (m.protocol === "review" || m.claim) return escalate("absent");
  if (m.round === "critique") {
    return m.protocol === "advisory" ? { next: "close", resolution: "advised" } : escalate("absent");
  }
  const votes = counted(m).filter((a) => a.position !== "abstain");
  const voters = votes.length + silent(m).length;
  if (votes.length <= voters / 2) return escalate("absent");
  if (m.protocol !== "majority") return { next: "critique" };

  // It must stand with every unheard voter against it.
  const unheard = silent(m).filter((agent) => m.wakeable.includes(agent)).length;
  const won = winner(votes, votes.length + unheard);
  if (won && requiredIsSilent(m)) return escalate("absent");
  if (won) return { next: "close", resolution: "majority", choice: won.choice };
  if (having(votes, "oppose").length > (votes.length + unheard) / 2) {
    return { next: "close", resolution: "rejected" };
  }
  return escalate(unheard > 0 ? "absent" : "split");
}

export function tellPoster(m: Model, about: string) {
  m.notices.push({ about, standing: standing(m, m.poster) });
}

function unsealAll(m: Model) {
  for (const answer of m.answers) answer.sealed = false;
}

export function startRound(m: Model, scene: Scene) {
  m.waitingOn = m.protocol === "fyi" ? "nobody" : "subscribers";
  m.reason = null;
  m.deadline = m.protocol === "fyi" ? null : scene.now + m.policy.roundMs;
  m.firstDeadline = m.deadline;
}

export function openCritique(m: Model, scene: Scene) {
  unsealAll(m);
  if (m.round === "discussion") m.discussed = revisionOf(m);
  m.round = "critique";
  startRound(m, scene);
}

export function close(m: Model, resolution: string, scene: Scene, choice: string | null = null) {
  Object.assign(m, {
    resolution,
    choice,
    closedAt: scene.now,
    settledAt: scene.now,
    waitingOn: null,
    reason: null,
    deadline: null,
  });
  unsealAll(m);
  // A claim that is met is told of on its parent.
  if (!(m.claim && inFavour(m))) tellPoster(m, resolution);
}

export function takeBack(m: Model, scene: Scene) {
  Object.assign(m, { takenBack: true, ruling: "reject", settledAt: scene.now });
  tellPoster(m, m.resolution!);
}

export const escalateNow = (m: Model, reason: string, scene: Scene) => follow(m, escalate(reason), scene);

/** Whether what would have passed is kept from it, by a required agent's abstention or by an earlier asking. */
export function holdBack(m: Model, scene: Scene): boolean {
  const abstains = having(counted(m), "abstain").some(({ agent }) => m.policy.required.includes(agent));
  const reason = abstains ? "abstained" : findHoldBack(m, scene);
  if (reason && reason !== "wait") escalateNow(m, reason, scene);
  return reason !== null;
}

function follow(m: Model, result: Result, scene: Scene) {
  if (result.next === "close") {
    const approves = result.resolution === "consensus" || result.resolution === "majority";
    if (!(approves && holdBack(m, scene))) close(m, result.resolution, scene, result.choice);
  }
  if (result.next === "critique") openCritique(m, scene);
  if (result.next === "ask poster") {
    // An unanswered wait that has since escalated is still the same result.
    if (m.waitingOn === "poster" || m.reason === unanswered(m)) return;
    const waitMs = m.call?.validForMs ?? (isOperatorsReview(m) ? m.policy.escalationMs : m.policy.roundMs);
    Object.assign(m, { waitingOn: "poster", reason: null, deadline: scene.now + waitMs });
    unsealAll(m);
    tellPoster(m, "poster");
  }
  if (result.next === "escalate" && m.reason !== result.reason) {
    const deadline = scene.now + m.policy.escalationMs;
    Object.assign(m, { waitingOn: "operator", reason: result.reason, deadline });
    if (result.reason !== "absent") unsealAll(m);
    tellPoster(m, result.reason);
  }
}

export function applyOrdinaryRule(m: Model, scene: Scene) {
  follow(m, ordinaryRule(m), scene);
}

export function reopen(m: Model, scene: Scene) {
  startRound(m, scene);
  for (const answer of m.answers) {
    if (answer.round !== m.round || answer.revision !== revisionOf(m)) continue;
    answer.late = false;
    answer.sealed = m.policy.sealed && m.protocol !== "fyi";
  }
  applyOrdinaryRule(m, scene);
}

export function applyOverdue(m: Model, scene: Scene) {
  while (isOpen(m)) {
    const deadline = m.deadline ?? Infinity;
    const expiry = m.expiresAt ?? Infinity;
    if (Math.min(deadline, expiry) > scene.now) return;
    if (deadline <= expiry) follow(m, deadlineRule(m), scene);
    else close(m, "stale", scene);
  }
}
