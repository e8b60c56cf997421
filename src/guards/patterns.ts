/** Upper case, since the lower case of a Greek sigma depends on its place. A shell joins lines at a backslash. */
export const fold = (text: string): string =>
  text
    .replace(/\\\r?\n/g, " ")
    .replace(/\s{2,}|[^\S ]/g, " ")
    .toUpperCase();

/** Taking each piece at its first place is never wrong, so the text is read once, with no backtracking. */
export function holdsInOrder(text: string, pieces: readonly string[]): boolean {
  let from = 0;
  for (const piece of pieces) {
    const at = text.indexOf(piece, from);
    if (at < 0) return false;
    // In `push * --force`, one space may serve on both sides of the star.
    from = at + piece.length - (piece.endsWith(" ") ? 1 : 0);
  }
  return true;
}

/** A NUL marks both ends, so that the pattern must match all of the text. */
export const matchesWhole = (pattern: string, text: string): boolean =>
  holdsInOrder(`\0${text.replaceAll("\0", " ")}\0`, `\0${pattern}\0`.split("*"));

/** Every text at any depth. The words of a list count as one text, since some hosts give a command so. */
export function listTexts(args: unknown): string[] {
  const texts: string[] = [];
  // A set visits what is added during the loop, and each object once.
  const values = new Set([args]);
  for (const value of values) {
    if (typeof value === "string") texts.push(value);
    else if (Array.isArray(value)) {
      values.add(value.filter((item) => typeof item !== "object").join(" "));
      for (const item of value) if (typeof item === "object") values.add(item);
    } else if (typeof value === "object" && value !== null) {
      for (const item of Object.values(value)) values.add(item);
    }
  }
  return texts;
}
