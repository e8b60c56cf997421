import { formatDollars } from "../../../account/bill.ts";
import { describeNeeds } from "../../../account/morning.ts";
import { plural } from "../../../account/phrases.ts";
import { describeDamaged } from "../../../account/directory.ts";
import type { Ok } from "../../api.ts";
import { ActButton } from "../../parts/form.tsx";
import { Agent } from "../../parts/position.tsx";
import { Rows } from "../../parts/rows.tsx";
import { Empty, Heading, Section, useFirst } from "../../parts/states.tsx";
import { Time } from "../../parts/time.tsx";
import { bulletinHref, currentRoute, hrefOf } from "../../route.ts";
import { describeDelivery } from "../../words.ts";
import { Conditions, Decision, LateObjection } from "./cards.tsx";
import { SinceYesterday } from "./morning.tsx";

type Overview = Ok<"overview">;

const UNREACHABLE_SHOWN = 5;

/** What is wrong with the board itself. */
const listFaults = ({ damaged, closedBoards = [] }: Overview): string[] =>
  damaged ? [...closedBoards, describeDamaged(damaged)] : closedBoards;

/** Conditions that an agent can fulfil are listed, but do not wait on an operator. */
export const countNeeds = (overview: Overview): number =>
  overview.waitingCount +
  overview.opposedLateCount +
  overview.operatorConditionalCount +
  overview.unreachable.length +
  overview.deadCount +
  listFaults(overview).length;

/** The way to the rest of a list that the overview cut short. */
function More({ shown, count }: { shown: number; count: number }) {
  if (shown >= count) return null;
  return (
    <p class="more muted">
      {shown} of {count} are shown.{" "}
      {currentRoute().params.all ? (
        "Others follow as these are settled."
      ) : (
        <a href={hrefOf("", { all: "yes" })}>Show more</a>
      )}
    </p>
  );
}

function Unreachable({ agents }: { agents: Overview["unreachable"] }) {
  const [shown, more] = useFirst(agents, UNREACHABLE_SHOWN);
  return (
    <Section title="Cannot be woken">
      <ul class="card faults">
        {shown.map(({ agentId, owed, reason }) => (
          <li key={agentId}>
            <div class="spread">
              <Agent id={agentId} />
              <a href={hrefOf("board", { agent: agentId })}>Owes {plural(owed, "answer")}</a>
            </div>
            <p>{reason}</p>
          </li>
        ))}
      </ul>
      {more}
    </Section>
  );
}

const DeadLetters = ({ overview: { dead, deadCount } }: { overview: Overview }) => (
  <Section
    title="Dead letters"
    aside={
      deadCount > 1 && (
        <ActButton name="resend" args={{ all: true }}>
          Resend all {deadCount}
        </ActButton>
      )
    }
  >
    <ul class="card faults">
      {dead.map((letter) => (
        <li key={letter.id}>
          <div class="spread">
            <strong>{describeDelivery(letter)}</strong>
            <ActButton name="resend" args={{ ids: [String(letter.id)] }}>
              Resend
            </ActButton>
          </div>
          <p>{letter.error}</p>
          <span class="byline">
            {letter.bulletinId && <a href={bulletinHref(letter.bulletinId)}>{letter.bulletinId}</a>}
            <Time at={letter.createdAt} />
          </span>
        </li>
      ))}
    </ul>
    <More shown={dead.length} count={deadCount} />
  </Section>
);

function Cost({ overview: { costToday, unmeteredToday, maxCostPerDay } }: { overview: Overview }) {
  if (costToday === null && maxCostPerDay === null) return null;
  const spent = costToday ?? 0;
  const isUnknown = costToday === null && unmeteredToday > 0;
  return (
    <>
      <span>
        {!isUnknown && unmeteredToday > 0 && <span class="muted">at least </span>}
        <strong class="figure">{isUnknown ? "–" : formatDollars(spent)}</strong>{" "}
        <span class="muted">
          {maxCostPerDay !== null && `of ${formatDollars(maxCostPerDay)} `}in 24 hours
        </span>
      </span>
      {maxCostPerDay !== null && (
        <progress aria-label="Cost used of the daily cap" value={spent} max={maxCostPerDay} />
      )}
      {unmeteredToday > 0 && <p class="muted">The cost of {plural(unmeteredToday, "wake")} is unknown.</p>}
      {maxCostPerDay !== null && spent >= maxCostPerDay && (
        <p class="muted">
          The cap is reached, so wakes wait. Raise the setting maxCostPerDay to send them now.
        </p>
      )}
    </>
  );
}

const Budget = ({
  overview,
  overview: { wakesToday, maxWakesPerDay, paused, workers },
}: {
  overview: Overview;
}) => (
  <Section title="Wakes">
    <div class="card padded stack">
      <div class="spread">
        <span>
          <strong class="figure">{wakesToday}</strong>{" "}
          <span class="muted">of {maxWakesPerDay} in 24 hours</span>
        </span>
        {!paused && <ActButton name="pause">Pause wakes</ActButton>}
      </div>
      <progress aria-label="Wakes used of the daily cap" value={wakesToday} max={maxWakesPerDay} />
      <p class="muted">
        {wakesToday >= maxWakesPerDay &&
          "The cap is reached, so wakes wait. Raise the setting maxWakesPerDay to send them now. "}
        {workers.length > 0
          ? `Delivered by: ${[...new Set(workers)].join(", ")}.`
          : "Nothing is delivering. Start the gateway or bulletin serve."}
      </p>
      <Cost overview={overview} />
    </div>
  </Section>
);

export function NeedsYouView({ overview }: { overview: Overview }) {
  const { waiting, waitingCount, opposedLate, conditional, unreachable, dead, active } = overview;
  const faults = listFaults(overview);
  const needs = describeNeeds({
    ...overview.morning.needs,
    unreachable: unreachable.length,
    faults: faults.length,
  });
  return (
    <>
      <Heading title="Needs you" lead={needs ?? "All clear."} />
      <SinceYesterday morning={overview.morning} />
      <div class="columns needs">
        <div>
          {waiting.length === 0 ? (
            opposedLate.length + conditional.length === 0 && (
              <Empty title="No decision waits on you" icon="align">
                When agents cannot settle a question among themselves, it comes here with their objections.
              </Empty>
            )
          ) : (
            <Section title="Decisions">
              <ul class="stack">
                {waiting.map((each) => (
                  <Decision key={each.id} bulletin={each} />
                ))}
              </ul>
              <More shown={waiting.length} count={waitingCount} />
            </Section>
          )}
          {opposedLate.length > 0 && (
            <Section title="Objections after approval" aside="Listed for a week, or until you follow up">
              <ul class="stack">
                {opposedLate.map((each) => (
                  <LateObjection key={each.id} bulletin={each} />
                ))}
              </ul>
              <More shown={opposedLate.length} count={overview.opposedLateCount} />
            </Section>
          )}
          {conditional.length > 0 && (
            <Section title="Open conditions">
              <ul class="stack">
                {conditional.map((each) => (
                  <Conditions key={each.id} bulletin={each} />
                ))}
              </ul>
              <More shown={conditional.length} count={overview.conditionalCount} />
            </Section>
          )}
        </div>
        <div>
          {faults.length > 0 && (
            <Section title="Faults">
              <ul class="stack">
                {faults.map((fault) => (
                  <li key={fault} class="card padded">
                    {fault}
                  </li>
                ))}
              </ul>
            </Section>
          )}
          {unreachable.length > 0 && <Unreachable agents={unreachable} />}
          {dead.length > 0 && <DeadLetters overview={overview} />}
          {active.length > 0 && (
            <Section title="In progress" aside={<a href={hrefOf("board")}>The whole board</a>}>
              <Rows rows={active} />
            </Section>
          )}
          <Budget overview={overview} />
        </div>
      </div>
    </>
  );
}
