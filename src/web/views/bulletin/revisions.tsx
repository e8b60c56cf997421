import { diffWordsWithSpace } from "diff";
import { useMemo } from "preact/hooks";
import type { DecisionRecord } from "../../../views/record.ts";
import { Time } from "../../parts/time.tsx";

type Revision = DecisionRecord["revisions"][number];

const DIFF_MS = 300;
const SHORT_GAP = /^[ ,.]*(\w{1,3} )?$/;

const textOf = ({ topic, body, options }: Revision): string =>
  [topic, body, options.map((option) => `Option: ${option}`).join("\n")].filter(Boolean).join("\n\n");

interface Run {
  removed: string;
  added: string;
  same: string;
}

/** Changes with no more than a short word between them read better as one. */
function runsOf(before: string, after: string): Run[] {
  const changes = diffWordsWithSpace(before, after, { timeout: DIFF_MS });
  if (!changes) return [{ removed: before, added: after, same: "" }];
  const runs: Run[] = [];
  let run: Run = { removed: "", added: "", same: "" };
  for (const [index, { value, added, removed }] of changes.entries()) {
    const between = index > 0 && index < changes.length - 1;
    if (!added && !removed && !(between && SHORT_GAP.test(value))) {
      runs.push({ ...run, same: value });
      run = { removed: "", added: "", same: "" };
      continue;
    }
    if (!added) run.removed += value;
    if (!removed) run.added += value;
  }
  return [...runs, run];
}

function Diff({ before, after }: { before: string; after: string }) {
  const runs = useMemo(() => runsOf(before, after), [before, after]);
  return (
    <p class="diff" dir="auto">
      {runs.map(({ removed, added, same }) => [
        removed && <del>{removed}</del>,
        added && <ins>{added}</ins>,
        same,
      ])}
    </p>
  );
}

/** Each revision after the first of `revisions`, against the one before it; the latest first. */
export const Revisions = ({ revisions }: { revisions: Revision[] }) => (
  <ul class="card answers">
    {revisions
      .flatMap((revision, index) => {
        const before = revisions[index - 1];
        if (!before) return [];
        return (
          <li key={revision.revision} class="answer">
            <div class="spread">
              <strong>Revision {revision.revision}</strong>
              <span class="byline">
                <span>by {revision.by}</span>
                <Time at={revision.at} />
              </span>
            </div>
            {revision.note && (
              <p class="muted" dir="auto">
                {revision.note}
              </p>
            )}
            <Diff before={textOf(before)} after={textOf(revision)} />
          </li>
        );
      })
      .toReversed()}
  </ul>
);
