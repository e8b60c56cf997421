import { createState, type Incoming, Refused, type Reply, serve } from "./service.ts";

const TOKEN = "xoxb-slack-stand-in-s3cr3t";
const IDS = {
  board: "C0BOARD",
  alerts: "C0ALERTS",
  notices: "C0NOTICES",
  forbidden: "C0OTHERS",
  unknown: "C0NOWHERE",
};

const refuse = (error: string): never => {
  throw new Refused({ body: { ok: false, error } });
};

const tooMany = (waitMs: number): Reply => ({
  status: 429,
  headers: { "retry-after": String(Math.ceil(waitMs / 1000)) },
  body: { ok: false, error: "ratelimited" },
});

function readButtons({ elements }) {
  const valid =
    elements.length >= 1 &&
    elements.length <= 25 &&
    new Set(elements.map((button) => button.action_id)).size === elements.length &&
    elements.every(
      ({ type, text, action_id: id }) =>
        type === "button" && text.type === "plain_text" && text.text.length <= 75 && id.length <= 255,
    );
  if (!valid) refuse("invalid_blocks");
  return elements.map(({ text, action_id: data }) => ({ label: text.text, data }));
}

function read({ text = "", blocks: json }: Record<string, string>) {
  if (!text && !json) refuse("no_text");
  if (text.length > 4000) refuse("msg_too_long");
  const all = JSON.parse(json);
  const buttons = all.filter((block) => block.type === "actions").flatMap(readButtons);
  const blocks = all.filter((block) => block.type !== "actions");
  if (all.length > 50 || blocks.some((block) => block.type !== "rich_text")) refuse("invalid_blocks");
  const pings = new Set([...text.matchAll(/<[@!]([^>|]+)/g)].map((match) => match[1]));
  const shown = { own: [] as string[], quoted: [] as string[] };
  for (const { type, border, elements } of blocks.flatMap((block) => block.elements)) {
    if (!/^rich_text_(section|quote|preformatted)$/.test(type) || elements.length === 0)
      refuse("invalid_blocks");
    const drawn = elements.map((element) => {
      if (element.type === "link") return `${element.text} (${element.url})`;
      if (element.type === "user" && /^[UW]\w+$/.test(element.user_id))
        return void pings.add(element.user_id);
      const valid = element.type === "text" && element.text && element.text.length <= 3000;
      return valid && element.text.isWellFormed() ? element.text : refuse("invalid_blocks");
    });
    shown[type === "rich_text_quote" || border ? "quoted" : "own"].push(drawn.join(""));
  }
  return { own: shown.own.join("\n"), quoted: shown.quoted.join("\n"), pings: [...pings], buttons, text };
}

export async function startSlack() {
  const state = createState();
  const scopes = ["chat:write", "channels:read"];
  const locked = new Set<string>();
  let count = 0;

  function call(method: string, args: Record<string, string>): object {
    if (method === "auth.test") return { user: "board", team: "Acme" };
    if (!scopes.includes(method.startsWith("chat.") ? "chat:write" : "channels:read"))
      refuse("missing_scope");
    const { channel } = args;
    if (!Object.values(IDS).includes(channel) || channel === IDS.unknown) refuse("channel_not_found");
    const is_member = channel !== IDS.forbidden;
    if (method === "conversations.info")
      return { channel: { id: channel, name: channel.toLowerCase(), is_member } };
    if (!is_member) refuse("not_in_channel");
    const find = (ts: string) =>
      state.messages.find((message) => message.id === ts && message.channel === channel);
    const existing = () => find(args.ts ?? args.message_ts) ?? refuse("message_not_found");
    if (state.banned && args.text?.includes(state.banned)) refuse("invalid_blocks");
    const waitMs =
      method === "chat.postMessage" ? state.overLimit(channel, 1, 1000) : state.overLimit(method, 50, 60_000);
    if (waitMs > 0) throw new Refused(tooMany(waitMs));
    switch (method) {
      case "chat.postMessage": {
        if (locked.has(args.thread_ts)) refuse("restricted_action_thread_locked");
        const ts = `1790000000.${String(++count).padStart(6, "0")}`;
        // A reply to a message that is gone lands in the channel, with no error.
        const parent = find(args.thread_ts);
        state.messages.push({ id: ts, channel, thread: parent?.id ?? null, ...read(args) });
        if (parent) parent.thread = parent.id;
        return { channel, ts, message: { ts, text: args.text, thread_ts: parent?.id } };
      }
      case "chat.update":
        return { channel, ts: Object.assign(existing(), read(args)).id };
      case "chat.delete":
        state.remove((message) => message === existing());
        return { channel, ts: args.ts };
      case "chat.getPermalink":
        return {
          channel,
          permalink: `https://acme.slack.com/archives/${channel}/p${existing().id.replace(".", "")}`,
        };
      default:
        return refuse("unknown_method");
    }
  }

  function handle({ path, headers, body }: Incoming): Reply {
    if (state.revoked) refuse("token_revoked");
    if (headers.authorization !== `Bearer ${TOKEN}`) refuse("invalid_auth");
    const result = call(path.replace("/api/", ""), Object.fromEntries(new URLSearchParams(body)));
    return { headers: { "x-oauth-scopes": scopes.join(",") }, body: { ok: true, ...result } };
  }

  const server = await serve(state, handle, tooMany);
  return Object.assign(state, {
    close: server.close,
    settings: { platform: "slack", botToken: TOKEN, apiBaseUrl: `${server.url}/api/` },
    channels: IDS,
    operator: "U0OPERATOR",
    scopes,
    deleteThread: (id: string) => state.remove((message) => message.thread === id),
    lockThread: (id: string) => void locked.add(id),
  });
}
