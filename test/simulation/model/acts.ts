import { askAgain } from "./asked-before.ts";
import { answer } from "./answers.ts";
import { claimsOn, fulfill } from "./claims.ts";
import {
  applyOrdinaryRule,
  close,
  escalateNow,
  holdBack,
  openCritique,
  reopen,
  startRound,
  takeBack,
} from "./rounds.ts";
import {
  AGENT_AMENDMENTS,
  OPERATOR,
  counted,
  isOpen,
  isRevocable,
  optionsOf,
  revisionOf,
  silent,
  standing,
  textSince,
  weigh,
} from "./state.ts";
import type { Model, Policy, Position, Protocol, Round, Scene, Text } from "./state.ts";

export interface Post {
  by: string;
  protocol: Protocol;
  subscribers: string[];
  text: Text;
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
  | { act: "amend"; body: string; wording: number; options: string[] | null; attachments: string[] | null }
  | { act: "accept"; revision: number | null }
  | { act: "fulfill"; raisedBy: string }
  | { act: "retry" | "withdraw" }
);

/** "repeat" succeeds and changes nothing. "returned" is refused and remembered. "claimed" posts a claim. */
export type Verdict = "done" | "repeat" | "refused" | "returned" | "claimed";

function enrol(m: Model, agents: string[], scene: Scene) {
  m.roster = [...new Set([...m.roster, ...agents])];
  m.wakeable = [...new Set([...m.wakeable, ...agents.filter((id) => scene.wakeable.includes(id))])];
}

/** Starts the first round on the present text. */
function put(m: Model, scene: Scene) {
  const { agents, reason } = askAgain(m, scene);
  enrol(m, agents, scene);
  startRound(m, scene);
  if (reason) escalateNow(m, reason, scene);
}

export function post(p: Post, policy: Policy, scene: Scene): Model | "refused" {
  const roster = [...new Set([...p.subscribers, ...policy.required])].filter((id) => id !== p.by);
  const m: Model = {
    seq: scene.all.length + 1,
    protocol: p.protocol,
    poster: p.by,
    policy,
    roster: [],
    wakeable: [],
    removed: [],
    texts: [p.text],
    putAt: [scene.now],
    agentAmendments: 0,
    round: "discussion",
    discussed: 0,
    answers: [],
    notes: [],
    waitingOn: null,
    reason: null,
    deadline: null,
    firstDeadline: null,
    expiresAt: p.timeoutMs === null ? null : scene.now + p.timeoutMs,
    resolution: null,
    closedAt: null,
    settledAt: null,
    ruling: null,
    takenBack: false,
    call: null,
    voided: false,
    claim: null,
    returned: [],
    choice: null,
    conditions: [],
    notices: [],
    dissentAlerts: [],
  };
  enrol(m, roster, scene);
  put(m, scene);
  return m.roster.length === 0 ? "refused" : m;
}

/** The bulletin that puts a claim to the raiser. */
export function postClaim(m: Model, raisedBy: string, scene: Scene): Model {
  const condition = m.conditions.find((c) => c.raisedBy === raisedBy)!;
  const refusals = claimsOn(m, condition, scene).filter(
    (c) => c.resolution === "rejected" || c.ruling === "reject",
  );
  const text = { body: condition.text, options: [], attachments: [], wording: 0, place: `bulletin ${m.seq}` };
  const claim = post(
    { by: m.poster, protocol: "claim", subscribers: [raisedBy], text, timeoutMs: null },
    { ...m.policy, required: [] },
    scene,
  ) as Model;
  return { ...claim, claim: { parent: m.seq, raisedBy, refusals: refusals.length, onCall: m.call !== null } };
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

/** A reservation about another of the options is no condition on this one. */
function takeConditions(m: Model, choice: string | null) {
  m.conditions = standing(m, OPERATOR)
    .filter((a) => a.position === "partial" && (a.choice === choice || !optionsOf(m).includes(a.choice!)))
    .map((a) => ({ raisedBy: a.agent, text: a.reservations!, status: "open" }));
}

function rule(m: Model, a: Ruling, scene: Scene): Verdict {
  if (!isRevocable(m) && !m.takenBack && !namesCurrentText(m, a.revision)) return "refused";
  if ((a.verdict === "reject" || m.claim) && (a.withConditions || a.conditions.length > 0)) return "refused";
  if (a.verdict === "reject" && isRevocable(m)) {
    takeBack(m, scene);
    return "done";
  }
  if (m.takenBack) return a.verdict === "reject" ? "repeat" : "refused";
  if (!isOpen(m)) return m.ruling === a.verdict && m.choice === a.choice ? "repeat" : "refused";
  const approves = a.verdict === "approve";
  if (approves && optionsOf(m).length > 0 && !optionsOf(m).includes(a.choice ?? "")) {
    return "refused";
  }
  if (approves && a.withConditions) takeConditions(m, a.choice);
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
      if (!inCharge || !isOpen(m) || m.call || m.claim) return "refused";
      const { options, attachments } = m.texts.at(-1)!;
      const text = {
        body: a.body,
        options: a.options ?? options,
        attachments: a.attachments ?? attachments,
        wording: a.wording,
      };
      if (JSON.stringify(text) === JSON.stringify(m.texts.at(-1))) return "repeat";
      if (!operator && m.agentAmendments === AGENT_AMENDMENTS) return "refused";
      if (!operator) m.agentAmendments += 1;
      m.texts.push(text);
      m.putAt.push(scene.now);
      if (m.protocol === "review") m.round = "discussion";
      put(m, scene);
      return "done";
    }

    case "contest":
      return inCharge ? contest(m, a, scene) : "refused";

    case "accept": {
      if (!inCharge || m.call || m.claim || !namesCurrentText(m, a.revision)) return "refused";
      if (m.resolution === "conditional") return "repeat";
      if (m.waitingOn !== "poster") return "refused";
      if (weigh(m).objections > 0 || weigh(m).choices.length > 1) return "refused";
      if (holdBack(m, scene)) return "done";
      const { choice } = counted(m).find((b) => b.position !== "abstain")!;
      takeConditions(m, choice);
      close(m, "conditional", scene, choice);
      return "done";
    }

    case "withdraw":
      if (m.claim ? !operator : !inCharge) return "refused";
      if (!isOpen(m)) return m.resolution === "withdrawn" ? "repeat" : "refused";
      close(m, "withdrawn", scene);
      return "done";

    case "rule":
      return operator ? rule(m, a, scene) : "refused";

    case "fulfill":
      return fulfill(m, a, scene);
  }
}
