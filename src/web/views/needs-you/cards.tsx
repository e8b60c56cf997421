import type { ComponentChildren } from "preact";
import { CLAIM_STATES } from "../../../account/claims.ts";
import { explainState } from "../../../account/explain.ts";
import { describeTurnout } from "../../../account/state.ts";
import type { Summary } from "../../../account/views/schemas.ts";
import { type Ok, useConnection } from "../../api.ts";
import { Icon } from "../../parts/icon.tsx";
import { Markdown } from "../../parts/markdown.tsx";
import { Agent, PositionBadge, StateBadge, Tally } from "../../parts/position.tsx";
import { Byline } from "../../parts/rows.tsx";
import { TimeLeft } from "../../parts/time.tsx";
import { bulletinHref } from "../../route.ts";

type Listed<Name extends "waiting" | "opposedLate" | "conditional"> = {
  bulletin: Ok<"overview">[Name][number];
};

interface CardProps {
  bulletin: Summary;
  /** What the link invites an operator to do. */
  invitation: string;
  silent?: number;
  unquoted?: number;
  children: ComponentChildren;
}

function Card({ bulletin, invitation, silent = 0, unquoted = 0, children }: CardProps) {
  const { api } = useConnection();
  const href = bulletinHref(bulletin.id);
  return (
    <li class="card decision">
      <div class="spread">
        <Byline bulletin={bulletin} />
        <Tally tally={bulletin.tally} options={bulletin.options} pending={silent} />
      </div>
      <h3 dir="auto">
        <a href={href}>{bulletin.topic}</a>
      </h3>
      {children}
      <div class="spread">
        <span class="byline">
          {unquoted > 0 && <span>{unquoted} more to read</span>}
          <TimeLeft bulletin={bulletin} />
        </span>
        <a class="button" href={href}>
          {api.readOnly ? "Read" : invitation} <Icon name="moved" />
        </a>
      </div>
    </li>
  );
}

const Excerpts = ({ excerpts }: Pick<Listed<"waiting">["bulletin"], "excerpts">) => (
  <>
    {excerpts.map(({ agentId, position, text }, index) => (
      <blockquote key={index} class={position === "oppose" ? "oppose" : "partial"}>
        <span class="who">
          <Agent id={agentId} /> <PositionBadge position={position} />
        </span>
        <Markdown text={text} />
      </blockquote>
    ))}
  </>
);

export function Decision({ bulletin }: Listed<"waiting">) {
  const { excerpts, standingCount, silent, late } = bulletin;
  return (
    <Card
      bulletin={bulletin}
      invitation="Read and decide"
      silent={silent.length - late.length}
      unquoted={standingCount - excerpts.length}
    >
      <p class="why">
        <StateBadge bulletin={bulletin} /> {explainState(bulletin)} {describeTurnout(bulletin, silent, late)}.
      </p>
      <Excerpts excerpts={excerpts} />
    </Card>
  );
}

export const LateObjection = ({ bulletin }: Listed<"opposedLate">) => (
  <Card
    bulletin={bulletin}
    invitation="Read and follow up"
    unquoted={bulletin.objectionCount - bulletin.excerpts.length}
  >
    <p class="why">
      <StateBadge bulletin={bulletin} /> This came after it had closed, and was not counted.
    </p>
    <Excerpts excerpts={bulletin.excerpts} />
  </Card>
);

const CONDITIONS_SHOWN = 5;

export const Conditions = ({ bulletin }: Listed<"conditional">) => (
  <Card
    bulletin={bulletin}
    invitation="Read and fulfil"
    unquoted={bulletin.conditions.length - CONDITIONS_SHOWN}
  >
    {bulletin.conditions.slice(0, CONDITIONS_SHOWN).map(({ id, raisedBy, operatorOnly, text, claim }) => (
      <blockquote key={id} class="partial">
        <span class="who">
          <Agent id={raisedBy} /> {operatorOnly && <small>Only an operator can fulfil this.</small>}
          {claim && (
            <small>
              <a href={bulletinHref(claim.id)}>A claim that it is met</a> {CLAIM_STATES[claim.status]}.
            </small>
          )}
        </span>
        <Markdown text={text} />
      </blockquote>
    ))}
  </Card>
);
