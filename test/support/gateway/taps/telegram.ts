import { setTimeout as delay } from "node:timers/promises";
import { startTelegram } from "../../chat/telegram.ts";

const ACCEPTED = /^(deleteWebhook|setMyCommands|deleteMyCommands|answerCallbackQuery|sendChatAction)$/;

/** The Telegram stand-in, with the long polling by which OpenClaw's bot gets a tap. */
export async function startTelegramWithTaps() {
  const chat = await startTelegram("group");
  const { botToken, apiBaseUrl } = chat.settings;
  const [updates, replies] = [[], []];
  let polled = false;
  const ok = (result) => ({ body: { ok: true, result } });

  chat.intercept = ({ path, body }) => {
    const [, bot, method] = path.split(/[/?]/);
    if (bot !== `bot${botToken}`) return undefined;
    const args = JSON.parse(body || "{}");
    if (ACCEPTED.test(method)) return ok(true);
    if (method === "getWebhookInfo") return ok({ url: "", pending_update_count: 0 });
    if (method === "sendMessage" && !args.parse_mode) {
      replies.push(args.text);
      return ok({ message_id: 9000 + replies.length, date: 1, chat: { id: args.chat_id } });
    }
    if (method !== "getUpdates") return undefined;
    polled = true;
    return delay(200).then(() => ok(updates.filter(({ update_id: id }) => id >= (args.offset ?? 0))));
  };

  return {
    chat,
    replies,
    stranger: "5550002",
    env: {},
    channel: { botToken, apiRoot: apiBaseUrl, groupPolicy: "open", groups: { [chat.channels.alerts]: {} } },
    isListening: async () => polled,
    async tap(_gateway, userId: string, message, { data }) {
      const id = updates.length + 1;
      updates.push({
        update_id: id,
        callback_query: {
          id: `tap${id}`,
          from: { id: Number(userId), is_bot: false, first_name: "Someone" },
          chat_instance: "1",
          data,
          message: {
            message_id: Number(message.id),
            date: Math.floor(Date.now() / 1000),
            chat: { id: Number(message.channel), type: "supergroup", title: "Team" },
            text: message.text,
          },
        },
      });
    },
  };
}
