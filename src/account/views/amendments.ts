import { diffLines, structuredPatch } from "diff";
import { clip } from "../../common/clip.ts";
import { type Bulletin, listAttached, optionsOf } from "../../core/bulletin.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import type { Attachment } from "../../core/text-key.ts";
import type { StoredRevision } from "../../store/load-bulletins.ts";
import { inline } from "../phrases.ts";
import { compareAttachments } from "../question.ts";
import type { AmendmentView } from "./schemas.ts";

export interface Wording {
  topic: string;
  options: string[];
  body: string;
}

/** Past this many changed lines a diff is slow to make and no easier to read than the new text. */
const MAX_EDITS = 400;

const mark = (sign: string, text: string): string[] =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => `${sign} ${line}`);

/** What an amendment removed (`-`) and added (`+`), by line. */
function changesBetween(before: Wording, after: Wording): string {
  const flatten = ({ topic, options, body }: Wording): string =>
    [`Topic: ${topic}`, ...options.map((option) => `Option: ${option}`), `${body}\n`].join("\n");
  const parts = diffLines(flatten(before), flatten(after), { maxEditLength: MAX_EDITS });
  if (!parts) return "(Rewritten throughout.)";
  return parts
    .flatMap(({ added, removed, value }) => (added || removed ? mark(added ? "+" : "-", value) : []))
    .join("\n");
}

const FILE_HEADING = "diff --git ";

/** What differs between two texts, with the lines around it. In a diff, each place is put under its file's heading. */
function compareTexts(before: string, after: string): string {
  // One added line renumbers all that follow it in a diff, which is no change to read.
  const [old = "", now = ""] = [before, after].map((text) => text.replace(/^@@ -[\d,]+ \+[\d,]+ @@/gm, "@@"));
  const patch = structuredPatch("", "", old, now, "", "", { context: 2, maxEditLength: MAX_EDITS });
  if (!patch) return "(Rewritten throughout.)";
  const rows = now.split("\n");
  return patch.hunks
    .flatMap(({ newStart, lines }) => [
      rows.slice(0, newStart - 1).findLast((row) => row.startsWith(FILE_HEADING)) ?? "…",
      ...lines.map((line) => `${line.charAt(0)} ${line.slice(1)}`),
    ])
    .join("\n");
}

/** What differs within each attachment that both lists have. */
export const compareAttachedTexts = (before: Attachment[], after: Attachment[]): string =>
  after
    .flatMap(({ name, text }) => {
      const earlier = before.find((each) => each.name === name);
      const changes = earlier && earlier.text !== text && compareTexts(earlier.text, text);
      return changes ? `In ${inline(name)}:\n${changes}` : [];
    })
    .join("\n\n");

const CHANGES_KEPT = 2000;

/** The lines that the amendment which made `revision` removed and added. */
export function describeChanges(bulletin: Bulletin, texts: StoredRevision[], revision: number): string {
  const [before, after] = texts
    .slice(revision - 2, revision)
    .map((text) => ({ ...text, options: optionsOf(bulletin, text.revision) }));
  if (!before || !after) return "";
  const attached = compareAttachments(listAttached(bulletin, revision - 1), listAttached(bulletin, revision));
  return [...attached, changesBetween(before, after)].filter(Boolean).join("\n");
}

/** The list leaves out a revision that only put the same text again. */
export function listAmendments(bulletin: Bulletin, texts: StoredRevision[]): AmendmentView[] {
  // Comparing long texts is too slow for every read, and only an escalation quotes the result.
  const compared = bulletin.escalation !== null && protocolOf(bulletin).poster.answersObjections;
  return bulletin.revisions.flatMap(({ digest, by }, at, all) => {
    if (at === 0 || digest === all[at - 1]?.digest) return [];
    const changes = compared ? describeChanges(bulletin, texts, at + 1) : null;
    return {
      revision: at + 1,
      by: by.id,
      note: texts[at]?.note ?? null,
      changes: changes && clip(changes, CHANGES_KEPT),
    };
  });
}
