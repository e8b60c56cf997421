import { wasRejected } from "./asked-before.ts";
import { counted, isOpen, OPERATOR, optionsOf, revisionOf, silent, standing } from "./state.ts";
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

  // An abstention withdraws nothing: its author's standing objection or reservation is its vote.
  const kept = standing(m, OPERATOR).filter((a) =>
    having(answers, "abstain").some((b) => b.agent === a.agent),
  );
  const cast = answers.filter((a) => a.position !== "abstain");
  const votes = [...cast, ...kept];
  const partials = having(votes, "partial").length;
  const stillOffered = kept.filter((a) => optionsOf(m).includes(a.choice ?? ""));
  const choices = new Set([...cast, ...stillOffered].map((a) => a.choice));
  if (having(votes, "oppose").length > 0) return escalate("opposed");
  if (abstained > m.roster.length / 2) return escalate("abstained");
  if (choices.size > 1) return escalate("split");
  if (partials > 0 && partials / votes.length >= m.policy.partialThreshold) {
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

export function close(m: Model, resolution: string, scene: Scene, choice: string | null = null) {
  Object.assign(m, {
    resolution,
    choice,
    closedAt: scene.now,
    waitingOn: null,
    reason: null,
    deadline: null,
  });
  unsealAll(m);
  tellPoster(m, resolution);
}

/** What an operator has rejected, only an operator can approve. */
export function holdIfRejected(m: Model, scene: Scene): boolean {
  const rejected = wasRejected(scene.all, m, scene.now);
  if (rejected) follow(m, escalate("rejected_before"), scene);
  return rejected;
}

function follow(m: Model, result: Result, scene: Scene) {
  if (result.next === "close") {
    const approves = result.resolution === "consensus" || result.resolution === "majority";
    if (!(approves && holdIfRejected(m, scene))) close(m, result.resolution, scene, result.choice);
  }
  if (result.next === "critique") {
    unsealAll(m);
    m.round = "critique";
    startRound(m, scene);
  }
  if (result.next === "ask poster") {
    // An unanswered wait that has since escalated is still the same result.
    if (m.waitingOn === "poster" || m.reason === "reservations_unanswered") return;
    Object.assign(m, { waitingOn: "poster", reason: null, deadline: scene.now + m.policy.roundMs });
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
