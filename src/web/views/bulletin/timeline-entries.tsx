import { formatDollars } from "../../../account/bill.ts";
import type { ComponentChildren } from "preact";
import { eventTone } from "../../../account/entries.ts";
import { capitalize, listNames } from "../../../account/phrases.ts";
import { gist, positionTone } from "../../../account/quotes.ts";
import type { Tone } from "../../../account/state.ts";
import type { FullBulletin } from "../../../board/operations/results.ts";
import { clip } from "../../../common/clip.ts";
import { keyOf } from "../../../core/bulletin.ts";
import { standingOf } from "../../../core/standing.ts";
import type { AnswerView } from "../../../account/views/schemas.ts";
import type { Ok } from "../../api.ts";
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
function showAmendment(revision: number, { record }: FullBulletin, earlier: AnswerView[]): ComponentChildren {
  const [before, after] = record.revisions.slice(revision - 2, revision);
  const objectors = standingOf(earlier).map(({ agentId }) => agentId);
  if (!before || !after) return null;
  return (
    <>
      {objectors.length > 0 && <small>After objections or reservations from {listNames(objectors)}.</small>}
      {after.note && <Words text={after.note} />}
      <RevisionDiff before={before} after={after} />
    </>
  );
}

function listChanges({ changes }: History, bulletin: FullBulletin): Entry[] {
  const answers = new Map([...bulletin.responses, ...bulletin.critiques].map((each) => [keyOf(each), each]));
  const earlier: AnswerView[] = [];
  function show(event: Event): Partial<Entry> {
    const answer = event.answer && answers.get(keyOf(event.answer));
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
export const listEntries = (history: History, bulletin: FullBulletin): Entry[] =>
  SOURCES.flatMap((list) => list(history, bulletin)).toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
