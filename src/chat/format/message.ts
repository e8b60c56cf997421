import { REORDERING_MARKS } from "../../common/reordering.ts";

/**
 * A piece of a message. No `text` is markup: each platform escapes it. Whatever someone else
 * wrote at length goes in a `quote`, whose frame it cannot leave.
 */
export type Block =
  | { kind: "line"; text: string }
  | { kind: "label"; text: string }
  | { kind: "quote"; text: string }
  /** A fenced part of a quote. Splitting makes these. */
  | { kind: "code"; text: string; language: string }
  /** `approves` marks one that must not be shown without the text that it would approve. */
  | { kind: "command"; text: string; approves?: true }
  | { kind: "link"; label: string; url: string }
  | { kind: "mention"; userIds: string[] };

/** OpenClaw hands us the taps whose data starts with this and a colon. */
export const BUTTON_NAMESPACE = "bulletin";

export interface Button {
  label: string;
  /** What a tap sends back. At most 64 bytes. */
  data: string;
}

export interface Message {
  /** Written by the board and repeated on every part, so that no message starts with a user's text. */
  title: string;
  blocks: Block[];
  buttons?: Button[];
}

const BREAKS = new RegExp(String.raw`[\s\p{Cc}${REORDERING_MARKS}]+`, "gu");

/** Removes line breaks and direction overrides, with which a user's text could imitate or reorder the board's. */
export const oneLine = (text: string): string => text.replace(BREAKS, " ").trim();

export const line = (text: string): Block => ({ kind: "line", text: oneLine(text) });
export const label = (text: string): Block => ({ kind: "label", text: oneLine(text) });
export const command = (text: string): Block => ({ kind: "command", text: oneLine(text) });

/** Every kind of line break becomes `\n`, the only one that renderers put their quote mark after. */
export const quote = (text: string): Block => ({
  kind: "quote",
  text: text.replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n"),
});

/** For a reader who has not been shown all of the text. */
export const withoutApprovals = (blocks: Block[]): Block[] =>
  blocks.filter((block) => !("approves" in block));

export const mentionedIn = (message: Message): string[] =>
  message.blocks.flatMap((block) => (block.kind === "mention" ? block.userIds : []));
