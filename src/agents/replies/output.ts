/** The most that a command may print, or a webhook reply with. */
export const MAX_OUTPUT_BYTES = 1024 * 1024;
const CITED_LENGTH = 500;

/** Keeps both ends, since some programs give the cause first and some last. Mask secrets beforehand. */
export function shorten(text: string, length: number, gap = " … "): string {
  if (text.length <= length) return text;
  const half = Math.floor((length - gap.length) / 2);
  return `${text.slice(0, half)}${gap}${text.slice(-half)}`.toWellFormed();
}

/**
 * An excerpt for a failure's reason, unless it may hold an answer. The reason goes into the next prompt,
 * and the same answer would then be taken for a quotation of it.
 */
export function citeOutput(lead: string, masked: string): string {
  const excerpt = shorten(masked, CITED_LENGTH);
  return excerpt === "" || /position\W{0,9}:/i.test(masked) ? "" : lead + JSON.stringify(excerpt);
}
