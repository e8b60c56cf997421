import { capitalize, plural } from "../../../account/phrases.ts";
import type { AnswerView, Detail } from "../../../account/views/schemas.ts";
import { Icon } from "../../parts/icon.tsx";
import { Agent, PositionBadge, Tally } from "../../parts/position.tsx";
import { Section, useFirst } from "../../parts/states.tsx";
import { answerId } from "./answers.tsx";
import { rankOf, rowsOf, type Stage } from "./stages.ts";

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
      <div class="card scroll" tabIndex={0} role="group" aria-label="Positions by round">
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
