import { type Actor, MAX_AGENT_AMENDMENTS, sameActor } from "./bulletin.ts";
import { type Refused, refuse, requireOpen } from "./decision.ts";
import type { Situation } from "./situation.ts";

// Who may do what, and when. `decide` refuses with these checks, and `whoMay` offers what they let through.

export const MAX_ROSTER = 1000;

export function requireRosterSize(size: number): Refused | null {
  if (size === 0) {
    return refuse(
      "empty_roster",
      `That would leave nobody to answer (a poster does not answer its own bulletin). ` +
        `A bulletin needs at least one other subscriber.`,
    );
  }
  if (size <= MAX_ROSTER) return null;
  return refuse("limit_exceeded", `A roster holds at most ${MAX_ROSTER} agents, not ${size}. Name fewer.`);
}

function requireOperator(actor: Actor, act: string): Refused | null {
  if (actor.kind === "operator") return null;
  return refuse("forbidden", `Only an operator (a human) may ${act}. Ask one, and say why.`);
}

function requirePoster({ id, poster }: Situation, actor: Actor, act: string): Refused | null {
  if (actor.kind === "operator" || sameActor(actor, poster)) return null;
  return refuse(
    "forbidden",
    `Only its poster (${poster.id}) or an operator may ${act} bulletin ${id}. Ask them.`,
  );
}

function requireChangeableText({ id, rules }: Situation, act: string): Refused | null {
  const { fixedText } = rules.poster;
  if (!fixedText) return null;
  return refuse(
    "forbidden",
    `Bulletin ${id} is ${fixedText.what}, which nobody can ${act}. ${fixedText.remedy}`,
  );
}

function requireAmendmentLeft({ id, amendmentsLeft }: Situation, actor: Actor): Refused | null {
  if (actor.kind === "operator" || amendmentsLeft !== 0) return null;
  return refuse(
    "too_many_amendments",
    `An agent may amend a bulletin ${MAX_AGENT_AMENDMENTS} times, and you have. ` +
      `Withdraw ${id}, or leave it for an operator to settle.`,
  );
}

function requireWaitOnPoster({ id, waitingOn }: Situation): Refused | null {
  if (waitingOn === "poster") return null;
  return refuse(
    "not_waiting_on_poster",
    `Reservations can be accepted only while a bulletin waits on its poster, and ${id} waits on ` +
      (waitingOn === "operator"
        ? `an operator. Amend it, withdraw it, or leave it for a ruling.`
        : `${waitingOn}. You will be told if that changes.`),
  );
}

function requireContestable({ id, protocol, rules }: Situation): Refused | null {
  if (rules.poster.mayContest) return null;
  return refuse(
    "cannot_contest",
    `Only a review can be contested, and the protocol of ${id} is ${protocol}. Amend it instead.`,
  );
}

function requireFirstRoundOver(situation: Situation): Refused | null {
  if (situation.waitingOn !== "subscribers" || situation.round === "critique" || situation.revision > 1)
    return null;
  return refuse(
    "cannot_contest",
    `${situation.id} is still in its first round. Wait for the answers, or amend it.`,
  );
}

function requirePostersMove(situation: Situation): Refused | null {
  const { id, round, waitingOn } = situation;
  if (round === "critique") {
    return refuse(
      "already_contested",
      `This text of ${id} has been contested, and that is allowed once. ` +
        (waitingOn === "poster"
          ? "Accept the reservations, amend it or withdraw it."
          : "You will be told the outcome."),
    );
  }
  if (waitingOn === "poster") return null;
  return refuse(
    "not_waiting_on_poster",
    `A poster can contest only while its review waits on it, and ${id} waits on ${waitingOn === "operator" ? "an operator" : "its subscribers"}. You will be told if that changes.`,
  );
}

function requireSomeoneSilent({ id, rules, silent }: Situation): Refused | null {
  if (rules.asksForAnswers && silent.length > 0) return null;
  return refuse(
    "nothing_to_retry",
    `Nobody owes ${id} an answer, so there is nobody to wake. Amend it, add a subscriber, or rule on it.`,
  );
}

function requireRightToSubscribe(situation: Situation, actor: Actor): Refused | null {
  if (actor.kind === "operator") return null;
  if (!situation.rules.openRoster) {
    return requireOperator(
      actor,
      `add subscribers to a ${situation.protocol}, since that could swing the result`,
    );
  }
  if (!sameActor(actor, situation.poster) && !situation.roster.includes(actor.id)) {
    return refuse(
      "forbidden",
      `Only its poster, a subscriber or an operator may add to ${situation.id}. Ask one.`,
    );
  }
  if (situation.waitingOn !== "operator") return null;
  return requireOperator(actor, "add subscribers to an escalated bulletin");
}

/** `raiser` is null for a condition that an operator set. */
export function requireRightToFulfill(
  poster: Actor,
  actor: Actor,
  { id, raiser }: { id: string; raiser: string | null },
): Refused | null {
  if (actor.kind === "agent" && raiser === null)
    return refuse(
      "forbidden",
      `An operator set ${id}, so only an operator may fulfill it. Tell one how it was met.`,
    );
  if (actor.kind === "agent" && actor.id !== raiser && !sameActor(actor, poster)) {
    return refuse(
      "forbidden",
      `Only the poster (${poster.id}), its raiser (${raiser}) or an operator may fulfill ` +
        `${id}. Ask one of them.`,
    );
  }
  return null;
}

type Check = (situation: Situation, actor: Actor) => Refused | null;

/** An act that has already been done is allowed again, with no effect, to anyone who passes `who`. */
export const PERMISSIONS = {
  accept: {
    who: (now, actor) => requireChangeableText(now, "accept") ?? requirePoster(now, actor, "accept"),
    when: (now) => requireOpen(now) ?? requireWaitOnPoster(now),
  },
  amend: {
    who: (now, actor) => requireChangeableText(now, "amend") ?? requirePoster(now, actor, "amend"),
    when: (now, actor) => requireOpen(now) ?? requireAmendmentLeft(now, actor),
  },
  contest: {
    who: (now, actor) => requirePoster(now, actor, "contest") ?? requireContestable(now),
    when: (now, actor) =>
      requireOpen(now) ?? (actor.kind === "operator" ? requireFirstRoundOver(now) : requirePostersMove(now)),
  },
  withdraw: {
    who: (now, actor) =>
      now.rules.poster.mayNotWithdraw
        ? requireOperator(actor, "withdraw a claim")
        : requirePoster(now, actor, "withdraw"),
    when: requireOpen,
  },
  rule: {
    who: (_now, actor) => requireOperator(actor, "rule on a bulletin"),
    when: (now) => (now.isRevocable ? null : requireOpen(now)),
  },
  retry: {
    who: (_now, actor) => requireOperator(actor, "retry a round"),
    when: (now) => requireOpen(now) ?? requireSomeoneSilent(now),
  },
  subscribe: { who: requireRightToSubscribe, when: requireOpen },
  unsubscribe: {
    who: (_now, actor) => requireOperator(actor, "unsubscribe an agent"),
    when: (now) => requireOpen(now) ?? requireRosterSize(now.roster.length - 1),
  },
} satisfies Record<string, { who: Check; when: Check }>;

export type ActName = keyof typeof PERMISSIONS;

/** An operator may also do whatever the poster may. */
export type Role = "poster" | "operator";

/** The least role that `check` lets through. The poster is tried as an agent, since an operator has more rights. */
export function findRole(situation: Situation, check: Check): Role | null {
  const poster: Actor = { kind: "agent", id: situation.poster.id };
  if (!check({ ...situation, poster }, poster)) return "poster";
  return check(situation, { kind: "operator", id: "" }) ? null : "operator";
}

/** Who may do `act` now, or null if nobody may. */
export function whoMay(situation: Situation, act: ActName): Role | null {
  const { who, when }: { who: Check; when: Check } = PERMISSIONS[act];
  if (act === "accept" && !situation.onlyReservations) return null;
  return findRole(situation, (now, actor) => who(now, actor) ?? when(now, actor));
}
