import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { type Account, giveAccount } from "../../../account/account.ts";
import { capitalize } from "../../../account/phrases.ts";
import { drawQuestion } from "../../../account/question.ts";
import type { Quote } from "../../../account/quotes.ts";
import { listRecordFacts } from "../../../account/record.ts";
import { type Fact, hasOutcome } from "../../../account/state.ts";
import { countBackers } from "../../../account/votes.ts";
import type { FullBulletin } from "../../../board/operations/results.ts";
import { ActDialog } from "../../acts/act-dialog.tsx";
import { type ActForm, fulfill, listActs, toDraftKey } from "../../acts/acts.tsx";
import { fullOf, useConnection } from "../../api.ts";
import { hasDraft } from "../../drafts.ts";
import { useQuery } from "../../live.ts";
import { Markdown } from "../../parts/markdown.tsx";
import { StateBadge } from "../../parts/position.tsx";
import { Byline, Rows } from "../../parts/rows.tsx";
import { Heading, Loaded, Section } from "../../parts/states.tsx";
import { TimeLeft } from "../../parts/time.tsx";
import { bulletinHref, hrefOf } from "../../route.ts";
import { Sections } from "./answers.tsx";
import { Attachments } from "./attachments.tsx";
import { Grid, stagesOf } from "./grid.tsx";
import { Timeline } from "./timeline.tsx";
import { Evidence } from "./evidence.tsx";

interface Props {
  bulletin: FullBulletin;
  account: Account;
  /** Missing where the page can only read. */
  begin: ((act: ActForm) => void) | undefined;
}

function Outcome({ bulletin, account, begin }: Props) {
  return (
    <div class={`outcome ${account.tone}`}>
      <div>
        <p aria-live="polite">
          <StateBadge bulletin={bulletin} /> <strong>{account.explanation}</strong>
        </p>
        <span class="byline">
          {account.turnout && <span>{account.turnout}</span>}
          <TimeLeft bulletin={bulletin} />
        </span>
        {account.remarks.map((remark) => (
          <p key={remark} class="muted">
            {remark}
          </p>
        ))}
      </div>
      {begin && (
        <div class="buttons">
          {listActs(bulletin).map((act, index) => (
            <button
              key={act.label}
              class={
                index === 0 && hasOutcome(bulletin) && bulletin.status === "open"
                  ? "button primary"
                  : "button"
              }
              type="button"
              onClick={() => begin(act)}
            >
              {act.label}
              {hasDraft(toDraftKey(act, bulletin.id)) && (
                <span class="draft" aria-hidden="true">
                  draft
                </span>
              )}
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

const LINKS: Record<string, (text: string) => string> = {
  board: (board) => hrefOf("board", { board, status: "all" }),
  follows: bulletinHref,
};

const Facts = ({ facts }: { facts: Fact[] }) => (
  <Section title="Record">
    <dl class="card padded facts">
      {facts.map(({ label, text }) => (
        <Fragment key={label}>
          <dt>{capitalize(label)}</dt>
          <dd dir="auto">{LINKS[label] ? <a href={LINKS[label](text)}>{text}</a> : text}</dd>
        </Fragment>
      ))}
    </dl>
  </Section>
);

const Question = ({ bulletin }: { bulletin: FullBulletin }) => (
  <div class="card padded stack">
    {drawQuestion(bulletin, {
      text: (text, heading) => (
        <>
          {heading && <h3>{heading}</h3>}
          <Markdown text={text} />
        </>
      ),
      options: (options) => (
        <ul class="options" aria-label="Options">
          {options.map((option) => (
            <li key={option}>
              <bdi>{option}</bdi> <small>{countBackers(bulletin, option)}</small>
            </li>
          ))}
        </ul>
      ),
      // Attachments have a section of their own, which loads each text when it is opened.
      attachments: () => null,
      evidence: (lead, exhibits) => <Evidence lead={lead} exhibits={exhibits} />,
    })}
  </div>
);

function Bulletin({ live }: { live: FullBulletin }) {
  const [reread, setReread] = useState(live);
  const bulletin = reread.version > live.version ? reread : live;
  const [act, setAct] = useState<ActForm>();
  const begin = useConnection().api.readOnly ? undefined : setAct;
  const account = giveAccount(bulletin);
  const { id, revision } = bulletin;
  const history = useQuery("timeline", { bulletinId: id });
  const related = history.data?.related ?? [];
  const fulfilButton = ({ condition }: Quote) =>
    begin &&
    !bulletin.takenBack &&
    condition?.status === "open" && (
      <button class="button" type="button" onClick={() => begin(fulfill(condition))}>
        Mark fulfilled
      </button>
    );
  return (
    <>
      <Heading title={bulletin.topic} lead={<Byline bulletin={bulletin} />} />
      <Outcome bulletin={bulletin} account={account} begin={begin} />
      <div class="columns">
        <div>
          <Section title="Question" aside={bulletin.revision > 1 && `revision ${bulletin.revision}`}>
            <Question bulletin={bulletin} />
          </Section>
          {related.length > 0 && (
            <Section title="Earlier bulletins on much the same question">
              <Rows rows={related} />
            </Section>
          )}
          <Attachments bulletin={bulletin} />
          <Grid bulletin={bulletin} stages={stagesOf(bulletin)} />
          <Sections sections={account.outcome} revision={revision} action={fulfilButton} />
          <Loaded query={history}>{(data) => <Timeline history={data} bulletin={bulletin} />}</Loaded>
          <Sections sections={account.entries.toReversed()} revision={revision} />
        </div>
        <div>
          <Facts facts={[{ label: "id", text: id }, ...account.facts, ...listRecordFacts(bulletin)]} />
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
