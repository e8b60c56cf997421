import { createHmac } from "node:crypto";
import { startSlack } from "../../chat/slack.ts";

const SIGNING_SECRET = "slack-signing-stand-in";
const [TEAM, APP] = ["T0ACME", "A0BOARD"];

function postSigned(gateway, type: string, body: string) {
  const time = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", SIGNING_SECRET).update(`v0:${time}:${body}`).digest("hex");
  return fetch(`${gateway.url}/slack/events`, {
    method: "POST",
    headers: {
      connection: "close",
      "content-type": type,
      "x-slack-request-timestamp": time,
      "x-slack-signature": `v0=${signature}`,
    },
    body,
  });
}

/** The Slack stand-in, with the signed requests by which OpenClaw's bot gets a tap in its HTTP mode. */
export async function startSlackWithTaps() {
  const chat = await startSlack();
  const { botToken, apiBaseUrl } = chat.settings;
  const replies = [];
  let taps = 0;
  const ok = (result = {}) => ({ body: { ok: true, ...result } });

  chat.intercept = ({ path, body }) => {
    if (path === "/api/auth.test")
      return ok({
        user: "board",
        team: "Acme",
        user_id: "U0BOT",
        bot_id: "B0BOT",
        team_id: TEAM,
        app_id: APP,
      });
    if (path === "/api/users.info")
      return ok({ user: { id: new URLSearchParams(body).get("user"), name: "someone" } });
    if (path !== "/respond") return undefined;
    replies.push(JSON.parse(body).text);
    return ok();
  };

  return {
    chat,
    replies,
    stranger: "U0STRANGER",
    env: { SLACK_API_URL: apiBaseUrl },
    channel: { mode: "http", botToken, signingSecret: SIGNING_SECRET, groupPolicy: "open" },
    isListening: async (gateway) =>
      (await postSigned(gateway, "application/json", '{"type":"url_verification","challenge":"c"}')).ok,
    async tap(gateway, userId: string, { id: ts, channel, text }, { label, data }) {
      const payload = {
        type: "block_actions",
        api_app_id: APP,
        team: { id: TEAM },
        user: { id: userId, team_id: TEAM },
        channel: { id: channel },
        container: { type: "message", message_ts: ts, channel_id: channel },
        message: { ts, text },
        trigger_id: `trigger${++taps}`,
        response_url: new URL("/respond", apiBaseUrl).href,
        actions: [
          { type: "button", block_id: "b", action_id: data, text: { type: "plain_text", text: label } },
        ],
      };
      const form = new URLSearchParams({ payload: JSON.stringify(payload) });
      const response = await postSigned(gateway, "application/x-www-form-urlencoded", String(form));
      if (!response.ok) throw new Error(`The gateway answered ${response.status} to a tap.`);
    },
  };
}
