import { createState, type Incoming, Refused, type Reply, serve } from "./service.ts";

const TOKEN = "MTA4.discord-stand-in.s3cr3t";
const GUILD = "1100000000000000001";
const IDS = {
  text: "1200000000000000001",
  forum: "1200000000000000002",
  alerts: "1200000000000000003",
  notices: "1200000000000000004",
  forbidden: "1200000000000000005",
  unknown: "1200000000000000006",
};
const BOT = "1500000000000000001";
const ROLE = "1600000000000000001";
export const BITS = {
  admin: 1n << 3n,
  view: 1n << 10n,
  send: 1n << 11n,
  thread: 1n << 35n,
  reply: 1n << 38n,
};
const NONCE_MS = 3 * 60_000;

const refuse = (status: number, code: number, message: string): never => {
  throw new Refused({ status, body: { code, message } });
};

const tooMany = (waitMs: number): Reply => ({
  status: 429,
  headers: { "retry-after": String(Math.ceil(waitMs / 1000)), "x-ratelimit-scope": "user" },
  body: { message: "You are being rate limited.", retry_after: waitMs / 1000, global: false },
});

/** As the client draws it: markup that is not escaped disappears, and a mention becomes a name. */
const draw = (markdown: string): string =>
  markdown.replace(
    /```[\w+#.-]*\n([^]*?)\n```|\\([^\w\s]|_)|(https?:\/\/[^\s<)]+)|`([^`]+)`|\[([^\]]*)\]\(|<[@#][!&]?\d+>|^-?#+ |\*|~~|\|\||__|\b_|_\b/gm,
    (_all, block, escaped, url, span, label) =>
      block ?? escaped ?? url ?? span ?? (label ? `${label} (` : ""),
  );

function readButtons(rows) {
  const buttons = rows.flatMap((row) => row.components);
  const valid =
    rows.length <= 5 &&
    rows.every(({ type, components }) => type === 1 && components.length >= 1 && components.length <= 5) &&
    new Set(buttons.map((button) => button.custom_id)).size === buttons.length &&
    buttons.every(
      ({ type, style, label, custom_id: id }) =>
        type === 2 &&
        [1, 2, 3, 4].includes(style) &&
        label?.length <= 80 &&
        label.isWellFormed() &&
        id?.length <= 100,
    );
  if (!valid) refuse(400, 50035, "Invalid Form Body");
  return buttons.map(({ label, custom_id: data }) => ({ label, data }));
}

function read({ content, allowed_mentions: allowed, components }) {
  if (!content?.trim()) refuse(400, 50006, "Cannot send an empty message");
  if (content.length > 2000 || !content.isWellFormed()) refuse(400, 50035, "Invalid Form Body");
  if (allowed?.users?.some((id) => !/^\d+$/.test(id))) refuse(400, 50035, "Invalid Form Body");
  const everyone = !allowed || allowed.parse?.includes("everyone");
  const users = [...content.matchAll(/<@!?(\d+)>/g)].map((match) => match[1]);
  const lines = content.split("\n");
  return {
    // An edit that names no components keeps the old ones.
    ...(components && { buttons: readButtons(components) }),
    text: draw(content),
    own: draw(lines.filter((line) => !line.startsWith("> ")).join("\n")),
    quoted: draw(lines.flatMap((line) => (line.startsWith("> ") ? [line.slice(2)] : [])).join("\n")),
    pings: [
      ...(everyone ? (content.match(/@(everyone|here)/g) ?? []) : []),
      ...users.filter((id) => !allowed || allowed.parse?.includes("users") || allowed.users?.includes(id)),
    ],
  };
}

export async function startDiscord(kind: "text" | "forum") {
  const state = createState();
  const channels = new Map();
  for (const [name, id] of Object.entries(IDS)) {
    if (name !== "unknown") channels.set(id, { id, name, type: name === "forum" ? 15 : 0, guild_id: GUILD });
  }
  const nonces = new Map<string, { id: string; atMs: number }>();
  const roles = [
    { id: GUILD, permissions: String(BITS.view | BITS.send) },
    { id: ROLE, permissions: String(BITS.thread | BITS.reply) },
    { id: "1600000000000000002", permissions: String(BITS.admin) },
  ];
  /** A word that AutoMod blocks in the names of threads only. */
  const titles = { banned: null as string | null };
  let lastId = 1300000000000000000n;

  function moderate({ content }) {
    if (state.banned && content.includes(state.banned))
      refuse(400, 200000, "Message was blocked by automatic moderation");
  }

  function createThread(parent, id: string, { name, auto_archive_duration: minutes = 60 }) {
    if (!name || name.length > 100 || ![60, 1440, 4320, 10080].includes(minutes)) {
      refuse(400, 50035, "Invalid Form Body");
    }
    if ([state.banned, titles.banned].some((word) => word && name.includes(word)))
      refuse(400, 200001, "Title was blocked by automatic moderation");
    channels.set(id, { id, name, type: 11, guild_id: GUILD, parent_id: parent.id });
    return { status: 201, body: channels.get(id) };
  }

  function createMessage(channel, body): Reply {
    if (channel.type === 15) refuse(400, 50008, "Cannot send messages in a non-text channel");
    if (channel.locked) refuse(403, 160005, "Thread is locked");
    if (channel.archived) refuse(400, 50083, "Thread is archived");
    if (String(body.nonce ?? "").length > 25) refuse(400, 50035, "Invalid Form Body");
    moderate(body);
    const waitMs = state.overLimit(channel.id, 5, 5000);
    if (waitMs > 0) return tooMany(waitMs);
    const recent = state.recentCalls(channel.id);
    const headers = {
      "x-ratelimit-limit": "5",
      "x-ratelimit-remaining": String(5 - recent.length),
      "x-ratelimit-reset-after": String((recent[0] + 5000 - Date.now()) / 1000),
      "x-ratelimit-bucket": "messages",
    };
    const earlier = body.enforce_nonce && nonces.get(body.nonce);
    if (earlier && earlier.atMs + NONCE_MS > Date.now()) return { headers, body: { id: earlier.id } };
    const id = String(++lastId);
    const thread = channel.parent_id ? channel.id : null;
    state.messages.push({ id, channel: channel.parent_id ?? channel.id, thread, ...read(body) });
    nonces.set(body.nonce, { id, atMs: Date.now() });
    return { headers, body: { id, channel_id: channel.id } };
  }

  function handle({ method, path, headers, body: json }: Incoming): Reply {
    if (state.revoked || headers.authorization !== `Bot ${TOKEN}`) refuse(401, 0, "401: Unauthorized");
    const route = `${method} ${path.replace("/api/v10", "").replace(/\d+/g, "#")}`;
    if (route === "GET /users/@me") return { body: { id: BOT, username: "board", bot: true } };
    if (route === "GET /guilds/#") return { body: { id: GUILD, roles } };
    if (route === "GET /guilds/#/members/#") {
      if (!path.endsWith(BOT)) refuse(404, 10007, "Unknown Member");
      return { body: { user: { id: BOT }, roles: [ROLE] } };
    }
    if (route === "GET /guilds/#/threads/active") {
      return {
        body: { threads: [...channels.values()].filter((c) => c.parent_id && !c.archived), members: [] },
      };
    }
    if (!route.includes(" /channels/#")) refuse(404, 0, "404: Not Found");
    const [channelId, messageId] = path.match(/\d{5,}/g) ?? [];
    const channel = channels.get(channelId!) ?? refuse(404, 10003, "Unknown Channel");
    if (channel.id === IDS.forbidden) refuse(403, 50001, "Missing Access");
    const body = json ? JSON.parse(json) : {};
    const message = () =>
      state.messages.find(
        (m) =>
          m.id === messageId &&
          (channel.parent_id ? m.thread : m.channel) === channel.id &&
          channels.get(m.channel)!.type === (channel.parent_id ? 15 : 0),
      ) ?? refuse(404, 10008, "Unknown Message");
    switch (route) {
      case "GET /channels/#":
        return { body: channel };
      case "PATCH /channels/#":
        if (channel.locked) refuse(403, 50013, "Missing Permissions");
        return { body: Object.assign(channel, body) };
      case "POST /channels/#/messages":
        return createMessage(channel, body);
      case "PATCH /channels/#/messages/#":
        if (channel.archived) refuse(400, 50083, "Thread is archived");
        moderate(body);
        return { body: Object.assign(message(), read(body)) };
      case "POST /channels/#/messages/#/threads": {
        if (channels.has(messageId))
          refuse(400, 160004, "A thread has already been created for this message");
        const starter = message();
        const reply = createThread(channel, messageId, body);
        starter.thread = messageId;
        return reply;
      }
      case "POST /channels/#/threads": {
        if (channel.type !== 15 || !body.message) refuse(400, 50035, "Invalid Form Body");
        moderate(body.message);
        const [id, shown] = [String(++lastId), read(body.message)];
        const reply = createThread(channel, id, body);
        state.messages.push({ id, channel: channel.id, thread: id, ...shown });
        return reply;
      }
      default:
        return refuse(404, 0, "404: Not Found");
    }
  }

  const server = await serve(state, handle, tooMany);
  return Object.assign(state, {
    close: server.close,
    settings: { platform: "discord", botToken: TOKEN, apiBaseUrl: `${server.url}/api` },
    channels: { ...IDS, board: IDS[kind] },
    operator: "1400000000000000001",
    titles,
    roles,
    ids: { everyone: GUILD, role: ROLE, bot: BOT },
    editChannel: (id: string, change) => void Object.assign(channels.get(id), change),
    threadNames: () => [...channels.values()].filter((c) => c.parent_id).map((c) => c.name),
    deleteThread(id: string) {
      channels.delete(id);
      state.remove((message) => message.thread === id);
    },
    archiveThread: (id: string) => void Object.assign(channels.get(id)!, { archived: true }),
    lockThread: (id: string) => void Object.assign(channels.get(id)!, { archived: true, locked: true }),
  });
}
