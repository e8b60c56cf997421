import { useState } from "preact/hooks";
import type { FullBulletin } from "../../../board/operations/results.ts";
import type { Ok } from "../../api.ts";
import { Section, useFirst } from "../../parts/states.tsx";
import { Time } from "../../parts/time.tsx";
import { spanOf } from "../../words.ts";
import { listEntries } from "./timeline-entries.tsx";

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
