import { askedBefore } from "./asked-before.ts";
import {
  applyOrdinaryRule,
  close,
  holdIfRejected,
  openCritique,
  reopen,
  startRound,
  tellPoster,
} from "./rounds.ts";
import {
  AGENT_AMENDMENTS,
  OPERATOR,
  approved,
  counted,
  isOpen,
  optionsOf,
  revisionOf,
  roundIsOpen,
  silent,
  standing,
  textSince,
  weigh,
} from "./state.ts";
import type { Answer, Model, Policy, Position, Protocol, Round, Scene } from "./state.ts";

export interface Post {
  by: string;
  protocol: Protocol;
  subscribers: string[];
  body: string;
  options: string[];
  timeoutMs: number | null;
}

export interface Answering {
  act: "answer";
  round: Round;
  position: Position | null;
  choice: string | null;
  body: string;
  reservations: string | null;
  revision: number | null;
}

export interface Ruling {
  act: "rule";
  verdict: "approve" | "reject";
  withConditions: boolean;
  /** The operator's own. */
  conditions: string[];
  choice: string | null;
  revision: number | null;
}

interface Contest {
  act: "contest";
  note: string;
  revision: number | null;
}

export type Act = { by: string } & (
  | Answering
  | Ruling
  | Contest
  | { act: "subscribe" | "unsubscribe"; agents: string[] }
  | { act: "amend"; body: string; options: string[] | null }
  | { act: "accept"; revision: number | null }
  | { act: "fulfill"; raisedBy: string }
  | { act: "retry" | "withdraw" }
);

/** "repeat" succeeds and changes nothing. */
export type Verdict = "done" | "repeat" | "refused";

function enrol(m: Model, agents: string[], scene: Scene) {
  m.roster = [...new Set([...m.roster, ...agents])];
  m.wakeable = [...new Set([...m.wakeable, ...agents.filter((id) => scene.wakeable.includes(id))])];
}

export function post(p: Post, policy: Policy, scene: Scene): Model | "refused" {
  const roster = [...new Set([...p.subscribers, ...policy.required])].filter((id) => id !== p.by);
  const m: Model = {
    protocol: p.protocol,
    poster: p.by,
    policy,
    roster: [],
    wakeable: [],
    removed: [],
    texts: [{ body: p.body, options: p.options }],
    putAt: [scene.now],
    agentAmendments: 0,
    round: "discussion",
    answers: [],
    notes: [],
    waitingOn: null,
    reason: null,
    deadline: null,
    firstDeadline: null,
    expiresAt: p.timeoutMs === null ? null : scene.now + p.timeoutMs,
    resolution: null,
    closedAt: null,
    ruling: null,
    choice: null,
    conditions: [],
    notices: [],
    dissentAlerts: [],
  };
  enrol(m, [...roster, ...askedBefore(scene.all, m, m.texts[0]!, scene.now)], scene);
  startRound(m, scene);
  return m.roster.length === 0 ? "refused" : m;
}

/** A critique need not name the revision under which an operator's contest put the same text again. */
function revisionAnswered(m: Model, a: Answering, own: Answer[]): number {
  if (a.round === "discussion") return a.revision ?? 1;
  if (a.revision === null) return revisionOf(m);
  const isFurther = a.revision >= textSince(m) && own.some((b) => b.revision === a.revision);
  return isFurther ? revisionOf(m) : a.revision;
}

function answer(m: Model, a: Answering, agent: string, scene: Scene): Verdict {
  if (!m.roster.includes(agent)) return "refused";
  const wasAsked = m.round === "critique" || m.notes.some((note) => note.revision === a.revision);
  if (a.round === "critique" && !wasAsked) return "refused";
  if (a.revision === null && textSince(m) > 1) return "refused";
  const own = m.answers.filter((b) => b.agent === agent && b.round === a.round);
  const revision = revisionAnswered(m, a, own);
  const text = m.texts[revision - 1];
  if (!text) return "refused";
  if (a.position === null && m.protocol !== "fyi") return "refused";
  if (a.position === "partial" && a.reservations === null) return "refused";
  const chooses = text.options.length > 0 && (a.position === "align" || a.position === "partial");
  if (chooses && !text.options.includes(a.choice ?? "")) return "refused";

  const { round, position, choice, body, reservations } = a;
  const same = own.filter(
    (b) =>
      b.position === position && b.choice === choice && b.body === body && b.reservations === reservations,
  );
  if (same.some((b) => b.revision >= (a.revision ?? revision))) return "repeat";
  if (own.some((b) => b.revision === revision)) return "refused";

  const inOpenRound = round === m.round && roundIsOpen(m);
  const late = !inOpenRound || revision < revisionOf(m);
  const sealed = inOpenRound && m.policy.sealed && m.protocol !== "fyi";
  m.answers.push({ agent, round, revision, position, choice, body, reservations, late, sealed });
  if (late) {
    if (position === "oppose" && approved(m)) tellPoster(m, "late oppose");
    // If its author has since abstained, it bears on what the poster was asked to accept.
    if (m.waitingOn === "poster") applyOrdinaryRule(m, scene);
    return "done";
  }

  const opposed = counted(m).filter((b) => b.position === "oppose").length;
  const noticesBefore = m.notices.length;
  applyOrdinaryRule(m, scene);
  const alert = `${round}/${revision}`;
  const quiet =
    m.protocol !== "review" && m.notices.length === noticesBefore && !m.dissentAlerts.includes(alert);
  if (position === "oppose" && opposed >= m.policy.dissentThreshold && quiet) {
    m.dissentAlerts.push(alert);
  }
  return "done";
}

const namesCurrentText = (m: Model, revision: number | null) =>
  (revision ?? 1) >= textSince(m) && (revision ?? 1) <= revisionOf(m);

function contest(m: Model, a: Contest & { by: string }, scene: Scene): Verdict {
  if (m.protocol !== "review") return "refused";
  const last = m.notes.at(-1);
  if (last?.by === a.by && last.text === a.note && last.revision >= textSince(m)) return "repeat";
  if (!isOpen(m) || !namesCurrentText(m, a.revision ?? revisionOf(m))) return "refused";
  const contested = m.notes.some((note) => note.revision === revisionOf(m));
  const inFirstRound = m.waitingOn === "subscribers" && revisionOf(m) === 1 && !contested;
  if (a.by === OPERATOR ? inFirstRound : contested || m.waitingOn !== "poster") return "refused";
  if (contested) {
    m.texts.push(m.texts.at(-1)!);
    m.putAt.push(scene.now);
  }
  m.notes.push({ by: a.by, text: a.note, revision: revisionOf(m) });
  openCritique(m, scene);
  return "done";
}

function takeConditions(m: Model) {
  m.conditions = standing(m, OPERATOR)
    .filter((a) => a.position === "partial")
    .map((a) => ({ raisedBy: a.agent, text: a.reservations!, status: "open" }));
}

function rule(m: Model, a: Ruling, scene: Scene): Verdict {
  if (!namesCurrentText(m, a.revision)) return "refused";
  if (a.verdict === "reject" && a.conditions.length > 0) return "refused";
  if (!isOpen(m)) return m.ruling === a.verdict && m.choice === a.choice ? "repeat" : "refused";
  const approves = a.verdict === "approve";
  if (approves && optionsOf(m).length > 0 && !optionsOf(m).includes(a.choice ?? "")) {
    return "refused";
  }
  if (approves && a.withConditions) takeConditions(m);
  for (const text of a.conditions) m.conditions.push({ raisedBy: OPERATOR, text, status: "open" });
  m.ruling = a.verdict;
  close(m, "manual", scene, approves ? a.choice : null);
  return "done";
}

export function perform(m: Model, a: Act, scene: Scene): Verdict {
  const operator = a.by === OPERATOR;
  const inCharge = operator || a.by === m.poster;
  switch (a.act) {
    case "answer":
      return answer(m, a, a.by, scene);

    case "subscribe": {
      const informal = m.protocol === "advisory" || m.protocol === "fyi";
      const involved = a.by === m.poster || m.roster.includes(a.by);
      if (!operator && !(informal && involved)) return "refused";
      if (!isOpen(m)) return "refused";
      if (!operator && m.waitingOn !== "subscribers" && m.waitingOn !== "nobody") return "refused";
      const newcomers = a.agents.filter((id) => id !== m.poster && !m.roster.includes(id));
      if (newcomers.length === 0) return "repeat";
      enrol(m, newcomers, scene);
      if (operator) reopen(m, scene);
      return "done";
    }

    case "unsubscribe": {
      const rest = m.roster.filter((id) => !a.agents.includes(id));
      if (!operator || !isOpen(m) || rest.length === 0) return "refused";
      if (rest.length === m.roster.length) return "repeat";
      m.removed.push(...m.roster.filter((id) => !rest.includes(id)));
      m.roster = rest;
      applyOrdinaryRule(m, scene);
      return "done";
    }

    case "retry":
      if (!operator || !isOpen(m) || silent(m).length === 0) return "refused";
      reopen(m, scene);
      return "done";

    case "amend": {
      if (!inCharge || !isOpen(m)) return "refused";
      const text = { body: a.body, options: a.options ?? optionsOf(m) };
      if (JSON.stringify(text) === JSON.stringify(m.texts.at(-1))) return "repeat";
      if (!operator && m.agentAmendments === AGENT_AMENDMENTS) return "refused";
      if (!operator) m.agentAmendments += 1;
      const earlier = operator ? [] : askedBefore(scene.all, m, text, scene.now);
      enrol(
        m,
        earlier.filter((id) => !m.removed.includes(id)),
        scene,
      );
      m.texts.push(text);
      m.putAt.push(scene.now);
      if (m.protocol === "review") m.round = "discussion";
      startRound(m, scene);
      return "done";
    }

    case "contest":
      return inCharge ? contest(m, a, scene) : "refused";

    case "accept":
      if (!inCharge || !namesCurrentText(m, a.revision)) return "refused";
      if (m.resolution === "conditional") return "repeat";
      if (m.waitingOn !== "poster") return "refused";
      if (weigh(m).objections > 0 || weigh(m).choices.length > 1) return "refused";
      if (!operator && holdIfRejected(m, scene)) return "done";
      takeConditions(m);
      close(m, "conditional", scene, counted(m).find((b) => b.position !== "abstain")!.choice);
      return "done";

    case "withdraw":
      if (!inCharge) return "refused";
      if (!isOpen(m)) return m.resolution === "withdrawn" ? "repeat" : "refused";
      close(m, "withdrawn", scene);
      return "done";

    case "rule":
      return operator ? rule(m, a, scene) : "refused";

    case "fulfill": {
      const condition = m.conditions.find((c) => c.raisedBy === a.raisedBy);
      if (!condition || !(inCharge || a.by === a.raisedBy)) return "refused";
      if (a.raisedBy === OPERATOR && !operator) return "refused";
      if (condition.status === "fulfilled") return "repeat";
      condition.status = "fulfilled";
      return "done";
    }
  }
}
