import { useState } from "preact/hooks";
import type { FullBulletin } from "../../../board/results.ts";
import { protocolOf } from "../../../core/protocols/index.ts";
import { backersOf } from "../../../text/options.ts";
import { plural } from "../../../text/quote.ts";
import { meaningOf } from "../../../text/wording.ts";
import { ActDialog } from "../../acts/act-dialog.tsx";
import { type Act, actsOn, fulfill } from "../../acts/acts.tsx";
import { fullOf, useConnection } from "../../api.ts";
import { useQuery } from "../../live.ts";
import { Markdown } from "../../parts/markdown.tsx";
import { Agent, StateBadge } from "../../parts/position.tsx";
import { Byline } from "../../parts/rows.tsx";
import { Heading, Loaded, Section } from "../../parts/states.tsx";
import { TimeLeft } from "../../parts/time.tsx";
import { bulletinHref, hrefOf } from "../../route.ts";
import { spanOf, stateOf, turnoutOf } from "../../words.ts";
import { OtherAnswers, Standing } from "./answers.tsx";
import { Grid } from "./grid.tsx";
import { Revisions } from "./revisions.tsx";
import { stagesOf } from "./stages.ts";
import { Timeline } from "./timeline.tsx";

interface Props {
  bulletin: FullBulletin;
  /** Missing where the page can only read. */
  begin: ((act: Act) => void) | undefined;
}

function explain(bulletin: FullBulletin): string {
  if (bulletin.waitingOn === "poster")
    return `${bulletin.createdBy} may accept the reservations, amend or withdraw.`;
  return (
    meaningOf(bulletin) ||
    (protocolOf(bulletin).advises
      ? "The poster decides, with the advice in hand."
      : protocolOf(bulletin).stakes)
  );
}

function Outcome({ bulletin, begin }: Props) {
  const { closedBy, choice } = bulletin;
  return (
    <div class={`outcome ${stateOf(bulletin).tone}`}>
      <div>
        <p aria-live="polite">
          <StateBadge bulletin={bulletin} /> <strong>{explain(bulletin)}</strong>
        </p>
        <span class="byline">
          {protocolOf(bulletin).asksForAnswers && <span>{turnoutOf(bulletin)}</span>}
          {choice && (
            <span>
              Chose{" "}
              <strong>
                <bdi>{choice}</bdi>
              </strong>
            </span>
          )}
          <TimeLeft bulletin={bulletin} />
          {closedBy && <span>Closed by {closedBy.name}</span>}
        </span>
        {closedBy?.note && <Markdown text={closedBy.note} />}
      </div>
      {begin && (
        <div class="buttons">
          {actsOn(bulletin).map((act, index) => (
            <button
              key={act.label}
              class={index === 0 && bulletin.waitingOn === "operator" ? "button primary" : "button"}
              type="button"
              onClick={() => begin(act)}
            >
              {act.label}
            </button>
          ))}
          {bulletin.status === "closed" && (
            <a class="button" href={hrefOf("new", { parent: bulletin.id })}>
              Follow up
            </a>
          )}
        </div>
      )}
    </div>
  );
}

const Conditions = ({ bulletin, begin }: Props) => (
  <Section
    title="Conditions"
    aside={bulletin.openConditions > 0 && "It is not approved until each is fulfilled"}
  >
    <ul class="card answers">
      {bulletin.conditions.map((condition) => (
        <li key={condition.id} class="answer">
          <div class="spread">
            <span class="who">
              <Agent id={condition.raisedBy} />
              <span class={`badge ${condition.status === "open" ? "warn" : "good"}`}>
                {condition.id}: {condition.status}
              </span>
            </span>
            {begin && condition.status === "open" && (
              <button class="button" type="button" onClick={() => begin(fulfill(condition))}>
                Mark fulfilled
              </button>
            )}
          </div>
          <Markdown text={condition.text} />
          {condition.note && (
            <p class="muted" dir="auto">
              {condition.fulfilledBy}: {condition.note}
            </p>
          )}
        </li>
      ))}
    </ul>
  </Section>
);

const Facts = ({ bulletin: { id, board, parentId, record } }: { bulletin: FullBulletin }) => (
  <Section title="Record">
    <div class="card padded stack">
      <dl class="facts">
        <dt>Id</dt>
        <dd>{id}</dd>
        <dt>Board</dt>
        <dd>
          <a href={hrefOf("board", { board, status: "all" })}>{board}</a>
        </dd>
        {parentId && (
          <>
            <dt>Follows</dt>
            <dd>
              <a href={bulletinHref(parentId)}>{parentId}</a>
            </dd>
          </>
        )}
        <dt>Answers</dt>
        <dd>{record.sealed ? "Sealed until each round ends" : "Never sealed"}</dd>
        {record.durationMs !== null && (
          <>
            <dt>Took</dt>
            <dd>{spanOf(record.durationMs)}</dd>
          </>
        )}
        <dt>Wakes</dt>
        <dd>
          {record.wakes}
          {record.tokens !== null && `, using ${record.tokens.toLocaleString()} tokens`}
        </dd>
      </dl>
      {record.modelNote && <p class="muted">{record.modelNote}</p>}
    </div>
  </Section>
);

function History({ id }: { id: string }) {
  const timeline = useQuery("timeline", { bulletinId: id });
  return <Loaded query={timeline}>{(data) => <Timeline timeline={data} />}</Loaded>;
}

function Bulletin({ live }: { live: FullBulletin }) {
  const [reread, setReread] = useState(live);
  const bulletin = reread.version > live.version ? reread : live;
  const [act, setAct] = useState<Act>();
  const begin = useConnection().api.readOnly ? undefined : setAct;
  const stages = stagesOf(bulletin);
  return (
    <>
      <Heading title={bulletin.topic} lead={<Byline bulletin={bulletin} />} />
      <Outcome bulletin={bulletin} begin={begin} />
      <div class="columns">
        <div>
          <Section title="Question" aside={bulletin.revision > 1 && `revision ${bulletin.revision}`}>
            <div class="card padded stack">
              <Markdown text={bulletin.body} />
              {bulletin.options.length > 0 && (
                <ul class="options" aria-label="Options">
                  {bulletin.options.map((option) => (
                    <li key={option}>
                      <bdi>{option}</bdi> <small>{plural(backersOf(bulletin, option).length, "vote")}</small>
                    </li>
                  ))}
                </ul>
              )}
            </div>
          </Section>
          <Grid bulletin={bulletin} stages={stages} />
          <Standing bulletin={bulletin} />
          {bulletin.conditions.length > 0 && <Conditions bulletin={bulletin} begin={begin} />}
          {bulletin.revision > 1 && (
            <Section title="Revisions">
              <Revisions revisions={bulletin.record.revisions} />
            </Section>
          )}
          <OtherAnswers bulletin={bulletin} stages={stages} />
        </div>
        <div>
          <Facts bulletin={bulletin} />
          <History id={bulletin.id} />
        </div>
      </div>
      {act && <ActDialog act={act} bulletin={bulletin} reread={setReread} closed={() => setAct(undefined)} />}
    </>
  );
}

export function BulletinView({ id }: { id: string }) {
  const listing = useQuery("list", { bulletinId: id });
  return <Loaded query={listing}>{(data) => <Bulletin live={fullOf(data)} />}</Loaded>;
}
