import type { Answering, Verdict } from "./acts.ts";
import { applyOrdinaryRule, tellPoster } from "./rounds.ts";
import { cautionOf, counted, inFavour, isOpen, revisionOf, roundIsOpen, textSince } from "./state.ts";
import type { Answer, Model, Scene } from "./state.ts";

/** A critique need not name the revision under which an operator's contest put the same text again. */
function revisionAnswered(m: Model, a: Answering, own: Answer[]): number {
  if (a.round === "discussion") return a.revision ?? 1;
  if (a.revision === null) return revisionOf(m);
  const isFurther = a.revision >= textSince(m) && own.some((b) => b.revision === a.revision);
  return isFurther ? revisionOf(m) : a.revision;
}

export function answer(m: Model, a: Answering, agent: string, scene: Scene): Verdict {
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

  const { round, choice, body, reservations } = a;
  const hedges = (m.call || m.claim) && a.position === "align" && reservations !== null;
  const position = hedges ? "partial" : a.position;
  const same = own.filter(
    (b) =>
      b.position === position && b.choice === choice && b.body === body && b.reservations === reservations,
  );
  if (same.some((b) => b.revision >= (a.revision ?? revision))) return "repeat";
  // Once the discussion is over, its last revision stands for all later ones.
  const last = round === "discussion" && m.round === "critique" ? m.discussed : Infinity;
  const earlier = own.findLast((b) => Math.min(b.revision, last) === Math.min(revision, last));
  if (earlier?.body === body) return "repeat";
  if (earlier && round === "discussion" && revision >= textSince(m)) {
    const critique = m.answers.findLast(
      (b) => b.agent === agent && b.round === "critique" && b.revision === revisionOf(m),
    );
    if (critique && cautionOf(position) > cautionOf(critique.position))
      return answer(m, { ...a, round: "critique", revision: revisionOf(m) }, agent, scene);
  }
  if (earlier && cautionOf(position) <= cautionOf(earlier.position)) return "refused";

  const inOpenRound = round === m.round && roundIsOpen(m);
  const late = !inOpenRound || revision < revisionOf(m);
  const sealed = inOpenRound && m.policy.sealed && m.protocol !== "fyi";
  const turn = `${agent}/${round}/${revision}`;
  if (hedges && !late && !earlier && !m.returned.includes(turn)) {
    m.returned.push(turn);
    return "returned";
  }
  const nth = scene.all.reduce((sum, each) => sum + each.answers.length, 0);
  const afterClose = !isOpen(m);
  m.answers.push({
    agent,
    round,
    revision,
    position,
    choice,
    body,
    reservations,
    late,
    sealed,
    afterClose,
    nth,
  });
  if (late) {
    if ((position === "oppose" || (position === "partial" && m.call)) && inFavour(m))
      tellPoster(m, "late oppose");
    // If its author has since abstained, it bears on what the poster was asked to accept.
    if (m.waitingOn === "poster") applyOrdinaryRule(m, scene);
    return "done";
  }

  const opposed = counted(m).filter((b) => b.position === "oppose").length;
  const noticesBefore = m.notices.length;
  applyOrdinaryRule(m, scene);
  const alert = `${round}/${revision}`;
  const quiet =
    m.protocol !== "review" &&
    isOpen(m) &&
    m.notices.length === noticesBefore &&
    !m.dissentAlerts.includes(alert);
  if (position === "oppose" && opposed >= m.policy.dissentThreshold && quiet) {
    m.dissentAlerts.push(alert);
  }
  return "done";
}
