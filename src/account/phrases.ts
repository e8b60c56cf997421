const QUOTE_MARKS = [
  ['"', '"'],
  ["“", "”"],
  ["«", "»"],
] as const;

/** Someone's short text inside one of our sentences: on one line, and between marks that it cannot close. */
export function inline(text: string): string {
  const line = text.replace(/[\u0085\u2028\u2029]/g, " ");
  const marks = QUOTE_MARKS.find(([, close]) => !line.includes(close));
  if (!marks) return JSON.stringify(line);
  return marks.join(line.replace(/[\p{Cc}\p{Cs}]/gu, (sign) => JSON.stringify(sign).slice(1, -1)));
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

type Optional = string | false | null | undefined;

export const paragraphs = (...parts: Optional[]): string => parts.filter(Boolean).join("\n\n");

export const sentences = (...parts: Optional[]): string => parts.filter(Boolean).join(" ");

/** "too_many_partials" becomes "Too many partials". */
export const capitalize = (words: string): string =>
  words.charAt(0).toUpperCase() + words.slice(1).replaceAll("_", " ");

/** "a, b and 98 more". */
export const listNames = (names: readonly string[], most = 8): string =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");

export const formatNumber = (count: number): string => count.toLocaleString("en-US");
