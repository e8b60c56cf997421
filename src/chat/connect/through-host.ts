import { messageOf } from "../../common/errors.ts";
import { type CallOptions, createCall } from "./timed-call.ts";
import { type Failure, permanent } from "./failure.ts";
import {
  type Dialect,
  escapeInline,
  fenced,
  prefixLines,
  renderMarkdown,
  ZERO_WIDTH_SPACE,
} from "../format/markdown.ts";
import type { Pace } from "./pace.ts";
import type { Sender } from "./sender.ts";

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
/** Not Markdown's `>`: the host marks only a quote's first line on Signal and WhatsApp, and none on iMessage. */
const QUOTE_BAR = "│ ";

// The host suppresses no mention and undoes Slack's escaping; only a zero-width space survives it.
// `[[` starts one of its own directives.
const defuse = (text: string): string => text.replace(/@(?=\S)|<(?=\S)|\[(?=\[)/g, `$&${ZERO_WIDTH_SPACE}`);

const escape = (text: string): string =>
  // The host decodes HTML entities, and reads `||` as a spoiler even when it is escaped.
  escapeInline(defuse(text).replace(/&(?=#?\w+;)|\|(?=\|)/g, `$&${ZERO_WIDTH_SPACE}`))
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

function classify(error: unknown): Failure {
  const cause = `OpenClaw could not send it: ${messageOf(error)}`;
  if (BAD_ACCOUNT.test(cause))
    return permanent(cause, "accountId", "it must be a working account of that channel in OpenClaw");
  if (BAD_TARGET.test(cause))
    return permanent(cause, "channel", "it must be a target that OpenClaw's account can write to");
  return { kind: "retry", cause };
}

export function connectThroughHost(channel: HostChannel, style: HostStyle, options: CallOptions): Sender {
  const call = createCall(options, classify);
  const dialect = hostDialect(style);
  // A tenth is kept free, since the host's own markup can be longer than the Markdown.
  const limit = Math.floor(Math.min(channel.textLimit ?? DEFAULT_LIMIT, LONGEST_LIMIT) * 0.9);
  return {
    format: { limit, render: (message) => renderMarkdown(message, dialect) },
    send: (to, part, { signal }) =>
      call({ signal, pace: { key: to, ...style.pace } }, (signal) =>
        channel.sendText(to, renderMarkdown(part, dialect), signal),
      ),
    threads: null,
  };
}
