import { messageOf } from "../../common/errors.ts";
import {
  type Dialect,
  escapeInline,
  fenced,
  prefixLines,
  renderMarkdown,
  ZERO_WIDTH_SPACE,
} from "../format/markdown.ts";
import { ChatError, type Failure, permanent, textRefused } from "./failure.ts";
import type { Sender } from "./sender.ts";
import { type CallOptions, createCall, type Pace } from "./timed-call.ts";

/** One of the host's channels. It takes Markdown and turns it into the platform's own markup. */
export interface HostChannel {
  textLimit: number | undefined;
  sendText(to: string, text: string, signal: AbortSignal): Promise<void>;
}

/** Rejects with a `ChatError` if the host has no such channel. */
export type HostChannels = (platform: string, accountId: string | null) => Promise<HostChannel>;

export interface HostStyle {
  mention(userId: string): string;
  pace: Omit<Pace, "key">;
}

const DEFAULT_LIMIT = 2000;
const LONGEST_LIMIT = 4000;
/** A send that timed out may have arrived, so it is not repeated without end. */
const MOST_TIMEOUTS = 3;
/** Markdown's `>` will not do: the host marks only a quote's first line on Signal and WhatsApp, and none on iMessage. */
const QUOTE_BAR = "│ ";

/** The start of whatever the host would act on. Only a zero-width space after it survives the host's unescaping. */
const TRIGGERS = [
  // Mentions, which it does not suppress, its own directives, and HTML entities, which it decodes.
  /@(?=\S)|<(?=\S)|\[(?=\[)|&(?=#?\w+;)/,
  // What it takes for a model's leaked tool call or reasoning, and drops, often with all that follows.
  /<(?=\s+[/a-z])|\[(?=[\s/*_~`]{0,20}(?:tool|historical))|#(?=\+#)|assistant(?=\s+to\s*=)/,
];
const TRIGGER = new RegExp(TRIGGERS.map(({ source }) => source).join("|"), "gi");

const defuse = (text: string): string => text.replace(TRIGGER, `$&${ZERO_WIDTH_SPACE}`);

const escape = (text: string): string =>
  // The host reads `||` as a spoiler even when it is escaped.
  escapeInline(defuse(text).replace(/\|(?=\|)/g, `$&${ZERO_WIDTH_SPACE}`))
    // Between spaces these are no markup, and WhatsApp would show the backslash.
    .replace(/(?<= )\\([*_~])(?= )/g, "$1");

export const hostDialect = (style: HostStyle): Dialect => ({
  escape,
  quote: (text) => prefixLines(QUOTE_BAR, text),
  // The second line break keeps WhatsApp from running the next line on.
  code: (text, language) => `${fenced(prefixLines(QUOTE_BAR, defuse(text)), language)}\n`,
  defuse,
  mention: style.mention,
  link: (label, url) => `${label}: ${url}`,
});

// The host's channels throw plain errors, each in its own words. One that is not known here is retried.
const BAD_ACCOUNT =
  /token (is )?(missing|required)|missing .*token|invalid_auth|token_revoked|unauthorized|(unknown|no such) account|account .* (not configured|disabled)/i;
const BAD_TARGET =
  /(chat|channel|group|recipient|user)[ _]not[ _]found|unknown (channel|target|recipient)|invalid .*(target|recipient|group id|jid)|(recipient|target) is required|unregistered user|not_in_channel|is_archived|missing (access|permissions)|bot was (kicked|blocked)/i;
const BAD_TEXT = /iMessage outbound|blocked by automatic moderation/i;
const TIMED_OUT = /rpc timeout \(send\)/i;

function classify(error: unknown): Failure {
  const cause = `OpenClaw could not send it: ${messageOf(error)}`;
  if (BAD_TEXT.test(cause)) return textRefused(cause);
  if (BAD_ACCOUNT.test(cause))
    return permanent(cause, "accountId", "it must be a working account of that channel in OpenClaw");
  if (BAD_TARGET.test(cause))
    return permanent(cause, "channel", "it must be a target that OpenClaw's account can write to");
  return { kind: "retry", cause, timedOut: TIMED_OUT.test(cause) };
}

export function connectThroughHost(channel: HostChannel, style: HostStyle, options: CallOptions): Sender {
  const call = createCall(options, classify);
  const dialect = hostDialect(style);
  // A tenth is kept free, since the host's own markup can be longer than the Markdown.
  const limit = Math.floor(Math.min(channel.textLimit ?? DEFAULT_LIMIT, LONGEST_LIMIT) * 0.9);
  const timeouts = new Map<string, number>();

  function countTimeout(key: string, error: unknown): unknown {
    if (!(error instanceof ChatError && error.failure.kind === "retry" && error.failure.timedOut))
      return error;
    const count = (timeouts.get(key) ?? 0) + 1;
    timeouts.set(key, count);
    if (count < MOST_TIMEOUTS) return error;
    timeouts.delete(key);
    const cause = `${error.message}. It timed out ${count} times, and may have arrived each time`;
    return new ChatError(permanent(cause, "channel", "resend it only if it is not there"));
  }

  return {
    format: { limit, render: (message) => renderMarkdown(message, dialect) },
    async send(to, part, { key, signal }) {
      await call({ signal, pace: { key: to, ...style.pace } }, (signal) =>
        channel.sendText(to, renderMarkdown(part, dialect), signal),
      ).catch((error: unknown) => Promise.reject(countTimeout(key, error)));
      timeouts.delete(key);
      return null;
    },
    threads: null,
  };
}
