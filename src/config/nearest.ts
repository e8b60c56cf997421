// Longer text is no typing slip, and comparing it would cost its length squared.
const COMPARED_LENGTH = 64;

/** Edits between two words, where swapping neighbours counts as one. */
function distance(a: string, b: string): number {
  let before: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      row[j] = Math.min(
        (above[j] ?? Infinity) + 1,
        (row[j - 1] ?? Infinity) + 1,
        (above[j - 1] ?? Infinity) + (a[i - 1] === b[j - 1] ? 0 : 1),
        swapped ? (before[j - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    [before, above] = [above, row];
  }
  return above[b.length] ?? 0;
}

/** Whether `typed` is `word`, or within two keystrokes of it. */
export const isSlipFor = (typed: string, word: string): boolean =>
  Math.abs(typed.length - word.length) <= 2 && distance(typed, word) <= 2;

/** Up to three candidates, nearest first. If any resemble `name`, only those are given. */
export function nearest(name: string, candidates: Iterable<string>): string[] {
  const typed = name.slice(0, COMPARED_LENGTH).toLowerCase();
  const ranked = [...new Set(candidates)]
    .map((candidate) => {
      const known = candidate.slice(0, COMPARED_LENGTH).toLowerCase();
      const edits = distance(typed, known);
      const partOf =
        Math.min(typed.length, known.length) >= 3 && (known.includes(typed) || typed.includes(known));
      return { candidate, edits, alike: partOf || edits <= Math.max(1, typed.length / 3) };
    })
    .sort((a, b) => a.edits - b.edits);
  const alike = ranked.filter((entry) => entry.alike);
  return (alike.length > 0 ? alike : ranked).slice(0, 3).map((entry) => entry.candidate);
}
