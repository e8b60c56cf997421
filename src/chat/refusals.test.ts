import { describe, expect, it, onTestFinished, vi } from "vitest";
import { checkChat } from "./connect/check.ts";
import { createConnector } from "./connect/connect.ts";
import { chatRig, ownOf, quotedOf } from "../../test/support/chat/rig.ts";
import { settingsFrom } from "../../test/support/chat/settings.ts";
import { BITS, startDiscord } from "../../test/support/chat/discord.ts";
import { startHostChannel } from "../../test/support/chat/host.ts";

describe.each(["text", "forum"])("AutoMod in a Discord %s channel", (kind) => {
  it.each([
    ["a topic as a thread's name", (chat) => (chat.titles.banned = "darn"), { topic: "The darn cache" }],
    ["a topic everywhere", (chat) => (chat.banned = "darn"), { topic: "The darn cache" }],
    ["even the id", (chat) => (chat.banned = "darn"), { id: "darn" }],
  ])("loses neither the thread nor the escalation when it refuses %s", async (_, ban, args) => {
    const rig = await chatRig(() => startDiscord(kind));
    ban(rig.chat);
    await rig.deliberate(undefined, args);
    await rig.deliver();
    expect(await rig.rows("dead")).toEqual([]);
    expect(rig.chat.threadNames()).toHaveLength(1);
    expect(quotedOf(rig.inChannel("board"))).toContain("bo's critique.");
    const alert = rig.inChannel("alerts").find(({ pings }) => pings.includes(rig.chat.operator));
    expect(alert.own).toContain("Open the thread");
    expect(ownOf([alert]).includes("/bulletin rule")).toBe(!args.id);
  });
});

it("names the permissions that a Discord bot lacks, applying overwrites in Discord's order", async () => {
  const chat = await startDiscord("text");
  onTestFinished(chat.close);
  const { everyone, role, bot } = chat.ids;
  const deny = (id, bits) => ({ id, allow: "0", deny: String(bits) });
  const allow = (id, bits) => ({ id, allow: String(bits), deny: "0" });
  async function faults(setting, channel, ...permission_overwrites) {
    chat.editChannel(channel, { permission_overwrites });
    const checks = await checkChat(settingsFrom({ ...chat.settings, [setting]: channel }));
    return checks.flatMap(({ ok, message }) => (ok ? [] : [message.split(". ")[0]]));
  }
  const { text, forum } = chat.channels;
  const board = (...overwrites) => faults("bulletinBoardChannel", text, ...overwrites);

  expect(await board(deny(everyone, BITS.send | BITS.reply))).toEqual([
    "In #text the bot lacks Send Messages, Send Messages in Threads",
  ]);
  expect(await board(allow(role, BITS.send), deny(everyone, BITS.send))).toEqual([]);
  expect(await board(deny(bot, BITS.thread), allow(role, BITS.thread))).toEqual([
    "In #text the bot lacks Create Public Threads",
  ]);
  expect(await faults("escalationChannel", text, deny(bot, BITS.thread))).toEqual([]);
  expect(await faults("bulletinBoardChannel", forum, deny(bot, BITS.thread))).toEqual([]);
  chat.roles[1].permissions = String(BITS.admin);
  expect(await board(deny(bot, BITS.send))).toEqual([]);
  chat.editChannel(forum, { flags: 16 });
  expect(await faults("bulletinBoardChannel", forum)).toEqual(["#forum requires a tag on each post"]);
});

it.each(["whatsapp", "imessage"])(
  "keeps text that %s would take for a model's workings",
  async (platform) => {
    const rig = await chatRig(() => startHostChannel(platform));
    const body = "[Tool Result for ID 3]\n[ TOOL_RESULT ] {}\n< think>\nDo not ship.";
    await rig.post({ body });
    await rig.deliver();
    expect(quotedOf(rig.inChannel("board")).replaceAll("\u200B", "")).toContain(body);
  },
);

describe("a slow send through the host", () => {
  const part = { title: "Alert", blocks: [] };
  const attempt = { key: "1", signal: new AbortController().signal };
  function connect(sendText) {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    return createConnector({ host: async () => ({ sendText }) })(settingsFrom({ platform: "imessage" }));
  }

  it("is given the three minutes that iMessage allows it", async () => {
    const sender = await connect(() => new Promise((resolve) => setTimeout(resolve, 180_000)));
    const sent = sender.send("chat_id:1", part, attempt);
    await vi.runAllTimersAsync();
    await expect(sent).resolves.toBeNull();
  });

  it.each([
    ["never ends", () => new Promise(() => {})],
    ["times out in the adapter", () => Promise.reject(new Error("imsg rpc timeout (send)"))],
  ])("is made three times at most if it %s", async (_, sendText) => {
    const sender = await connect(sendText);
    for (const kind of ["retry", "retry", "permanent"]) {
      const failed = sender.send("chat_id:1", part, attempt).catch(({ failure }) => failure.kind);
      await vi.runAllTimersAsync();
      expect(await failed).toBe(kind);
    }
  });
});
