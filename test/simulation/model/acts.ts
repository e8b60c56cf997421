import { askedBefore } from "./asked-before.ts";
import { applyOrdinaryRule, close, holdIfRejected, reopen, startRound, tellPoster } from "./rounds.ts";
import {
  OPERATOR,
  approved,
  counted,
  isOpen,
  optionsOf,
  revisionOf,
  roundIsOpen,
  silent,
  standing,
} from "./state.ts";
import type { Model, Policy, Position, Protocol, Round, Scene } from "./state.ts";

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
  choice: string | null;
  revision: number | null;
}

export type Act = { by: string } & (
  | Answering
  | Ruling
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

function answer(m: Model, a: Answering, agent: string, scene: Scene): Verdict {
  if (!m.roster.includes(agent)) return "refused";
  if (a.round === "critique" && m.round !== "critique") return "refused";
  if (a.revision === null && revisionOf(m) > 1) return "refused";
  const revision = a.revision ?? 1;
  const text = m.texts[revision - 1];
  if (!text) return "refused";
  if (a.position === null && m.protocol !== "fyi") return "refused";
  if (a.position === "partial" && a.reservations === null) return "refused";
  const chooses = text.options.length > 0 && (a.position === "align" || a.position === "partial");
  if (chooses && !text.options.includes(a.choice ?? "")) return "refused";

  const { round, position, choice, body, reservations } = a;
  const first = m.answers.find((b) => b.agent === agent && b.round === round && b.revision === revision);
  if (first) {
    const same =
      first.position === position &&
      first.choice === choice &&
      first.body === body &&
      first.reservations === reservations;
    return same ? "repeat" : "refused";
  }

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
  const quiet = m.notices.length === noticesBefore && !m.dissentAlerts.includes(alert);
  if (position === "oppose" && opposed >= m.policy.dissentThreshold && quiet) {
    m.dissentAlerts.push(alert);
  }
  return "done";
}

const namesCurrentText = (m: Model, revision: number | null) => (revision ?? 1) === revisionOf(m);

function takeConditions(m: Model) {
  m.conditions = standing(m, OPERATOR)
    .filter((a) => a.position === "partial")
    .map((a) => ({ raisedBy: a.agent, text: a.reservations!, status: "open" }));
}

function rule(m: Model, a: Ruling, scene: Scene): Verdict {
  if (!namesCurrentText(m, a.revision)) return "refused";
  if (!isOpen(m)) return m.ruling === a.verdict && m.choice === a.choice ? "repeat" : "refused";
  const approves = a.verdict === "approve";
  if (approves && optionsOf(m).length > 0 && !optionsOf(m).includes(a.choice ?? "")) {
    return "refused";
  }
  if (approves && a.withConditions) takeConditions(m);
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
      if (!operator && m.agentAmendments === 3) return "refused";
      if (!operator) m.agentAmendments += 1;
      const earlier = operator ? [] : askedBefore(scene.all, m, text, scene.now);
      enrol(
        m,
        earlier.filter((id) => !m.removed.includes(id)),
        scene,
      );
      m.texts.push(text);
      m.putAt.push(scene.now);
      startRound(m, scene);
      return "done";
    }

    case "accept":
      if (!inCharge || !namesCurrentText(m, a.revision)) return "refused";
      if (m.resolution === "conditional") return "repeat";
      if (m.waitingOn !== "poster") return "refused";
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
      if (condition.status === "fulfilled") return "repeat";
      condition.status = "fulfilled";
      return "done";
    }
  }
}
