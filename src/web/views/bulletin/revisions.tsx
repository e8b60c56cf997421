import { diffWordsWithSpace } from "diff";
import { useMemo, useState } from "preact/hooks";
import { compareAttachments, withoutAttachments, writePlainly } from "../../../account/question.ts";
import type { DecisionRecord } from "../../../account/views/record.ts";
import { EarlierAttachments } from "./attachments.tsx";

type Revision = DecisionRecord["revisions"][number];

const DIFF_MS = 300;
const CONTEXT_CHARS = 120;
const SHORT_GAP = /^[ ,.]*(\w{1,3} )?$/;

const textOf = (revision: Revision): string =>
  [revision.topic, ...writePlainly(withoutAttachments(revision))].filter(Boolean).join("\n\n");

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

const shorten = (same: string) =>
  same.length > 3 * CONTEXT_CHARS
    ? [
        same.slice(0, CONTEXT_CHARS).toWellFormed(),
        <small key="gap"> […] </small>,
        same.slice(-CONTEXT_CHARS).toWellFormed(),
      ]
    : same;

interface Props {
  bulletinId: string;
  before: Revision;
  after: Revision;
}

export function RevisionDiff({ bulletinId, before, after }: Props) {
  const [was, is] = [textOf(before), textOf(after)];
  const runs = useMemo(() => runsOf(was, is), [was, is]);
  const [whole, setWhole] = useState(false);
  const isLong = was !== is && runs.some(({ same }) => same.length > 3 * CONTEXT_CHARS);
  return (
    <div>
      {compareAttachments(before.attachments, after.attachments).map((change) => (
        <p key={change}>{change}</p>
      ))}
      <EarlierAttachments bulletinId={bulletinId} before={before.attachments} after={after.attachments} />
      {was !== is && (
        <p class="diff revised" dir="auto">
          {runs.map(({ removed, added, same }) => [
            removed && <del>{removed}</del>,
            added && <ins>{added}</ins>,
            whole ? same : shorten(same),
          ])}
        </p>
      )}
      {isLong && !whole && (
        <button class="link" type="button" onClick={() => setWhole(true)}>
          Show the unchanged text too
        </button>
      )}
    </div>
  );
}
