export interface Run {
  kind: "added" | "removed" | "heading" | "hunk" | "same";
  text: string;
}

const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/**
 * Runs of lines of one kind. A line is added or removed only within the lengths that its hunk gives,
 * so a list in a plain file is not coloured, and nor is a removed "-- comment" taken for a heading.
 */
export function splitDiff(text: string): Run[] {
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
