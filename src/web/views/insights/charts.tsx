import { formatCost } from "../../../account/bill.ts";
import { plural } from "../../../account/phrases.ts";
import type { Tone } from "../../../account/state.ts";
import { POSITIONS } from "../../../core/bulletin.ts";
import { DAY_MS } from "../../../core/policy.ts";
import type { AgentStatistics, DayStatistics } from "../../../reports/schemas.ts";
import { Agent, Tally } from "../../parts/position.tsx";
import { useFirst } from "../../parts/states.tsx";
import { useNowMs } from "../../parts/time.tsx";
import { percentOf, spanOf } from "../../words.ts";

const share = (part: number, whole: number): string => `${(100 * part) / Math.max(whole, 1)}%`;

export function Bars({ bars }: { bars: { label: string; count: number; tone: Tone; href?: string }[] }) {
  const most = Math.max(...bars.map(({ count }) => count));
  return (
    <ul class="card padded bars">
      {bars
        .toSorted((a, b) => b.count - a.count)
        .map(({ label, count, tone, href }) => (
          <li key={label}>
            {href ? <a href={href}>{label}</a> : <span>{label}</span>}
            <span class="track">
              <span class={tone} style={{ width: share(count, most) }} />
            </span>
            <strong>{count}</strong>
          </li>
        ))}
      {bars.length === 0 && <li class="muted">None in this period.</li>}
    </ul>
  );
}

const dateOf = (ms: number): string =>
  new Date(ms).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

export function Days({ days, length }: { days: DayStatistics[]; length: number }) {
  const nowMs = useNowMs();
  const known = new Map(days.map((each) => [each.day, each]));
  // The period starts in the middle of a day, so it touches one more than its length.
  const columns = Array.from({ length: length + 1 }, (_, index) => {
    const ms = nowMs - (length - index) * DAY_MS;
    const day = known.get(new Date(ms).toISOString().slice(0, 10));
    const { wakes = 0, posted = 0 } = day ?? {};
    const cost = day && formatCost(day);
    return {
      wakes,
      date: dateOf(ms),
      label: `${dateOf(ms)}: ${plural(wakes, "wake")}, ${plural(posted, "bulletin")}${cost ? `, ${cost}` : ""}`,
    };
  });
  const most = Math.max(...columns.map(({ wakes }) => wakes));
  const described = columns.filter(({ wakes }) => wakes > 0).map(({ label }) => label);
  return (
    <div class="card padded">
      <div class="axis">{plural(most, "wake")}</div>
      <div class="days" role="img" aria-label={described.join("; ") || "No wakes"}>
        {columns.map(({ wakes, label }) => (
          <span key={label} title={label}>
            <span style={{ height: share(wakes, most) }} />
          </span>
        ))}
      </div>
      <div class="axis spread">
        <span>{columns[0]?.date}</span>
        <span>{columns.at(-1)?.date}</span>
      </div>
    </div>
  );
}

export const answersOf = ({ positions }: AgentStatistics): number =>
  POSITIONS.reduce((sum, each) => sum + positions[each], 0);

const listShares = ({ positions, choseOption }: AgentStatistics): [string, number][] =>
  Object.entries({ active: choseOption, ...positions, align: positions.align - choseOption }).filter(
    ([, count]) => count > 0,
  );

const AGENTS_SHOWN = 20;

export function Agents({ agents }: { agents: AgentStatistics[] }) {
  const [shown, more] = useFirst(
    agents.toSorted((a, b) => answersOf(b) - answersOf(a)),
    AGENTS_SHOWN,
  );
  return (
    <>
      <div class="card scroll" tabIndex={0} role="group" aria-label="Figures by agent">
        <table class="grid agents">
          <thead>
            <tr>
              <th scope="col">Agent</th>
              <th scope="col">Positions taken</th>
              <th scope="col">Joined the majority</th>
              <th scope="col">Answered</th>
              <th scope="col">Median delay</th>
              <th scope="col">Cost</th>
            </tr>
          </thead>
          <tbody>
            {shown.map((agent) => (
              <tr key={agent.agentId}>
                <th scope="row">
                  <Agent id={agent.agentId} />
                </th>
                <td>
                  <div class="mix">
                    <span class="track">
                      {listShares(agent).map(([kind, count]) => (
                        <span key={kind} class={kind} style={{ width: share(count, answersOf(agent)) }} />
                      ))}
                    </span>
                    <Tally tally={agent.positions} chose={agent.choseOption} />
                  </div>
                </td>
                <td>{agent.inMinority > 0 ? `${agent.movedToMajority} of ${agent.inMinority}` : "–"}</td>
                <td>{percentOf(agent.answerRate)}</td>
                <td>{spanOf(agent.delay.medianMs)}</td>
                <td>{formatCost(agent) ?? "–"}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {more}
    </>
  );
}
