import { diffWordsWithSpace } from "diff";
import { useContext, useLayoutEffect } from "preact/hooks";
import { ACTIONS } from "../../board/operations/act-fields.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import { DraftContext, type Typed, useTyped } from "../drafts.ts";
import { DeclaredFields } from "../parts/declared-fields.tsx";
import { Field } from "../parts/form.tsx";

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

const { fields } = ACTIONS.amend;
const PARTS = ["topic", "body", "options"] as const;

type Wording = Pick<FullBulletin, (typeof PARTS)[number]>;

/** As the controls hold it: they drop line breaks from a line, and turn CRLF into LF. */
const toTexts = ({ topic, body, options }: Wording) => ({
  topic: topic.replace(/[\r\n]/g, ""),
  body: body.replace(/\r\n?/g, "\n"),
  options: options.join("\n"),
});

/** Carries what was typed over to the present text. What cannot be carried over is set aside, never lost. */
function carryOver(typed: Typed, from: Wording, to: FullBulletin): Typed {
  const [base, theirs] = [toTexts(from), toTexts(to)];
  const carried: Typed = { basedOn: [String(to.revision)] };
  for (const part of PARTS) {
    const [mine] = typed[part] ?? [];
    if (mine === undefined) continue;
    const merged = mergeEdits(base[part], mine, theirs[part]);
    carried[part] = [merged ?? theirs[part]];
    if (merged === null) carried[`${part} set aside`] = [...(typed[`${part} set aside`] ?? []), mine];
  }
  return carried;
}

/** Leaves out the parts that were not edited, which then stay exactly as they are. */
export function dropUnedited(values: FormData, bulletin: FullBulletin): void {
  const present = toTexts(bulletin);
  for (const part of PARTS) if (values.get(part) === present[part]) values.delete(part);
  // The board then says that nothing changed, where it would ask for an argument.
  if (!PARTS.some((part) => values.has(part))) values.set("topic", bulletin.topic);
}

export function AmendmentFields({ bulletin }: { bulletin: FullBulletin }) {
  const draft = useContext(DraftContext);
  const typed = useTyped();
  const { revision, record, options, attachments } = bulletin;
  const hint =
    attachments.length > 0 ? "Files chosen here replace the present ones." : fields.attachments.hint;
  const basedOn = Number(typed.basedOn?.[0] ?? revision);
  useLayoutEffect(() => {
    const base = record.revisions[basedOn - 1];
    if (base && basedOn !== revision) draft?.change(carryOver(typed, base, bulletin));
  }, [basedOn, revision]);

  return (
    <>
      <input type="hidden" name="basedOn" value={revision} />
      <DeclaredFields
        fields={{ ...fields, attachments: { ...fields.attachments, hint } }}
        initial={toTexts(bulletin)}
        custom={{
          // Their box would send them again or, if it was emptied, stop the form.
          ...(typed.removeOptions?.[0] && { options: null }),
          ...(options.length === 0 && { options: null, removeOptions: null }),
          ...(attachments.length === 0 && { removeAttachments: null }),
        }}
      />
      {PARTS.flatMap((part) =>
        typed[`${part} set aside`]?.map((text, index) => (
          <Field
            key={`${part} ${index}`}
            label="Your wording, set aside"
            hint={`Someone else changed the same words, so “${fields[part].label}” now holds theirs. Copy back what you still want.`}
          >
            <textarea readOnly rows={4} value={text} />
          </Field>
        )),
      )}
    </>
  );
}
