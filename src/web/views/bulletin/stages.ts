import { capitalize } from "../../../account/phrases.ts";
import type { Round } from "../../../core/bulletin.ts";
import type { AnswerView, Detail } from "../../../account/views/schemas.ts";
import { knownPosition } from "../../words.ts";

/** One round on one revision. */
export interface Stage {
  round: Round;
  revision: number;
  label: string;
  current: boolean;
  answers: AnswerView[];
}

export function stagesOf(bulletin: Detail): Stage[] {
  const stages: Stage[] = [];
  for (let revision = 1; revision <= bulletin.revision; revision += 1) {
    for (const round of ["discussion", "critique"] as const) {
      const answers = (round === "critique" ? bulletin.critiques : bulletin.responses).filter(
        (answer) => answer.revision === revision,
      );
      const current = round === bulletin.round && revision === bulletin.revision;
      const label = capitalize(round) + (bulletin.revision > 1 ? `, revision ${revision}` : "");
      if (current || answers.length > 0) stages.push({ round, revision, label, current, answers });
    }
  }
  return stages;
}

const ORDER = ["oppose", "partial", "align", "abstain"];

/** Objections first, and silence last. */
export const rankOf = (answer: AnswerView | undefined): number =>
  answer ? ORDER.indexOf(knownPosition(answer.position) ?? "abstain") : ORDER.length;

export interface Cell {
  answer: AnswerView | undefined;
  /** Whether it differs from the same agent's answer before. */
  moved: boolean;
}

export interface Row {
  agentId: string;
  cells: Cell[];
  last: AnswerView | undefined;
}

/** A row for each subscriber, and for anyone who answered and has since been unsubscribed. */
export function rowsOf({ subscribers }: Detail, stages: Stage[]): Row[] {
  const columns = stages.map(({ answers }) => new Map(answers.map((answer) => [answer.agentId, answer])));
  const agentIds = new Set([...subscribers, ...columns.flatMap((column) => [...column.keys()])]);
  return [...agentIds].map((agentId) => {
    let last: AnswerView | undefined;
    const cells = columns.map((column) => {
      const answer = column.get(agentId);
      const moved =
        !!answer && !!last && (answer.position !== last.position || answer.choice !== last.choice);
      last = answer ?? last;
      return { answer, moved };
    });
    return { agentId, cells, last };
  });
}
