import { structuredPatch } from "diff";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { describeAttachment } from "../../../account/question.ts";
import type { FullBulletin } from "../../../board/operations/results.ts";
import type { Failure } from "../../../board/operation.ts";
import { fullOf, useConnection } from "../../api.ts";
import { Section } from "../../parts/states.tsx";

export interface Run {
  kind: "added" | "removed" | "heading" | "hunk" | "same";
  text: string;
}

const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/**
 * Runs of lines of one kind. A line is added or removed only within the lengths that its hunk gives,
 * so a list in a plain file is not coloured, and nor is a removed "-- comment" taken for a heading.
 */
function splitDiff(text: string): Run[] {
  const isDiff = /^@@ -\d/m.test(text);
  const runs: Run[] = [];
  let [oldLeft, newLeft] = [0, 0];

  function classify(line: string): Run["kind"] {
    const hunk = HUNK.exec(line);
    if (hunk) {
      [oldLeft, newLeft] = [Number(hunk[1] ?? 1), Number(hunk[2] ?? 1)];
      return "hunk";
    }
    if (oldLeft <= 0 && newLeft <= 0) return isDiff && /^(diff|---|\+\+\+) /.test(line) ? "heading" : "same";
    if (line.startsWith("\\")) return "same";
    if (!line.startsWith("+")) oldLeft -= 1;
    if (!line.startsWith("-")) newLeft -= 1;
    if (line.startsWith("+")) return "added";
    return line.startsWith("-") ? "removed" : "same";
  }

  for (const line of text.split(/(?<=\n)/)) {
    const [kind, last] = [classify(line), runs.at(-1)];
    if (last?.kind === kind) last.text += line;
    else runs.push({ kind, text: line });
  }
  return runs;
}

const TAGS = { added: "ins", removed: "del", heading: "strong", hunk: "small", same: "span" } as const;

function Text({ name, text }: { name: string; text: string }) {
  const runs = useMemo(() => splitDiff(text), [text]);
  return (
    // The text scrolls, so a keyboard must be able to reach it.
    <pre class="attached" role="group" aria-label={name} tabIndex={0}>
      {runs.map((run, index) => {
        const Tag = TAGS[run.kind];
        return <Tag key={index}>{run.text}</Tag>;
      })}
    </pre>
  );
}

type Label = FullBulletin["attachments"][number];

interface FoldedProps {
  name: string;
  about: ComponentChildren;
  read(): Promise<string | Failure>;
}

/** Reads its text only when it is opened, and once: the page reads its bulletin again at every change on the board. */
function Folded({ name, about, read }: FoldedProps) {
  const [text, setText] = useState<string | Failure>();
  const isRead = typeof text === "string";
  return (
    <details onToggle={({ currentTarget }) => currentTarget.open && !isRead && void read().then(setText)}>
      <summary>
        <bdi>{name}</bdi> <small>{about}</small>
      </summary>
      {isRead ? <Text name={name} text={text} /> : <p class="muted">{text?.message ?? "Loading…"}</p>}
    </details>
  );
}

const findText = (attachments: Label[], { digest }: Label): string =>
  attachments.find((each) => each.digest === digest)?.text ?? "";

export function Attachments({ bulletin: { id, attachments } }: { bulletin: FullBulletin }) {
  const { api } = useConnection();
  async function read(label: Label): Promise<string | Failure> {
    const result = await api.call("list", { bulletinId: id, attachments: true });
    return result.status === "error" ? result : findText(fullOf(result).attachments, label);
  }
  return (
    attachments.length > 0 && (
      <Section title="Attachments">
        <div class="card padded stack attachments">
          {attachments.map((each) => (
            <Folded
              key={each.digest + each.name}
              name={each.name}
              about={describeAttachment(each)}
              read={() => read(each)}
            />
          ))}
        </div>
      </Section>
    )
  );
}

const DIFF_MS = 1000;

function writeDiff(before: string, after: string): string {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: DIFF_MS });
  if (!patch) return "It was rewritten throughout.";
  return patch.hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ])
    .join("\n");
}

interface EarlierProps {
  bulletinId: string;
  before: Label[];
  after: Label[];
}

/** Each file that an amendment removed or replaced, and how its replacement differs. */
export function EarlierAttachments({ bulletinId, before, after }: EarlierProps) {
  const { api } = useConnection();
  async function read(was: Label, is?: Label): Promise<string | Failure> {
    const result = await api.call("export", { bulletinId });
    if (result.status === "error") return result;
    const all = result.bulletins
      .flatMap(({ record }) => record.revisions)
      .flatMap((each) => each.attachments);
    return is ? writeDiff(findText(all, was), findText(all, is)) : findText(all, was);
  }
  return (
    <div class="attachments">
      {before.map((was) => {
        const is = after.find(({ name }) => name === was.name);
        if (is?.digest === was.digest) return null;
        return [
          is && <Folded key={is.digest} name={was.name} about="what changed" read={() => read(was, is)} />,
          <Folded key={was.digest} name={was.name} about="as it was" read={() => read(was)} />,
        ];
      })}
    </div>
  );
}
