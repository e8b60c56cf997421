import type { FailureFacts } from "../../delivery/waker.ts";

/** The most that a command may print, or a webhook reply with. */
export const MAX_OUTPUT_BYTES = 1024 * 1024;
const CITED_LENGTH = 500;

/** What came of running a command or calling a webhook. */
export interface Output {
  text: string;
  /** A command's standard error. */
  errors: string;
  /** Whether `text` was cut at the limit. */
  cut: boolean;
  failure: string | null;
  /** To be masked, beside the settings' secrets. */
  secrets?: string[];
  /** What a failure says about trying again. */
  advice?: Pick<FailureFacts, "retry" | "waitMs"> | undefined;
}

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
