import type { ComponentChildren } from "preact";
import { STANDING } from "../../../account/account.ts";
import { describeStage, type Quote, type Section as Quotes } from "../../../account/quotes.ts";
import { answerKeyOf } from "../../../core/bulletin.ts";
import type { AnswerView } from "../../../account/views/schemas.ts";
import { Markdown } from "../../parts/markdown.tsx";
import { Agent, PositionBadge } from "../../parts/position.tsx";
import { Section } from "../../parts/states.tsx";
import { Time } from "../../parts/time.tsx";
import { bulletinHref } from "../../route.ts";
import { knownPosition } from "../../words.ts";

export const answerId = (answer: AnswerView): string =>
  `answer-${encodeURIComponent(answerKeyOf(answer).toWellFormed())}`;

export function Answer({ answer, id, note }: { answer: AnswerView; id?: string; note?: string }) {
  const { agentId, position, choice, body, reservations, late, replaced, model, timestamp } = answer;
  return (
    <li class={`answer ${knownPosition(position) ?? "comment"}`} id={id} tabIndex={-1}>
      <div class="spread">
        <span class="who">
          <Agent id={agentId} /> <PositionBadge position={position} />
          {choice && (
            <span>
              for{" "}
              <strong>
                <bdi>{choice}</bdi>
              </strong>
            </span>
          )}
        </span>
        <span class="byline">
          {note && <span>{note}</span>}
          {(late || replaced) && <span>not counted</span>}
          {model && <span>{model}</span>}
          {timestamp && <Time at={timestamp} />}
        </span>
      </div>
      <Markdown text={body} />
      {reservations && (
        <div class="reservations">
          <strong>Reservations</strong>
          <Markdown text={reservations} />
        </div>
      )}
    </li>
  );
}

interface SectionsProps {
  sections: Quotes[];
  revision: number;
  /** A button to go beside a quote's heading. */
  action?(quote: Quote): ComponentChildren;
}

export const Sections = ({ sections, revision, action }: SectionsProps) => (
  <>
    {sections.map(({ title, quotes }) => (
      <Section key={title} title={title}>
        <ul class={title === STANDING ? "card answers standing" : "card answers"}>
          {quotes.map((quote) =>
            quote.answer ? (
              <Answer
                key={quote.heading}
                answer={quote.answer}
                {...(!quote.answer.bulletinId && { id: answerId(quote.answer) })}
                note={describeStage(quote.answer, revision)}
              />
            ) : (
              <li key={quote.heading} class="answer">
                <div class="spread">
                  <bdi class={`badge ${quote.tone}`}>{quote.heading}</bdi>
                  {action?.(quote)}
                </div>
                {quote.condition?.claim && (
                  <a href={bulletinHref(quote.condition.claim.id)}>Read the claim</a>
                )}
                {quote.verbatim ? <pre class="verbatim">{quote.text}</pre> : <Markdown text={quote.text} />}
              </li>
            ),
          )}
        </ul>
      </Section>
    ))}
  </>
);
