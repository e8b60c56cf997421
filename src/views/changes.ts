import { diffLines } from "diff";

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
export function changesBetween(before: Wording, after: Wording): string {
  const flatten = ({ topic, options, body }: Wording): string =>
    [`Topic: ${topic}`, ...options.map((option) => `Option: ${option}`), `${body}\n`].join("\n");
  const parts = diffLines(flatten(before), flatten(after), { maxEditLength: MAX_EDITS });
  if (!parts) return "(Rewritten throughout.)";
  return parts
    .flatMap(({ added, removed, value }) => (added || removed ? mark(added ? "+" : "-", value) : []))
    .join("\n");
}
