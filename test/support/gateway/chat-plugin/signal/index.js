import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";

export default {
  id: "signal",
  register(api) {
    async function sendText({ to, text, accountId }) {
      if (to === "group:none") throw new Error("Group not found");
      const file = join(api.runtime.state.resolveStateDir(), "sent.jsonl");
      appendFileSync(file, `${JSON.stringify({ to, text, accountId })}\n`);
      return { channel: "signal", messageId: String(Date.now()) };
    }

    api.registerChannel({
      plugin: {
        id: "signal",
        meta: {
          id: "signal",
          label: "Signal",
          selectionLabel: "Signal",
          docsPath: "/channels/signal",
          blurb: "Test",
        },
        capabilities: { chatTypes: ["direct", "group"] },
        config: { listAccountIds: () => ["default"], resolveAccount: () => ({ accountId: "default" }) },
        // The gateway is not ready until every channel is running.
        gateway: { startAccount: ({ abortSignal }) => once(abortSignal, "abort") },
        outbound: { deliveryMode: "direct", textChunkLimit: 4000, sendText },
      },
    });

    // A person writes to the bot: the message takes the host's ordinary way in, and the replies come back.
    api.registerHttpRoute({
      path: "/test-channel/inbound",
      auth: "plugin",
      async handler(request, response) {
        const { sender, text } = await json(request);
        const replies = [];
        await api.runtime.channel.reply.dispatchReplyWithBufferedBlockDispatcher({
          cfg: api.runtime.config.current(),
          ctx: {
            Provider: "signal",
            Surface: "signal",
            ChatType: "direct",
            From: `signal:${sender}`,
            To: `signal:${sender}`,
            SenderId: sender,
            SessionKey: `agent:lead:signal:direct:${sender}`,
            MessageSid: crypto.randomUUID(),
            Body: text,
            RawBody: text,
            CommandBody: text,
            CommandAuthorized: true,
          },
          dispatcherOptions: { deliver: async (payload) => void replies.push(payload) },
        });
        response.end(JSON.stringify(replies));
        return true;
      },
    });
  },
};
