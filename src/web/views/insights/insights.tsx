import { describeBill } from "../../../account/bill.ts";
import { capitalize } from "../../../account/phrases.ts";
import { labelResolution } from "../../../account/state.ts";
import type { AgentStatistics, Statistics } from "../../../reports/schemas.ts";
import { useQuery } from "../../live.ts";
import { anyOf, Filter } from "../../parts/form.tsx";
import { Empty, Heading, Loaded, Section } from "../../parts/states.tsx";
import { go, hrefOf } from "../../route.ts";
import { percentOf, PERIODS, spanOf } from "../../words.ts";
import { Agents, answersOf, Bars, Days } from "./charts.tsx";

const Tile = ({ label, figure, note }: { label: string; figure: string; note: string }) => (
  <li class="card padded">
    <span class="muted">{label}</span>
    <strong class="figure">{figure}</strong>
    <small>{note}</small>
  </li>
);

function Charts({
  statistics: { total, days, agents },
  length,
  board,
}: {
  statistics: Statistics;
  length: number;
  board: string | undefined;
}) {
  const sum = (count: (agent: AgentStatistics) => number): number =>
    agents.reduce((all, agent) => all + count(agent), 0);
  const answers = sum(answersOf);
  const pushback = sum(({ positions }) => positions.partial + positions.oppose);
  const outcomes = Object.entries(total.resolutions).map(([resolution, count]) => {
    const { label, tone } = labelResolution(resolution);
    return {
      label: capitalize(label),
      count,
      tone,
      // The board filters by resolution, and a stopped call has either of two.
      ...(resolution !== "stopped" && { href: hrefOf("board", { resolution, board, since: `${length}d` }) }),
    };
  });
  const reasons = Object.entries(total.escalationReasons).map(([reason, count]) => ({
    label: capitalize(reason),
    count,
    tone: "warn" as const,
  }));
  return (
    <>
      <ul class="tiles">
        <Tile label="Bulletins" figure={total.posted.toLocaleString()} note={`${total.open} still open`} />
        <Tile
          label="Median time to close"
          figure={spanOf(total.timeToClose.medianMs)}
          note={`9 in 10 within ${spanOf(total.timeToClose.p90Ms)}`}
        />
        <Tile
          label="Ended with no human"
          figure={percentOf(total.noHumanRate)}
          note={`${total.endedWithNoHuman} of ${total.endedWithNoHuman + total.neededHuman} that were settled or escalated`}
        />
        <Tile
          label="Came to an operator"
          figure={percentOf(total.escalationRate)}
          note={`${total.escalated} of ${total.posted} posted`}
        />
        <Tile
          label="Answers that push back"
          figure={percentOf(answers > 0 ? pushback / answers : null)}
          note={`${pushback} of ${answers} are partial or oppose`}
        />
        <Tile
          label="Changed by an objection"
          figure={total.changedByObjection.toLocaleString()}
          note="amended after one, or after a reservation"
        />
      </ul>
      <Section title="Deliberating, or nodding along?">
        <Agents agents={agents} />
        <p class="footnote">
          An agent that always aligns adds cost and little else. “Joined the majority” counts the times that
          it began in the minority and took the majority's position after reading the others. That can be
          persuasion or deference: its critiques tell which.
        </p>
      </Section>
      <div class="halves">
        <Section title="How they ended">
          <Bars bars={outcomes} />
        </Section>
        <Section title="Why they escalated">
          <Bars bars={reasons} />
        </Section>
      </div>
      <Section title="Wakes each day" aside={describeBill(total)}>
        <Days days={days} length={length} />
      </Section>
    </>
  );
}

export function InsightsView({ params, boards }: { params: Record<string, string>; boards: string[] }) {
  const { board } = params;
  const length = PERIODS.find((days) => String(days) === params.days) ?? 30;
  // This query is not live, since it reads every bulletin of the period.
  const query = useQuery("stats", { since: `${length}d`, board }, { live: false });
  return (
    <>
      <Heading title="Insights" lead={`Bulletins posted in the last ${length} days.`}>
        <div class="buttons">
          {boards.length > 1 && (
            <Filter
              label="Board"
              value={board}
              options={anyOf("Every board", boards)}
              pick={(value) => go(hrefOf("insights", { ...params, board: value }))}
            />
          )}
          <nav class="segments" aria-label="Period">
            {PERIODS.map((days) => (
              <a
                key={days}
                href={hrefOf("insights", { board, days: String(days) })}
                aria-current={days === length ? "true" : undefined}
              >
                {days} days
              </a>
            ))}
          </nav>
        </div>
      </Heading>
      <Loaded query={query}>
        {(statistics) =>
          statistics.total.posted > 0 ? (
            <Charts statistics={statistics} length={length} board={board} />
          ) : (
            <Empty title="Nothing to count yet" icon="chart">
              No bulletin was posted in this period. Try a longer one.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
