import { diffWordsWithSpace } from "diff";

const DIFF_MS = 1000;

interface Edit {
  start: number;
  end: number;
  text: string;
}

function listEdits(base: string, edited: string): Edit[] {
  const changes = diffWordsWithSpace(base, edited, { timeout: DIFF_MS });
  if (!changes) return [{ start: 0, end: base.length, text: edited }];
  const edits: Edit[] = [];
  let at = 0;
  for (const { value, added, removed } of changes) {
    const end = added ? at : at + value.length;
    if (added || removed) {
      const open = edits.at(-1)?.end === at ? edits.pop() : undefined;
      edits.push({ start: open?.start ?? at, end, text: (open?.text ?? "") + (added ? value : "") });
    }
    at = end;
  }
  return edits;
}

/** Both people's edits of `base` in one text. Null where they changed the same words, which only a person can settle. */
export function mergeEdits(base: string, mine: string, theirs: string): string | null {
  const edits = [...listEdits(base, mine), ...listEdits(base, theirs)].toSorted((a, b) => a.start - b.start);
  let merged = "";
  let last: Edit | undefined;
  for (const edit of edits) {
    if (last?.start === edit.start && last.end === edit.end && last.text === edit.text) continue;
    if (last && edit.start <= last.end) return null;
    merged += base.slice(last?.end ?? 0, edit.start) + edit.text;
    last = edit;
  }
  return merged + base.slice(last?.end ?? 0);
}
