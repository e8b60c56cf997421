import { counted, isOpen, revisionOf, silent, standing } from "./state.ts";
import type { Answer, Model } from "./state.ts";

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
  if (m.round === "discussion") return { next: "critique" };
  if (m.protocol === "advisory") return { next: "close", resolution: "advised" };

  const partials = having(answers, "partial").length;
  const choices = new Set(answers.filter((a) => a.position !== "abstain").map((a) => a.choice));
  if (having(answers, "oppose").length > 0) return escalate("opposed");
  if (abstained > m.roster.length / 2) return escalate("abstained");
  if (choices.size > 1) return escalate("split");
  if (partials > 0 && partials / voters >= m.policy.partialThreshold) {
    return escalate("too_many_partials");
  }
  if (partials > 0) return { next: "ask poster" };
  return { next: "close", resolution: "consensus", choice: [...choices][0] ?? null };
}

function deadlineRule(m: Model): Result {
  if (m.waitingOn === "operator") return { next: "close", resolution: "stale" };
  if (m.waitingOn === "poster") return escalate("reservations_unanswered");
  if (m.round === "critique") {
    return m.protocol === "advisory" ? { next: "close", resolution: "advised" } : escalate("absent");
  }
  const votes = counted(m).filter((a) => a.position !== "abstain");
  const voters = votes.length + silent(m).length;
  if (votes.length <= voters / 2) return escalate("absent");
  if (m.protocol !== "majority") return { next: "critique" };

  const won = winner(votes, votes.length);
  if (won && requiredIsSilent(m)) return escalate("absent");
  if (won) return { next: "close", resolution: "majority", choice: won.choice };
  if (having(votes, "oppose").length > votes.length / 2) {
    return { next: "close", resolution: "rejected" };
  }
  return escalate("split");
}

export function tellPoster(m: Model, about: string) {
  m.notices.push({ about, standing: standing(m, m.poster) });
}

function unsealAll(m: Model) {
  for (const answer of m.answers) answer.sealed = false;
}

export function startRound(m: Model, now: number) {
  m.waitingOn = m.protocol === "fyi" ? "nobody" : "subscribers";
  m.reason = null;
  m.deadline = m.protocol === "fyi" ? null : now + m.policy.roundMs;
}

export function close(m: Model, resolution: string, choice: string | null = null) {
  Object.assign(m, { resolution, choice, waitingOn: null, reason: null, deadline: null });
  unsealAll(m);
  tellPoster(m, resolution);
}

function follow(m: Model, result: Result, now: number) {
  if (result.next === "close") close(m, result.resolution, result.choice);
  if (result.next === "critique") {
    unsealAll(m);
    m.round = "critique";
    startRound(m, now);
  }
  if (result.next === "ask poster") {
    // An unanswered wait that has since escalated is still the same result.
    if (m.waitingOn === "poster" || m.reason === "reservations_unanswered") return;
    Object.assign(m, { waitingOn: "poster", reason: null, deadline: now + m.policy.roundMs });
    unsealAll(m);
    tellPoster(m, "poster");
  }
  if (result.next === "escalate" && m.reason !== result.reason) {
    const deadline = now + m.policy.escalationMs;
    Object.assign(m, { waitingOn: "operator", reason: result.reason, deadline });
    if (result.reason !== "absent") unsealAll(m);
    tellPoster(m, result.reason);
  }
}

export function applyOrdinaryRule(m: Model, now: number) {
  follow(m, ordinaryRule(m), now);
}

export function reopen(m: Model, now: number) {
  startRound(m, now);
  for (const answer of m.answers) {
    if (answer.round !== m.round || answer.revision !== revisionOf(m)) continue;
    answer.late = false;
    answer.sealed = m.policy.sealed && m.protocol !== "fyi";
  }
  applyOrdinaryRule(m, now);
}

export function applyOverdue(m: Model, now: number) {
  while (isOpen(m)) {
    const deadline = m.deadline ?? Infinity;
    const expiry = m.expiresAt ?? Infinity;
    if (Math.min(deadline, expiry) > now) return;
    if (deadline <= expiry) follow(m, deadlineRule(m), now);
    else close(m, "stale");
  }
}
