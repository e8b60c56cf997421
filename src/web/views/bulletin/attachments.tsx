import { useMemo, useState } from "preact/hooks";
import { describeAttachment } from "../../../account/question.ts";
import type { FullBulletin } from "../../../board/operations/results.ts";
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

function Attachment({
  bulletinId,
  attachment,
}: {
  bulletinId: string;
  attachment: FullBulletin["attachments"][number];
}) {
  const { name, digest } = attachment;
  const { api } = useConnection();
  const [text, setText] = useState<string>();
  const [problem, setProblem] = useState<string>();
  // Only when it is opened, and once: the page reads its bulletin again at every change on the board.
  async function load(): Promise<void> {
    const result = await api.call("list", { bulletinId, attachments: true });
    if (result.status === "error") setProblem(result.message);
    else setText(fullOf(result).attachments.find((each) => each.digest === digest)?.text);
  }
  return (
    <details onToggle={({ currentTarget }) => currentTarget.open && text === undefined && void load()}>
      <summary>
        <bdi>{name}</bdi> <small>{describeAttachment(attachment)}</small>
      </summary>
      {text === undefined ? <p class="muted">{problem ?? "Loading…"}</p> : <Text name={name} text={text} />}
    </details>
  );
}

export const Attachments = ({ bulletin: { id, attachments } }: { bulletin: FullBulletin }) =>
  attachments.length > 0 && (
    <Section title="Attachments">
      <div class="card padded stack attachments">
        {attachments.map((each) => (
          <Attachment key={each.digest + each.name} bulletinId={id} attachment={each} />
        ))}
      </div>
    </Section>
  );
