import { createRequire } from "node:module";
import { join } from "node:path";
import { startDiscord } from "../../chat/discord.ts";
import { HOST_PACKAGE } from "../host.ts";

const OP = {
  dispatch: 0,
  heartbeat: 1,
  identify: 2,
  resume: 6,
  invalidSession: 9,
  hello: 10,
  heartbeatAck: 11,
};

/** The Discord stand-in, with the WebSocket over which OpenClaw's bot gets a tap. */
export async function startDiscordWithTaps() {
  const { WebSocketServer } = createRequire(join(HOST_PACKAGE, "package.json"))("ws");
  const chat = await startDiscord("text");
  const { botToken, apiBaseUrl } = chat.settings;
  const { bot, everyone: guild } = chat.ids;
  const url = new URL(apiBaseUrl).origin.replace("http", "ws");
  const sockets = new WebSocketServer({ noServer: true });
  const replies = [];
  let [session, sequence] = [null, 0];
  const dispatch = (t: string, d: object) =>
    session.send(JSON.stringify({ op: OP.dispatch, t, d, s: ++sequence }));

  function listen(socket) {
    const send = (op: number, d?: unknown) => socket.send(JSON.stringify({ op, d }));
    // A gateway that is killed resets its connection.
    socket.on("error", () => socket.terminate());
    socket.on("message", (frame) => {
      const { op, d } = JSON.parse(frame);
      if (op === OP.heartbeat) send(OP.heartbeatAck);
      if (op === OP.resume) send(OP.invalidSession, false);
      if (op !== OP.identify) return;
      if (d.token !== botToken) return socket.close(4004);
      session = socket;
      const user = { id: bot, username: "board", bot: true };
      dispatch("READY", {
        v: 10,
        user,
        guilds: [],
        session_id: "s",
        resume_gateway_url: url,
        application: { id: bot },
      });
    });
    send(OP.hello, { heartbeat_interval: 41_250 });
  }
  chat.onUpgrade = (request, socket, head) => sockets.handleUpgrade(request, socket, head, listen);

  chat.intercept = ({ path, body }) => {
    const route = path.replace("/api/v10", "");
    const limit = { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 };
    if (route === "/gateway/bot") return { body: { url, shards: 1, session_start_limit: limit } };
    if (route.endsWith("/applications/@me")) return { body: { id: bot, flags: 1 << 19 } };
    if (route.startsWith("/applications/")) return { body: [] };
    if (!/^\/(interactions|webhooks)\//.test(route)) return undefined;
    const sent = JSON.parse(body || "{}");
    const { content } = sent.data ?? sent;
    if (content) replies.push(content);
    return { body: { id: "1700000000000000001" } };
  };

  return {
    chat,
    replies,
    stranger: "1400000000000000002",
    env: { DISCORD_API_URL: `${apiBaseUrl}/v10` },
    channel: { token: botToken, groupPolicy: "open", voice: { enabled: false } },
    isListening: async () => session?.readyState === 1,
    async tap(_gateway, userId: string, { id, channel }, { data }) {
      dispatch("INTERACTION_CREATE", {
        id: String(1800000000000000000n + BigInt(sequence)),
        application_id: bot,
        type: 3,
        token: `interaction${sequence}`,
        version: 1,
        guild_id: guild,
        channel_id: channel,
        channel: { id: channel, type: 0, name: "alerts", guild_id: guild },
        member: { user: { id: userId, username: "someone", discriminator: "0" }, roles: [] },
        message: { id, channel_id: channel },
        data: { component_type: 2, custom_id: data },
      });
    },
  };
}
