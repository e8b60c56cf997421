import {
  ErrorCode,
  LogLevel,
  type RichTextBlockElement,
  type RichTextElement,
  type WebAPICallError,
  WebClient,
} from "@slack/web-api";
import { HttpsProxyAgent } from "https-proxy-agent";
import { findChatProxy } from "../connect/proxy.ts";
import { messageOf } from "../../common/errors.ts";
import { createCall, type Request } from "../connect/timed-call.ts";
import {
  byHttpStatus,
  ChatError,
  failedAs,
  type Failure,
  permanent,
  textRefused,
} from "../connect/failure.ts";
import { prefixLines, trimLines } from "../format/markdown.ts";
import { type Block, type Message } from "../format/message.ts";
import type { Connection, DirectSender, Thread } from "../connect/sender.ts";

const TEXT_LIMIT = 3000;
const EDIT_PACE = { key: "chat.update", count: 50, perMs: 60_000 };
const rateLimitFor = (channel: string) => ({ key: channel, count: 1, perMs: 1000 });

const TOKEN_ERRORS = /^(not_authed|invalid_auth|account_inactive|token_\w+|not_allowed_token_type)$/;
const PASSING_ERRORS =
  /^(internal_error|fatal_error|service_unavailable|request_timeout|team_added_to_org|org_login_required)$/;
const THREAD_ERRORS =
  /^(thread_not_found|message_not_found|cant_update_message|edit_window_closed|cannot_reply_to_message|restricted_action_thread_locked)$/;

const escape = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** What notifications and screen readers get. */
function plainText(message: Message): string {
  const render = (block: Block): string => {
    if (block.kind === "link") return `<${block.url}|${block.label}>`;
    if (block.kind === "mention") return block.userIds.map((id) => `<@${id}>`).join(" ");
    const text = escape(trimLines(block.text));
    return block.kind === "quote" || block.kind === "code" ? prefixLines("> ", text) : text;
  };
  return [escape(message.title), ...message.blocks.map(render)].join("\n");
}

/** Rich text, because mrkdwn has no escape for `*` or `_`, while a text element is never parsed. */
function richText(block: Block): RichTextBlockElement {
  const section = (...elements: RichTextElement[]) => ({ type: "rich_text_section" as const, elements });
  switch (block.kind) {
    case "line":
      return section({ type: "text", text: block.text });
    case "label":
      return section({ type: "text", text: block.text, style: { bold: true } });
    case "command":
      return section({ type: "text", text: block.text, style: { code: true } });
    case "quote":
      return { type: "rich_text_quote", elements: [{ type: "text", text: trimLines(block.text) }] };
    case "code":
      return {
        type: "rich_text_preformatted",
        border: 1,
        elements: [{ type: "text", text: trimLines(block.text) }],
      };
    case "link":
      return section({ type: "link", url: block.url, text: block.label });
    case "mention":
      return section(
        ...block.userIds.flatMap((user_id): RichTextElement[] => [
          { type: "user", user_id },
          { type: "text", text: " " },
        ]),
      );
  }
}

function toRequestBody(message: Message) {
  const elements = [richText({ kind: "label", text: message.title }), ...message.blocks.map(richText)];
  const buttons = (message.buttons ?? []).map(({ label, data }) => ({
    type: "button" as const,
    text: { type: "plain_text" as const, text: label, emoji: false },
    action_id: data,
  }));
  return {
    text: plainText(message),
    blocks: [
      { type: "rich_text" as const, elements },
      ...(buttons.length > 0 ? [{ type: "actions" as const, elements: buttons }] : []),
    ],
    parse: "none" as const,
  };
}

function classify(thrown: unknown, inThread: boolean): Failure {
  const error = thrown as WebAPICallError;
  if (error.code === ErrorCode.RateLimitedError) return { kind: "wait", afterMs: error.retryAfter * 1000 };
  if (error.code === ErrorCode.HTTPError)
    return byHttpStatus(error.statusCode, `Slack answered ${error.statusCode}`);
  if (error.code !== ErrorCode.PlatformError) {
    return { kind: "retry", cause: `Slack could not be reached: ${messageOf(error)}` };
  }
  const code = String(error.data.error);
  const cause = `Slack answered ${code}`;
  if (/^rate_?limited$/.test(code)) {
    return { kind: "wait", afterMs: (error.data.response_metadata?.retryAfter ?? 5) * 1000 };
  }
  // The library reports a page that is not JSON as if it were an error code.
  if (PASSING_ERRORS.test(code) || !/^\w+$/.test(code)) return { kind: "retry", cause };
  if (TOKEN_ERRORS.test(code))
    return permanent(cause, "botToken", "it must be the app's current xoxb- token");
  if (code === "missing_scope")
    return permanent(cause, "botToken", "add the scope chat:write and reinstall the app");
  if (inThread && THREAD_ERRORS.test(code)) return { kind: "gone", cause };
  if (/^(invalid_blocks|msg_too_long|msg_blocks_too_long)/.test(code)) return textRefused(cause);
  if (code === "not_in_channel") return permanent(cause, "channel", "invite the bot to that channel");
  return permanent(cause, "channel", "it must be the id of an unarchived channel where the bot may post");
}

export function connect(connection: Connection): DirectSender {
  const call = createCall(connection, classify);
  const slackApiUrl = connection.apiBaseUrl ?? "https://slack.com/api";
  const proxy = findChatProxy(slackApiUrl);
  const agent = proxy ? new HttpsProxyAgent(proxy) : undefined;
  const silent = (): void => {};
  // A client per call is the library's only way to take a signal. Its log is off: failures reach the outbox.
  const api = <T>(request: Request, run: (client: WebClient) => Promise<T>): Promise<T> =>
    call(request, (signal) => {
      const client = new WebClient(connection.token, {
        slackApiUrl,
        agent,
        retryConfig: { retries: 0 },
        rejectRateLimitedCalls: true,
        requestInterceptor: (config) => Object.assign(config, { signal }),
        logger: {
          debug: silent,
          info: silent,
          warn: silent,
          error: silent,
          setLevel: silent,
          setName: silent,
          getLevel: () => LogLevel.ERROR,
        },
      });
      return run(client);
    });

  const post = (channel: string, part: Message, signal: AbortSignal, thread_ts?: string) =>
    api({ signal, pace: rateLimitFor(channel), inThread: thread_ts !== undefined }, ({ chat }) =>
      chat.postMessage({
        ...toRequestBody(part),
        channel,
        thread_ts,
        mrkdwn: false,
        unfurl_links: false,
        unfurl_media: false,
      }),
    );

  async function update(channel: string, ts: string, part: Message, signal: AbortSignal): Promise<void> {
    await api({ signal, pace: EDIT_PACE, inThread: true }, ({ chat }) =>
      chat.update({ ...toRequestBody(part), channel, ts }),
    );
  }

  /** Null if Slack gives no link. The thread works without one. */
  const linkTo = (channel: string, message_ts: string, signal: AbortSignal): Promise<string | null> =>
    api({ signal, inThread: true }, ({ chat }) => chat.getPermalink({ channel, message_ts })).then(
      ({ permalink }) => permalink ?? null,
      (error: unknown) => (failedAs(error, "permanent") ? null : Promise.reject(error)),
    );

  return {
    format: { limit: TEXT_LIMIT, render: plainText },
    async send(named, part, { signal }) {
      // An edit needs the channel's id, where the settings may have its name.
      const { channel = named, ts } = await post(named, part, signal);
      return `${channel} ${ts}`;
    },
    edit(named, messageId, part, signal) {
      const [channel = named, ts = ""] = messageId.split(" ");
      return update(channel, ts, part, signal);
    },
    threads: {
      async open({ channel: named, card, step, saveStep, signal }): Promise<Thread> {
        // Slack takes a channel's name only for posting; its reply gives the id that the rest needs.
        const start = async () => {
          const { channel = named, ts } = await post(named, card, signal);
          return `${channel} ${ts}`;
        };
        const posted = step ?? (await start());
        await saveStep(posted);
        const [channel = named, ts = ""] = posted.split(" ");
        return { channel, id: ts, cardId: ts, url: await linkTo(channel, ts, signal) };
      },
      async reply({ channel, cardId }, part, { signal }) {
        const { message, ts } = await post(channel, part, signal, cardId);
        if (!message || !ts || message.thread_ts) return;
        // A reply to a deleted message raises no error: it lands in the channel.
        await linkTo(channel, cardId, signal).catch(async (error: unknown) => {
          await api({ signal }, ({ chat }) => chat.delete({ channel, ts }));
          throw error;
        });
      },
      editCard: ({ channel, cardId }, card, signal) => update(channel, cardId, card, signal),
    },
    async checkToken(signal) {
      const { user, team, response_metadata } = await api({ signal }, ({ auth }) => auth.test());
      if (response_metadata?.scopes?.includes("chat:write") === false) {
        throw new ChatError(permanent("The Slack app cannot post", "botToken", "add the scope chat:write"));
      }
      return `Slack knows the bot as ${user} in ${team}.`;
    },
    async checkChannel(id, _use, signal) {
      const found = await api({ signal }, ({ conversations }) =>
        conversations.info({ channel: id }).catch((error: WebAPICallError) => {
          if (error.code === ErrorCode.PlatformError && error.data.error === "missing_scope") return null;
          throw error;
        }),
      );
      if (!found)
        return "Not checked: that takes the scope channels:read, or groups:read for a private channel.";
      const { name = id, is_archived, is_member } = found.channel ?? {};
      if (is_archived)
        throw new ChatError(permanent(`#${name} is archived`, "channel", "name another channel"));
      if (is_member === false)
        throw new ChatError(permanent(`The bot is not in #${name}`, "channel", "invite it"));
      return `The bot is in #${name}.`;
    },
  };
}
