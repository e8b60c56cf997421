import { MORNING_TITLE, tellMorning } from "../../../account/morning.ts";
import type { Morning, MorningEntry } from "../../../account/views/schemas.ts";
import { Section } from "../../parts/states.tsx";
import { bulletinHref } from "../../route.ts";

const Entry = ({ entry: { bulletinId, subject, facts, reason } }: { entry: MorningEntry }) => (
  <li>
    {bulletinId === null ? (
      <bdi>{subject}</bdi>
    ) : (
      <a href={bulletinHref(bulletinId)} dir="auto">
        {subject}
      </a>
    )}{" "}
    <bdi class="muted">{facts}</bdi>
    {reason !== null && <blockquote dir="auto">{reason}</blockquote>}
  </li>
);

/** The page's heading says what needs you, so this gives the rest. */
export function SinceYesterday({ morning }: { morning: Morning }) {
  const { sections, closing } = tellMorning(morning);
  if (sections.length + closing.length === 0) return null;
  return (
    <Section title={MORNING_TITLE} aside={sections.length > 0 && closing.join(" ")}>
      {sections.length === 0 && <p class="card padded muted">{closing.join(" ")}</p>}
      {sections.length > 0 && (
        <div class="card padded morning">
          {sections.map(({ title, entries }) => (
            <div key={title}>
              <h3>{title}</h3>
              <ul>
                {entries.map((entry) => (
                  <Entry key={`${entry.bulletinId} ${entry.facts}`} entry={entry} />
                ))}
              </ul>
            </div>
          ))}
        </div>
      )}
    </Section>
  );
}
