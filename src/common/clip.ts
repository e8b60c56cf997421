/** The last place at or before `index` that is not inside an emoji or an accented letter. */
export function characterBoundary(text: string, index: number): number {
  // The first segmenter takes a tenth of a short command to load, and two plain characters never join.
  if (/^[ -~]{2}$/.test(text.slice(index - 1, index + 1))) return index;
  // Two more code units decide whether the character at `index` joins the one before it.
  const start = new Intl.Segmenter().segment(text.slice(0, index + 2)).containing(index)?.index ?? index;
  if (start > 0) return start;
  // One endless cluster, such as a letter under thousands of accents, is cut between code points.
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

export const clip = (text: string, limit: number): string =>
  text.length <= limit ? text : `${text.slice(0, characterBoundary(text, limit - 1))}…`;
