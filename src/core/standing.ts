import type { AnswerKey } from "./bulletin.ts";

type Positioned = AnswerKey & { position: string | null };

/** Earlier revisions first, then the discussion before the critique. Arrival plays no part. */
export const byStage = (a: AnswerKey, b: AnswerKey): number =>
  a.revision - b.revision || Number(a.round === "critique") - Number(b.round === "critique");

/**
 * Each agent's latest answer other than `abstain`, where that is an objection or a reservation.
 * Objections come first; otherwise the order of `answers` is kept.
 */
export function standingOf<Answer extends Positioned>(answers: Answer[]): Answer[] {
  const latest = new Map<string, Answer>();
  for (const answer of answers) {
    if (answer.position === "abstain") continue;
    const held = latest.get(answer.agentId);
    if (!held || byStage(answer, held) > 0) latest.set(answer.agentId, answer);
  }
  const holding = (position: string): Answer[] =>
    answers.filter((answer) => answer.position === position && latest.get(answer.agentId) === answer);
  return [...holding("oppose"), ...holding("partial")];
}
