import { useState } from "preact/hooks";
import { eventTone } from "../../../account/entries.ts";
import type { Tone } from "../../../account/state.ts";
import type { Ok } from "../../api.ts";
import { Section, useFirst } from "../../parts/states.tsx";
import { Time } from "../../parts/time.tsx";
import { describeDelivery, spanOf } from "../../words.ts";

interface Entry {
  at: string;
  text: string;
  detail?: string | null;
  /** What an agent said, where no answer could be read from it. */
  output?: string | null;
  tone: Tone;
  /** A wake or delivery that went as it should. */
  routine?: boolean;
}

const DELIVERY_STATES = {
  pending: "queued",
  done: "delivered",
  cancelled: "no longer needed",
  dead: "failed",
};
const SHOWN = 30;

function entriesOf({ changes, wakes, deliveries }: Ok<"timeline">): Entry[] {
  const events = changes.flatMap(({ at, by, events: happened }) =>
    happened.map(({ type, text }, index): Entry => {
      const detail = index === 0 && type !== "answered" && by ? `by ${by}` : null;
      return { at, text, detail, tone: eventTone(type) };
    }),
  );
  const woken = wakes.map(({ agentId, startedAt, endedAt, failure, tokens, output }): Entry => {
    const took = endedAt ? spanOf(Date.parse(endedAt) - Date.parse(startedAt)) : "not ended";
    return {
      at: startedAt,
      text: failure ? `Waking ${agentId} failed` : `Woke ${agentId}`,
      detail: failure ?? took + (tokens === null ? "" : `, ${tokens.toLocaleString()} tokens`),
      output,
      tone: failure ? "bad" : "plain",
      routine: !failure,
    };
  });
  // A wake's row is cancelled by the very answer that it brought. The wakes above say what happened.
  const delivered = deliveries
    .filter(({ kind, state }) => kind !== "wake" || state === "pending" || state === "dead")
    .map((delivery): Entry => {
      const { createdAt, state, error } = delivery;
      const troubled = state === "dead" || (state === "pending" && error !== null);
      return {
        at: createdAt,
        text: `${describeDelivery(delivery)}: ${DELIVERY_STATES[state]}`,
        detail: troubled ? error : null,
        tone: troubled ? "bad" : "plain",
        routine: !troubled,
      };
    });
  return [...events, ...delivered, ...woken]
    .toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .toReversed();
}

export function Timeline({ timeline }: { timeline: Ok<"timeline"> }) {
  const [everything, setEverything] = useState(true);
  const [entries, more] = useFirst(
    entriesOf(timeline).filter(({ routine }) => everything || !routine),
    SHOWN,
  );
  const postedAt = timeline.changes[0]?.at;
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
          {entries.map(({ at, text, detail, output, tone, routine }, index) => (
            <li key={index} class={routine ? "plain routine" : tone}>
              <div>
                {text} {detail && <small>{detail}</small>}
                {output && (
                  <details>
                    <summary>What it said</summary>
                    <div class="diff">{output}</div>
                  </details>
                )}
              </div>
              {at === postedAt ? (
                <Time at={at} />
              ) : (
                <time dateTime={at} title={new Date(at).toLocaleString()}>
                  +{spanOf(Date.parse(at) - Date.parse(postedAt ?? at))}
                </time>
              )}
            </li>
          ))}
        </ol>
        {more}
      </div>
    </Section>
  );
}
