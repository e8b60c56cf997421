import { Api, GrammyError, HttpError } from "grammy";
import { HttpsProxyAgent } from "https-proxy-agent";
import { findChatProxy } from "../connect/proxy.ts";
import { clip } from "../../common/clip.ts";
import { createCall, type Request } from "../connect/timed-call.ts";
import { ChatError, type Failure, permanent, textRefused } from "../connect/failure.ts";
import { trimLines, ZERO_WIDTH_SPACE } from "../format/markdown.ts";
import type { Block, Message } from "../format/message.ts";
import type { Connection, DirectSender, Thread } from "../connect/sender.ts";
import { messageOf } from "../../common/errors.ts";

const TEXT_LIMIT = 4096;
const NAME_LIMIT = 128;
/** A longer quote is folded until tapped, so that one answer does not fill a phone's screen. */
const FOLD_LENGTH = 700;
const OPTIONS = { parse_mode: "HTML", link_preview_options: { is_disabled: true } } as const;
const RIGHTS = "the bot must be in that chat, free to send messages and, where it has topics, to manage them";

/** The library declares a polyfill's signal, and takes Node's. */
type Signal = Parameters<Api["getMe"]>[0];

const escape = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
/** Outside code, Telegram itself turns `@name` into a mention and `/name` into a command to tap. */
const prose = (text: string): string =>
  escape(text.replace(/(?<!\w)@(?=\w)|(?<![\w/])\/(?=\w+(?![\w/]))/g, `$&${ZERO_WIDTH_SPACE}`));

function html(block: Block): string {
  switch (block.kind) {
    case "line":
      return prose(block.text);
    case "label":
      return `<b>${prose(block.text)}</b>`;
    case "quote":
      return `<blockquote${block.text.length > FOLD_LENGTH ? " expandable" : ""}>${prose(trimLines(block.text))}</blockquote>`;
    case "code": {
      const code = escape(trimLines(block.text));
      const inner = block.language ? `<code class="language-${block.language}">${code}</code>` : code;
      return `<blockquote><pre>${inner}</pre></blockquote>`;
    }
    case "command":
      return `<code>${escape(block.text)}</code>`;
    case "link":
      return `<a href="${escape(block.url)}">${block.label}</a>`;
    case "mention":
      return block.userIds.map((id) => `<a href="tg://user?id=${id}">operator ${id}</a>`).join(", ");
  }
}

const render = (message: Message): string =>
  [html({ kind: "label", text: message.title }), ...message.blocks.map(html)].join("\n");

/** One button a row, since a phone cuts the labels of buttons that share one. An edit without any removes them. */
const toOptions = ({ buttons = [] }: Message) => ({
  ...OPTIONS,
  ...(buttons.length > 0 && {
    reply_markup: {
      inline_keyboard: buttons.map(({ label, data }) => [{ text: label, callback_data: data }]),
    },
  }),
});

// Telegram has no error codes finer than the HTTP status, so descriptions are all there is to go by.
const says = (error: unknown, pattern: RegExp): boolean =>
  error instanceof GrammyError && pattern.test(error.description);
const THREAD_GONE =
  /thread not found|TOPIC_(CLOSED|DELETED|ID_INVALID)|message to (be replied|reply|edit) not found|message can't be edited/i;

function classify(error: unknown, inThread: boolean): Failure {
  if (!(error instanceof GrammyError)) {
    const detail = messageOf(error instanceof HttpError ? error.error : error);
    return { kind: "retry", cause: `Telegram could not be reached: ${detail}` };
  }
  const { error_code: status, parameters } = error;
  const cause = `Telegram answered ${status} (${error.description})`;
  if (status === 429) return { kind: "wait", afterMs: (parameters.retry_after ?? 5) * 1000 };
  if (!(status >= 400 && status < 500)) return { kind: "retry", cause };
  // The token is part of the path, so a malformed one is "not found".
  if (status === 401 || status === 404)
    return permanent(cause, "botToken", "it must be the token that BotFather shows");
  if (parameters.migrate_to_chat_id) {
    return permanent(cause, "channel", `the group's id is now ${parameters.migrate_to_chat_id}`);
  }
  if (inThread && says(error, THREAD_GONE)) return { kind: "gone", cause };
  return says(error, /entities|too.long/i) ? textRefused(cause) : permanent(cause, "channel", RIGHTS);
}

/** `-100123:topic:45`, as OpenClaw writes it, is one topic of a group. */
function parseChannel(channel: string): { chat: string; topic: number | undefined } {
  const [chat = channel, topic] = channel.split(":topic:");
  // The General topic is 1, but is addressed by naming none.
  return { chat, topic: Number(topic) > 1 ? Number(topic) : undefined };
}

const rateLimitFor = (chat: string) =>
  /^\d/.test(chat) ? { key: chat, count: 1, perMs: 1000 } : { key: chat, count: 20, perMs: 60_000 };

/** Only supergroups and channels have links to their messages. */
const linkTo = (chat: string, messageId: string): string | null =>
  chat.startsWith("-100") ? `https://t.me/c/${chat.slice(4)}/${messageId}` : null;

export function connect(connection: Connection): DirectSender {
  const apiRoot = connection.apiBaseUrl ?? "https://api.telegram.org";
  const proxy = findChatProxy(apiRoot);
  const baseFetchConfig = proxy ? { agent: new HttpsProxyAgent(proxy) } : {};
  const bot = new Api(connection.token, { apiRoot, baseFetchConfig });
  const call = createCall(connection, classify);
  const api = <T>(request: Request, run: (signal: Signal) => Promise<T>): Promise<T> =>
    call(request, (signal) => run(signal as unknown as Signal));

  function post(
    channel: string,
    part: Message,
    signal: AbortSignal,
    thread?: Pick<Thread, "id"> & Partial<Thread>,
  ) {
    const { chat, topic } = parseChannel(channel);
    const message_thread_id = thread?.id ? Number(thread.id) : topic;
    const reply_parameters = thread?.cardId && !thread.id ? { message_id: Number(thread.cardId) } : undefined;
    // Threads are for following along; only the escalation channel and closing messages should make a sound.
    const options = {
      ...toOptions(part),
      message_thread_id,
      reply_parameters,
      disable_notification: thread !== undefined,
    };
    return api(
      { signal, pace: rateLimitFor(chat), inThread: Boolean(thread?.id ?? thread?.cardId) },
      (signal) => {
        const send = () => bot.sendMessage(chat, render(part), options, signal);
        return send().catch(async (error: unknown) => {
          if (!thread?.id || !says(error, /TOPIC_CLOSED/)) throw error;
          await bot.reopenForumTopic(chat, Number(thread.id), signal).catch((refusal: unknown) => {
            throw says(refusal, /^(Bad Request|Forbidden)/) ? error : refusal;
          });
          return send();
        });
      },
    );
  }

  async function edit(channel: string, messageId: string, part: Message, signal: AbortSignal): Promise<void> {
    const { chat } = parseChannel(channel);
    await api({ signal, pace: rateLimitFor(chat), inThread: true }, (signal) =>
      bot
        .editMessageText(chat, Number(messageId), render(part), toOptions(part), signal)
        .catch((error: unknown) => {
          if (!says(error, /message is not modified/)) throw error;
        }),
    );
  }

  return {
    format: { limit: TEXT_LIMIT, render },
    send: async (channel, part, { signal }) => String((await post(channel, part, signal)).message_id),
    edit,
    threads: {
      async open({ channel: named, name, card, step, saveStep, signal }): Promise<Thread> {
        const { chat } = parseChannel(named);
        // Not every server behind `apiBaseUrl` has getChat, and a reply chain works without it.
        const found = await api({ signal }, (signal) =>
          bot
            .getChat(chat, signal)
            .catch((error: unknown) => (says(error, /^Not Found/) ? null : Promise.reject(error))),
        );
        // Commands arrive with the chat's number, even where the settings say @name.
        const chatId = String(found?.id ?? chat);
        const channel = named.replace(chat, chatId);
        let id = step;
        if (id === null && found?.is_forum && chat === named) {
          const topic = await api({ signal, pace: rateLimitFor(chatId) }, (signal) =>
            bot.createForumTopic(chatId, clip(name, NAME_LIMIT), {}, signal),
          );
          id = String(topic.message_thread_id);
          await saveStep(id);
        }
        const cardId = String((await post(channel, card, signal, { id })).message_id);
        return { channel, id, cardId, url: linkTo(chatId, cardId) };
      },
      reply: async (thread, part, { signal }) => void (await post(thread.channel, part, signal, thread)),
      editCard: ({ channel, cardId }, card, signal) => edit(channel, cardId, card, signal),
    },
    checkToken: async (signal) =>
      `Telegram knows the bot as @${(await api({ signal }, (signal) => bot.getMe(signal))).username}.`,
    async checkChannel(channel, use, signal) {
      const { chat } = parseChannel(channel);
      const found = await api({ signal }, (signal) => bot.getChat(chat, signal));
      const name = found.title ?? chat;
      if (use === "messages" || !found.is_forum || chat !== channel) return `The bot can see ${name}.`;
      const me = await api({ signal }, async (signal) =>
        bot.getChatMember(chat, (await bot.getMe(signal)).id, signal),
      );
      if (me.status === "administrator" && me.can_manage_topics) return `The bot can open topics in ${name}.`;
      const remedy = "make the bot an administrator there, with Manage Topics";
      throw new ChatError(permanent(`The bot cannot open topics in ${name}`, "channel", remedy));
    },
  };
}
