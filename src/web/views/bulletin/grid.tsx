import { useLayoutEffect, useRef } from "preact/hooks";
import { capitalize, plural } from "../../../account/phrases.ts";
import type { AnswerView, Detail } from "../../../account/views/schemas.ts";
import type { Round } from "../../../core/bulletin.ts";
import { Icon } from "../../parts/icon.tsx";
import { Agent, PositionBadge, Tally } from "../../parts/position.tsx";
import { Section, useFirst } from "../../parts/states.tsx";
import { knownPosition } from "../../words.ts";
import { answerId } from "./answers.tsx";

/** One round on one revision. */
interface Stage {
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
function rowsOf({ subscribers }: Detail, stages: Stage[]): Row[] {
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

const SHOWN = 12;

function Stance({ answer, moved }: { answer: AnswerView; moved: boolean }) {
  return (
    <button
      class="stance"
      type="button"
      title="Go to this answer"
      onClick={() => document.getElementById(answerId(answer))?.focus()}
    >
      <PositionBadge position={answer.position} />
      {moved && (
        <span class="moved">
          <Icon name="moved" />
          changed
        </span>
      )}
      {answer.late && <small>late</small>}
      {answer.choice && (
        <small class="chosen" dir="auto">
          {answer.choice}
        </small>
      )}
    </button>
  );
}

export function Grid({ bulletin, stages }: { bulletin: Detail; stages: Stage[] }) {
  const rows = rowsOf(bulletin, stages);
  // A long roster is folded, and the fold must hide assent before dissent.
  const [shown, more] = useFirst(
    rows.length > SHOWN ? rows.toSorted((a, b) => rankOf(a.last) - rankOf(b.last)) : rows,
    SHOWN,
  );
  const scroller = useRef<HTMLDivElement>(null);
  // Where the rounds do not all fit, the present one is shown.
  useLayoutEffect(() => scroller.current?.scrollTo({ left: scroller.current.scrollWidth }), [stages.length]);
  const pending = new Set(bulletin.pending);
  const roster = new Set(bulletin.subscribers);
  const movers = rows.filter(({ cells }) => cells.some(({ moved }) => moved)).length;
  return (
    <Section
      title="Positions"
      aside={
        <span class="who">
          {movers > 0 && `${plural(movers, "agent")} changed position`}
          <Tally tally={bulletin.tally} options={bulletin.options} pending={pending.size} />
        </span>
      }
    >
      <div ref={scroller} class="card scroll" tabIndex={0} role="group" aria-label="Positions by round">
        <table class="grid">
          <thead>
            <tr>
              <th scope="col">Agent</th>
              {stages.map(({ label, round, revision }) => (
                <th key={label} scope="col">
                  {capitalize(round)} {bulletin.revision > 1 && <small>revision {revision}</small>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map(({ agentId, cells }) => (
              <tr key={agentId}>
                <th scope="row">
                  <Agent id={agentId} /> {!roster.has(agentId) && <small>unsubscribed</small>}
                </th>
                {cells.map(({ answer, moved }, column) => (
                  <td key={column}>
                    {answer && <Stance answer={answer} moved={moved} />}
                    {!answer &&
                      (stages[column]?.current && pending.has(agentId) ? (
                        <span class="badge pending">
                          <Icon name="clock" />
                          Waiting
                        </span>
                      ) : (
                        <small>No answer</small>
                      ))}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {more}
    </Section>
  );
}
