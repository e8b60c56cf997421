import { keyOf } from "../../../core/bulletin.ts";
import { answerNoun } from "../../../text/wording.ts";
import type { AnswerView, Detail } from "../../../views/schemas.ts";
import { Markdown } from "../../parts/markdown.tsx";
import { Agent, PositionBadge } from "../../parts/position.tsx";
import { Section } from "../../parts/states.tsx";
import { Time } from "../../parts/time.tsx";
import { knownPosition } from "../../words.ts";
import { rankOf, type Stage } from "./stages.ts";

export const answerId = (answer: AnswerView): string =>
  `answer-${encodeURIComponent(keyOf(answer).toWellFormed())}`;

export function Answer({ answer, id, note }: { answer: AnswerView; id?: string; note?: string }) {
  const { agentId, position, choice, body, reservations, late, model, timestamp } = answer;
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
          {late && <span>late, not counted</span>}
          {model && <span>{model}</span>}
          {timestamp && <Time at={timestamp} />}
        </span>
      </div>
      <Markdown text={body} />
      {reservations && (
        <div class="reservations">
          <strong>But</strong>
          <Markdown text={reservations} />
        </div>
      )}
    </li>
  );
}

export function Standing({ bulletin: { standing, revision } }: { bulletin: Detail }) {
  if (standing.length === 0) return null;
  return (
    <Section title="Objections and reservations" aside={`${standing.length} standing`}>
      <ul class="card answers standing">
        {standing.map((answer) => (
          <Answer
            key={keyOf(answer)}
            answer={answer}
            id={answerId(answer)}
            note={
              answerNoun(answer.round) + (answer.revision < revision ? ` to revision ${answer.revision}` : "")
            }
          />
        ))}
      </ul>
    </Section>
  );
}

/** Every answer that `Standing` does not show, the latest round first. */
export function OtherAnswers({ bulletin, stages }: { bulletin: Detail; stages: Stage[] }) {
  const standing = new Set(bulletin.standing.map(keyOf));
  return (
    <>
      {stages.toReversed().map(({ label, answers }) => {
        const others = answers
          .filter((answer) => !standing.has(keyOf(answer)))
          .toSorted((a, b) => rankOf(a) - rankOf(b));
        const above = answers.length - others.length;
        return (
          others.length > 0 && (
            <Section key={label} title={label} aside={above > 0 && `and ${above} above`}>
              <ul class="card answers">
                {others.map((answer) => (
                  <Answer key={keyOf(answer)} answer={answer} id={answerId(answer)} />
                ))}
              </ul>
            </Section>
          )
        );
      })}
    </>
  );
}
