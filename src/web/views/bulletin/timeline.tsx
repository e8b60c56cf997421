import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatDollars } from "../../../account/bill.ts";
import { eventTone } from "../../../account/entries.ts";
import { capitalize, listNames } from "../../../account/phrases.ts";
import { gist, positionTone } from "../../../account/quotes.ts";
import type { Tone } from "../../../account/state.ts";
import type { AnswerView } from "../../../account/views/schemas.ts";
import type { FullBulletin } from "../../../board/operations/results.ts";
import { clip } from "../../../common/clip.ts";
import { answerKeyOf } from "../../../core/bulletin.ts";
import { standingOf } from "../../../core/tally.ts";
import type { Ok } from "../../api.ts";
import { Section, useFirst } from "../../parts/states.tsx";
import { Time } from "../../parts/time.tsx";
import { describeDelivery, spanOf } from "../../words.ts";
import { RevisionDiff } from "./revisions.tsx";

export interface Entry {
  at: string;
  text: string;
  detail?: string | null;
  /** Shown beneath it: someone's words, or how the text changed. */
  content?: ComponentChildren;
  tone: Tone;
  /** A `step` is never folded away. `routine` is a wake or delivery that went as it should. */
  weight: "step" | "minor" | "routine";
}

type History = Ok<"timeline">;
type Event = History["changes"][number]["events"][number];

const GIST_CHARS = 280;
const DELIVERY_STATES = {
  pending: "queued",
  done: "delivered",
  cancelled: "no longer needed",
  dead: "failed",
};

const Words = ({ text }: { text: string }) => (
  <blockquote class="diff" dir="auto">
    {text}
  </blockquote>
);

function showAnswer(answer: AnswerView): Partial<Entry> {
  const pushesBack = answer.position === "oppose" || answer.position === "partial";
  return {
    tone: positionTone(answer.position),
    weight: "minor",
    content: pushesBack && <Words text={clip(gist(answer), GIST_CHARS)} />,
  };
}

/** `earlier` holds the answers given until then. */
function showAmendment(
  revision: number,
  { id, record }: FullBulletin,
  earlier: AnswerView[],
): ComponentChildren {
  const [before, after] = record.revisions.slice(revision - 2, revision);
  const objectors = standingOf(earlier).map(({ agentId }) => agentId);
  if (!before || !after) return null;
  return (
    <>
      {objectors.length > 0 && <small>After objections or reservations from {listNames(objectors)}.</small>}
      {after.note && <Words text={after.note} />}
      <RevisionDiff bulletinId={id} before={before} after={after} />
    </>
  );
}

function listChanges({ changes }: History, bulletin: FullBulletin): Entry[] {
  const answers = new Map(
    [...bulletin.responses, ...bulletin.critiques].map((each) => [answerKeyOf(each), each]),
  );
  const earlier: AnswerView[] = [];
  function show(event: Event): Partial<Entry> {
    const answer = event.answer && answers.get(answerKeyOf(event.answer));
    if (answer) {
      earlier.push(answer);
      return showAnswer(answer);
    }
    if (event.revision) return { content: showAmendment(event.revision, bulletin, earlier) };
    return { content: event.note && <Words text={event.note} /> };
  }
  let latest = "";
  return changes.flatMap(({ at, by, events }) => {
    // Changes come in their true order, which the clocks of two machines must not upset.
    if (at > latest) latest = at;
    return events.map((event, index): Entry => ({
      at: latest,
      text: event.type === "escalated" ? capitalize(event.text) : event.text,
      detail: index === 0 && !event.answer && by ? `by ${by}` : null,
      tone: eventTone(event.type),
      weight: "step",
      ...show(event),
    }));
  });
}

const listWakes = ({ wakes }: History): Entry[] =>
  wakes.map(({ agentId, startedAt, endedAt, failure, tokens, usage, output }) => {
    const took = endedAt ? spanOf(Date.parse(endedAt) - Date.parse(startedAt)) : "not ended";
    return {
      at: startedAt,
      text: failure ? `Waking ${agentId} failed` : `Woke ${agentId}`,
      detail: [
        failure ?? took,
        tokens !== null && `${tokens.toLocaleString()} tokens`,
        usage.cost !== null && formatDollars(usage.cost),
      ]
        .filter(Boolean)
        .join(" · "),
      content: output && (
        <details>
          <summary>What it said</summary>
          <Words text={output} />
        </details>
      ),
      tone: failure ? "bad" : "plain",
      weight: failure ? "minor" : "routine",
    };
  });

// A wake's row is cancelled by the very answer that it brought. The wakes themselves say what happened.
const listDeliveries = ({ deliveries }: History): Entry[] =>
  deliveries
    .filter(({ kind, state }) => kind !== "wake" || state === "pending" || state === "dead")
    .map((delivery) => {
      const { createdAt, state, error } = delivery;
      const troubled = state === "dead" || (state === "pending" && error !== null);
      return {
        at: createdAt,
        text: `${describeDelivery(delivery)}: ${DELIVERY_STATES[state]}`,
        detail: troubled ? error : null,
        tone: troubled ? "bad" : "plain",
        weight: troubled ? "minor" : "routine",
      };
    });

/** Each kind of thing that the timeline shows. At one moment, they come in this order. */
const SOURCES: ((history: History, bulletin: FullBulletin) => Entry[])[] = [
  listChanges,
  listDeliveries,
  listWakes,
];

/** Oldest first. */
const listEntries = (history: History, bulletin: FullBulletin): Entry[] =>
  SOURCES.flatMap((list) => list(history, bulletin)).toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));

const LESSER_SHOWN = 40;

/** How the proposal changed and why, from its posting on. */
export function Timeline({ history, bulletin }: { history: Ok<"timeline">; bulletin: FullBulletin }) {
  const [everything, setEverything] = useState(false);
  const entries = listEntries(history, bulletin).filter(({ weight }) => everything || weight !== "routine");
  // A long timeline is folded, and the fold must hide assent before dissent.
  const lesser = entries
    .filter(({ weight }) => weight !== "step")
    .toSorted((a, b) => Number(!a.content) - Number(!b.content));
  const [first, more] = useFirst(lesser, LESSER_SHOWN);
  const folded = new Set(lesser.slice(first.length));
  const postedAt = history.changes[0]?.at;
  const toggle = (
    <label class="toggle">
      <input type="checkbox" checked={everything} onChange={() => setEverything(!everything)} /> Wakes and
      deliveries
    </label>
  );
  return (
    <Section title="Timeline" aside={toggle}>
      <div class="card padded">
        <ol class="timeline">
          {entries
            .filter((entry) => !folded.has(entry))
            .map(({ at, text, detail, content, tone, weight }, index) => (
              <li key={index} class={`${tone} ${weight}`}>
                <div>
                  <span>{text}</span> {detail && <small>{detail}</small>}
                </div>
                {index === 0 || !postedAt ? (
                  <Time at={at} />
                ) : (
                  <time dateTime={at} title={new Date(at).toLocaleString()}>
                    +{spanOf(Date.parse(at) - Date.parse(postedAt))}
                  </time>
                )}
                {content && <div class="content">{content}</div>}
              </li>
            ))}
        </ol>
        {more}
      </div>
    </Section>
  );
}
