import { createHash } from "node:crypto";
import {
  DiscordAPIError,
  HTTPError,
  RateLimitError,
  REST,
  type RequestData,
  RequestMethod,
} from "@discordjs/rest";
import { Agent, ProxyAgent } from "undici";
import { dispatcherFor } from "../../common/proxy.ts";
import {
  findMissingPermissions,
  type Guild,
  type Member,
  type Overwrite,
  type Permission,
} from "../connect/discord-permissions.ts";
import { findChatProxy } from "../connect/proxy.ts";
import { clip } from "../../common/clip.ts";
import { createCall, type Request } from "../connect/timed-call.ts";
import { byHttpStatus, ChatError, type Failure, permanent, textRefused } from "../connect/failure.ts";
import { type Dialect, escapeInline, fenced, prefixLines, renderMarkdown } from "../format/markdown.ts";
import { type Button, mentionedIn, type Message } from "../format/message.ts";
import type { Attempt, Connection, DirectSender, Opening, Thread } from "../connect/sender.ts";
import { messageOf } from "../../common/errors.ts";

const TEXT_LIMIT = 2000;
const NAME_LIMIT = 100;
const WEEK_MINUTES = 10_080;
const SUPPRESS_EMBEDS = 4;
const COMPONENT = { row: 1, button: 2 };
const GREY_BUTTON = 2;
const ROW_LENGTH = 5;
const TEXT_TYPES = [0, 5];
const FORUM_TYPES = [15, 16];
const THREAD_TYPES = [10, 11, 12];
const REQUIRE_TAG = 16;
const CODE = {
  unknownChannel: 10003,
  unknownMessage: 10008,
  othersMessage: 50005,
  archived: 50083,
  exists: 160004,
  locked: 160005,
};
/** An invalid body, AutoMod on a message and on a title, and the filter for harmful links. */
const BAD_TEXT_CODES = [50035, 200000, 200001, 240000];
const PERMISSIONS = "View Channel, Send Messages, Create Public Threads and Send Messages in Threads";

interface Channel {
  id: string;
  type: number;
  name?: string;
  guild_id?: string;
  parent_id?: string;
  flags?: number;
  permission_overwrites?: Overwrite[];
}

const dialect: Dialect = {
  // `<` starts a mention, an emoji or a timestamp; `#` and `>` start a heading, small print or a quote.
  escape: (text) => escapeInline(text).replace(/<(?=\S)|(?<=^[ -]{0,8})[#>]/gm, "\\$&"),
  quote: (text) => prefixLines("> ", text),
  code: (text, language) => prefixLines("> ", fenced(text, language)),
  defuse: (text) => text,
  mention: (userId) => `<@${userId}>`,
  link: (label, url) => `[${label}](${url})`,
};

function classify(error: unknown, inThread: boolean): Failure {
  if (error instanceof RateLimitError) return { kind: "wait", afterMs: Math.ceil(error.retryAfter) || 1000 };
  if (error instanceof HTTPError) return byHttpStatus(error.status, `Discord answered ${error.status}`);
  if (!(error instanceof DiscordAPIError)) {
    return { kind: "retry", cause: `Discord could not be reached: ${messageOf(error)}` };
  }
  const { status, code } = error;
  const cause = `Discord answered ${status}${code ? ` (${error.message}, code ${code})` : ""}`;
  if (status === 401) return permanent(cause, "botToken", "it is wrong or was reset");
  if (!code) return byHttpStatus(status, cause);
  const lost = [CODE.unknownChannel, CODE.unknownMessage, CODE.othersMessage, CODE.archived, CODE.locked];
  if (inThread && lost.includes(Number(code))) return { kind: "gone", cause };
  if (BAD_TEXT_CODES.includes(Number(code))) return textRefused(cause);
  if (status === 403) return permanent(cause, "channel", `the bot needs ${PERMISSIONS} there`);
  return permanent(cause, "channel", "it must be the id of a channel that takes the bot's messages");
}

const hasCode = (error: unknown, code: number): boolean =>
  error instanceof DiscordAPIError && error.code === code;

/** Validates the id, because it goes into a URL and an agent can supply it through `closedNotify`. */
function snowflake(channel: string): string {
  if (/^\d+$/.test(channel)) return channel;
  const remedy = "it must be a number, as Copy Channel ID gives it";
  throw new ChatError(permanent(`"${channel}" is not a Discord channel id`, "channel", remedy));
}

/** OpenClaw takes only the taps whose id has this form. */
const toRows = (buttons: Button[]) =>
  Array.from({ length: Math.ceil(buttons.length / ROW_LENGTH) }, (_, row) => ({
    type: COMPONENT.row,
    components: buttons.slice(row * ROW_LENGTH, (row + 1) * ROW_LENGTH).map(({ label, data }) => ({
      type: COMPONENT.button,
      style: GREY_BUTTON,
      label,
      custom_id: `occomp:cid=${data}`,
    })),
  }));

const toRequestBody = (message: Message) => ({
  content: renderMarkdown(message, dialect),
  allowed_mentions: { parse: [], users: mentionedIn(message) },
  flags: SUPPRESS_EMBEDS,
  // An edit that leaves this out keeps the old buttons.
  components: toRows(message.buttons ?? []),
});

function listNeededPermissions({ type }: Channel, use: "threads" | "messages"): Permission[] {
  if (THREAD_TYPES.includes(type)) return ["View Channel", "Send Messages in Threads"];
  const basic: Permission[] = ["View Channel", "Send Messages"];
  if (use === "messages") return basic;
  // In a forum, Send Messages is what allows a post.
  if (FORUM_TYPES.includes(type)) return [...basic, "Send Messages in Threads"];
  return [...basic, "Create Public Threads", "Send Messages in Threads"];
}

export function connect(connection: Connection): DirectSender {
  const apiUrl = connection.apiBaseUrl?.replace(/\/v10$/, "") ?? "https://discord.com/api";
  const proxy = findChatProxy(apiUrl);
  const rest = new REST({
    api: apiUrl,
    agent: proxy ? dispatcherFor(proxy, { Agent, ProxyAgent }) : null,
    retries: 0,
    // The library follows Discord's rate-limit headers; this makes it report a wait and not sit it out.
    rejectOnRateLimit: () => true,
    hashSweepInterval: 0,
    handlerSweepInterval: 0,
  });
  const call = createCall(connection, classify);

  // The library forgets its token after a 401, so each request sets it again.
  const request = <T>(method: RequestMethod, fullRoute: `/${string}`, data: RequestData) =>
    rest
      .setToken(connection.token.replace(/^Bot /, ""))
      .request({ method, fullRoute, ...data }) as Promise<T>;
  const api = <T>(how: Request, method: RequestMethod, route: `/${string}`, body?: unknown) =>
    call(how, (signal) => request<T>(method, route, { body, signal }));
  const fetchChannel = (id: string, signal: AbortSignal) =>
    api<Channel>({ signal }, RequestMethod.Get, `/channels/${snowflake(id)}`);

  function post(channel: string, part: Message, { key, signal }: Attempt, inThread = false) {
    const route = `/channels/${snowflake(channel)}` as const;
    const nonce = createHash("sha256").update(`${channel} ${key}`).digest("base64url").slice(0, 25);
    const body = { ...toRequestBody(part), nonce, enforce_nonce: true };
    return call({ signal, inThread, pace: { key: channel, count: 5, perMs: 0 } }, async (signal) => {
      const create = () => request<{ id: string }>(RequestMethod.Post, `${route}/messages`, { body, signal });
      return create().catch(async (error: unknown) => {
        if (!hasCode(error, CODE.archived)) throw error;
        await request(RequestMethod.Patch, route, { body: { archived: false }, signal }).catch(
          (refusal: unknown) => {
            throw refusal instanceof DiscordAPIError && refusal.status === 403 ? error : refusal;
          },
        );
        return create();
      });
    });
  }

  async function edit(channel: string, messageId: string, part: Message, signal: AbortSignal): Promise<void> {
    const route = `/channels/${channel}/messages/${messageId}` as const;
    await api({ signal, inThread: true }, RequestMethod.Patch, route, toRequestBody(part));
  }

  /** A forum post takes no nonce, so a retry first looks for the post that the earlier attempt may have made. */
  async function openPost(forum: Channel, opening: Opening, options: { name: string }): Promise<string> {
    const { signal } = opening;
    if (opening.step !== null) {
      const route = `/guilds/${forum.guild_id}/threads/active` as const;
      const { threads } = await api<{ threads: Channel[] }>({ signal }, RequestMethod.Get, route);
      const found = threads.find((t) => t.parent_id === forum.id && t.name === options.name);
      if (found) return found.id;
    }
    await opening.saveStep("asked");
    const body = { ...options, message: toRequestBody(opening.card) };
    return (await api<Channel>({ signal }, RequestMethod.Post, `/channels/${forum.id}/threads`, body)).id;
  }

  /** A thread has the id of the message that it starts from. */
  async function openFromCard(opening: Opening, options: { name: string }): Promise<string> {
    const id = opening.step ?? (await post(opening.channel, opening.card, opening)).id;
    await opening.saveStep(id);
    const route = `/channels/${opening.channel}/messages/${id}/threads` as const;
    await call({ signal: opening.signal, inThread: true }, (signal) =>
      request(RequestMethod.Post, route, { body: options, signal }).catch((error: unknown) => {
        if (!hasCode(error, CODE.exists)) throw error;
      }),
    );
    return id;
  }

  async function channelFor(id: string, use: "threads" | "messages", signal: AbortSignal): Promise<Channel> {
    const channel = await fetchChannel(id, signal);
    const forum = FORUM_TYPES.includes(channel.type);
    if (use === "threads" ? forum || TEXT_TYPES.includes(channel.type) : !forum) return channel;
    const remedy = use === "threads" ? "name a text or forum channel" : "name a text channel, not a forum";
    throw new ChatError(permanent(`Discord channel ${id} cannot hold ${use}`, "channel", remedy));
  }

  async function checkChannel(id: string, use: "threads" | "messages", signal: AbortSignal): Promise<string> {
    const channel = await channelFor(id, use, signal);
    const name = `#${channel.name ?? id}`;
    if ((channel.flags ?? 0) & REQUIRE_TAG)
      throw new ChatError(
        permanent(`${name} requires a tag on each post`, "channel", "make its tags optional"),
      );
    // A direct conversation has no permissions.
    if (!channel.guild_id) return `The bot can see ${name}.`;
    const get = <T>(route: `/${string}`) => api<T>({ signal }, RequestMethod.Get, route);
    const bot = await get<{ id: string }>("/users/@me");
    const parent = THREAD_TYPES.includes(channel.type) && channel.parent_id;
    const missing = findMissingPermissions(
      listNeededPermissions(channel, use),
      await get<Guild>(`/guilds/${channel.guild_id}`),
      await get<Member>(`/guilds/${channel.guild_id}/members/${bot.id}`),
      (parent ? await fetchChannel(parent, signal) : channel).permission_overwrites ?? [],
    );
    if (missing.length === 0) return `The bot has the permissions that it needs in ${name}.`;
    const cause = `In ${name} the bot lacks ${missing.join(", ")}`;
    throw new ChatError(permanent(cause, "channel", "allow that in the channel's permissions"));
  }

  return {
    format: { limit: TEXT_LIMIT, render: (message) => renderMarkdown(message, dialect) },
    send: async (channel, part, attempt) => (await post(channel, part, attempt)).id,
    edit,
    threads: {
      async open(opening): Promise<Thread> {
        const channel = await channelFor(opening.channel, "threads", opening.signal);
        const options = { name: clip(opening.name, NAME_LIMIT), auto_archive_duration: WEEK_MINUTES };
        const cardInside = FORUM_TYPES.includes(channel.type);
        const id = await (cardInside ? openPost(channel, opening, options) : openFromCard(opening, options));
        const url = `https://discord.com/channels/${channel.guild_id ?? connection.serverId}/${id}`;
        return { channel: opening.channel, id, cardId: id, url, cardInside };
      },
      reply: async (thread, part, attempt) =>
        void (await post(thread.id ?? thread.channel, part, attempt, true)),
      editCard: ({ channel, cardId, cardInside }, card, signal) =>
        edit(cardInside ? cardId : channel, cardId, card, signal),
    },
    checkToken: async (signal) =>
      `Discord knows the bot as ${(await api<{ username: string }>({ signal }, RequestMethod.Get, "/users/@me")).username}.`,
    checkChannel,
  };
}
