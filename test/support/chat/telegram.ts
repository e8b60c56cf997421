import { createState, type Incoming, Refused, type Reply, serve, unescapeHtml } from "./service.ts";

const TOKEN = "7000001:telegram-stand-in-s3cr3t";
const IDS = {
  forum: "-1001000000001",
  group: "-1001000000002",
  alerts: "-1001000000003",
  notices: "-1001000000004",
  forbidden: "-1001000000005",
  unknown: "-1001000000006",
  upgraded: "-4000001",
};

const refuse = (error_code: number, description: string, parameters?: object): never => {
  throw new Refused({ status: error_code, body: { ok: false, error_code, description, parameters } });
};
const bad = (description: string): never => refuse(400, `Bad Request: ${description}`);

function tooMany(waitMs: number): Reply {
  const retry_after = Math.ceil(waitMs / 1000);
  const description = `Too Many Requests: retry after ${retry_after}`;
  return { status: 429, body: { ok: false, error_code: 429, description, parameters: { retry_after } } };
}

function readButtons(markup) {
  const buttons = markup?.inline_keyboard.flat() ?? [];
  if (buttons.length > 100) bad("REPLY_MARKUP_TOO_LONG");
  if (buttons.some(({ callback_data: data }) => !data || Buffer.byteLength(data) > 64))
    bad("BUTTON_DATA_INVALID");
  if (buttons.some(({ text }) => !text?.isWellFormed())) bad("can't parse inline keyboard button");
  return buttons.map(({ text: label, callback_data: data }) => ({ label, data }));
}

function read({ text, parse_mode, reply_markup }) {
  if (parse_mode !== "HTML") bad("this stand-in reads only HTML");
  if (!text.isWellFormed()) bad("strings must be encoded in UTF-8");
  const shown = { own: "", quoted: "", pings: [] as string[] };
  const open: string[] = [];
  let entities = 0;
  for (const [token, closing, tag, attributes] of text.matchAll(/<(\/?)([a-z]+)([^<>]*)>|[^<]+|</g)) {
    if (token === "<" || (tag && !/^(b|i|u|s|a|code|pre|blockquote)$/.test(tag))) {
      bad("can't parse entities: Unsupported start tag");
    } else if (closing) {
      if (open.pop() !== tag) bad("can't parse entities: Unmatched end tag");
      if (tag === "blockquote") shown.quoted += "\n";
    } else if (tag) {
      // Past a hundred, Telegram drops the formatting.
      open.push(tag);
      if (++entities > 100) bad("ENTITIES_TOO_LONG");
      const href = /href="([^"]*)"/.exec(attributes)?.[1];
      if (href?.startsWith("tg://user?id=")) shown.pings.push(href.slice(13));
      else if (href) shown.own += `(${href}) `;
    } else {
      const plain = unescapeHtml(token);
      shown[open.includes("blockquote") ? "quoted" : "own"] += plain;
      if (!open.includes("code") && !open.includes("pre"))
        shown.pings.push(...(plain.match(/\B@\w{4,}/g) ?? []));
    }
  }
  if (open.length > 0) bad("can't parse entities: Can't find end tag");
  if (!(shown.own + shown.quoted).trim()) bad("message text is empty");
  if (shown.own.length + shown.quoted.length > 4096) bad("message is too long");
  return { ...shown, buttons: readButtons(reply_markup), text: unescapeHtml(text.replace(/<[^>]*>/g, "")) };
}

export async function startTelegram(kind: "forum" | "group") {
  const state = createState();
  const topics = new Map<string, "open" | "closed">();
  const rights = { can_manage_topics: true };
  const rang = new Set<string>();
  let lastId = 100;

  function call(method: string, args): unknown {
    if (method === "getMe") return { id: 7000001, is_bot: true, first_name: "Board", username: "board_bot" };
    const chat = String(args.chat_id);
    if (chat === IDS.forbidden) refuse(403, "Forbidden: bot was kicked from the supergroup chat");
    if (chat === IDS.upgraded) {
      const description = "Bad Request: group chat was upgraded to a supergroup chat";
      refuse(400, description, { migrate_to_chat_id: Number(IDS.group) });
    }
    if (!Object.values(IDS).includes(chat) || chat === IDS.unknown) bad("chat not found");
    if (method === "getChat") {
      return {
        id: Number(chat),
        type: "supergroup",
        title: "Team",
        is_forum: chat === IDS.forum || undefined,
      };
    }
    if (method === "getChatMember") return { status: "administrator", ...rights };
    const topic = args.message_thread_id === undefined ? null : String(args.message_thread_id);
    if (topic && (chat !== IDS.forum || !topics.has(topic))) bad("message thread not found");
    if (method === "reopenForumTopic") {
      if (!rights.can_manage_topics) bad("CHAT_ADMIN_REQUIRED");
      return Boolean(topics.set(topic!, "open"));
    }
    if (state.banned && args.text?.includes(state.banned)) bad("ENTITIES_TOO_LONG");
    const waitMs = state.overLimit(chat, 20, 60_000);
    if (waitMs > 0) throw new Refused(tooMany(waitMs));
    const find = (id: number) => state.messages.find((m) => m.id === String(id) && m.channel === chat);
    switch (method) {
      case "createForumTopic":
        if (chat !== IDS.forum) bad("the chat is not a forum");
        if (!rights.can_manage_topics) bad("not enough rights to create a topic");
        if (!args.name || args.name.length > 128) bad("topic name is invalid");
        topics.set(String(++lastId), "open");
        return { message_thread_id: lastId, name: args.name };
      case "sendMessage": {
        if (topics.get(topic!) === "closed") bad("TOPIC_CLOSED");
        const replyTo = args.reply_parameters?.message_id;
        const parent = replyTo && (find(replyTo) ?? bad("message to be replied not found"));
        state.messages.push({
          id: String(++lastId),
          channel: chat,
          thread: topic ?? parent?.id ?? null,
          ...read(args),
        });
        if (!args.disable_notification) rang.add(chat);
        if (parent) parent.thread ??= parent.id;
        return { message_id: lastId, chat: { id: Number(chat) } };
      }
      case "editMessageText": {
        const message = find(args.message_id) ?? bad("message to edit not found");
        const shown = read(args);
        if (shown.text === message.text && JSON.stringify(shown.buttons) === JSON.stringify(message.buttons))
          bad("message is not modified");
        return { message_id: Number(Object.assign(message, shown).id) };
      }
      default:
        return refuse(404, "Not Found");
    }
  }

  function handle({ path, body }: Incoming): Reply {
    const [, bot, method] = path.split("/");
    if (state.revoked || bot !== `bot${TOKEN}`) refuse(401, "Unauthorized");
    return { body: { ok: true, result: call(method, JSON.parse(body || "{}")) } };
  }

  const server = await serve(state, handle, tooMany);
  return Object.assign(state, {
    close: server.close,
    settings: { platform: "telegram", botToken: TOKEN, apiBaseUrl: server.url },
    channels: { ...IDS, board: IDS[kind] },
    operator: "5550001",
    rights,
    rang,
    deleteThread(id: string) {
      topics.delete(id);
      state.remove((message) => message.thread === id);
    },
    ...(kind === "forum" && {
      archiveThread: (id: string) => void topics.set(id, "closed"),
    }),
  });
}
