import { describe, expect, it, onTestFinished } from "vitest";
import { checkChat } from "./connect/check.ts";
import { connectDirect } from "./connect/connect.ts";
import { getTraits } from "./connect/platform-traits.ts";
import { PLATFORMS } from "../config/settings.ts";
import { chatRig } from "../../test/support/chat/rig.ts";
import { settingsFrom } from "../../test/support/chat/settings.ts";
import { startDiscord } from "../../test/support/chat/discord.ts";
import { THREADED } from "../../test/support/chat/index.ts";
import { startSlack } from "../../test/support/chat/slack.ts";
import { startTelegram } from "../../test/support/chat/telegram.ts";

async function setUp(start) {
  const chat = await start();
  onTestFinished(chat.close);
  const channels = {
    bulletinBoardChannel: `channel:${chat.channels.board}`,
    escalationChannel: chat.channels.alerts,
  };
  const check = (extra = {}) => checkChat(settingsFrom({ ...chat.settings, ...channels, ...extra }));
  const faults = async (extra = {}) => (await check(extra)).filter(({ ok }) => !ok);
  return { chat, check, faults };
}

describe.each(THREADED)("checking $name", ({ start }) => {
  it("passes good settings and sends nothing", async () => {
    const { chat, check } = await setUp(start);
    expect(await check()).toMatchObject([
      { ok: true, setting: "botToken" },
      { ok: true, setting: "bulletinBoardChannel" },
      { ok: true, setting: "escalationChannel" },
    ]);
    expect(chat.messages).toEqual([]);
  });

  it("names each setting that is wrong", async () => {
    const { chat, faults } = await setUp(start);
    const boards = { ops: { bulletinBoardChannel: chat.channels.forbidden } };
    const found = await faults({
      escalationChannel: chat.channels.unknown,
      boards,
      operators: [chat.operator, "Jo Doe"],
    });
    expect(found.map(({ setting }) => setting)).toEqual([
      "escalationChannel",
      "boards.ops.bulletinBoardChannel",
      "operators",
    ]);
  });

  it.each(["revoked", "down", "500"])("reports a service that is %s, without the token", async (fault) => {
    const { chat, faults } = await setUp(start);
    Object.assign(chat, fault === "revoked" ? { revoked: true } : { fault: () => fault });
    const found = await faults();
    expect(found).toMatchObject([{ setting: "botToken" }]);
    expect(found[0].message).toContain(fault === "revoked" ? "Check botToken" : "Check the network");
    expect(found[0].message).not.toContain("s3cr3t");
  });
});

it("refuses a Discord forum for alerts, and a channel's name for its id", async () => {
  const { chat, faults } = await setUp(() => startDiscord("text"));
  const found = await faults({ bulletinBoardChannel: "#board", escalationChannel: chat.channels.forum });
  expect(found.map(({ message }) => message)).toEqual([
    expect.stringContaining("Copy Channel ID"),
    expect.stringContaining("not a forum"),
  ]);
});

it("needs Slack's chat:write, and says when it could not look at a channel", async () => {
  const { chat, check, faults } = await setUp(startSlack);
  chat.scopes.pop();
  expect((await check())[1]).toMatchObject({ ok: true, message: expect.stringContaining("Not checked") });
  chat.scopes[0] = "users:read";
  expect(await faults()).toMatchObject([
    { setting: "botToken", message: expect.stringContaining("chat:write") },
  ]);
});

it("finds a Telegram bot that cannot open topics, and a group whose id changed", async () => {
  const { chat, faults } = await setUp(() => startTelegram("forum"));
  chat.rights.can_manage_topics = false;
  const found = await faults({ escalationChannel: chat.channels.upgraded });
  expect(found.map(({ message }) => message)).toEqual([
    expect.stringContaining("Manage Topics"),
    expect.stringContaining(chat.channels.group),
  ]);
});

it("has nothing to say without chat, and points to the host without a token", async () => {
  expect(await checkChat(settingsFrom({}))).toEqual([]);
  expect(await checkChat(settingsFrom({ platform: "signal", escalationChannel: "+15550002" }))).toMatchObject(
    [{ ok: true, setting: "platform", message: expect.stringContaining("OpenClaw's signal channel") }],
  );
});

it.each(THREADED)(
  "refuses a token that was pasted with stray characters, unsent: $name",
  async ({ start }) => {
    for (const botToken of ["“123:s3cr3t”", "123:s3cr3t\u200B", "123:\ns3cr3t"]) {
      const rig = await chatRig(start, { settings: { botToken } });
      await rig.post();
      await rig.deliver();
      const message =
        "The token holds a character that no token has. Check botToken: paste it again, with no quotes, spaces or line breaks.";
      expect((await rig.ok("operator", "outbox")).dead).toMatchObject([{ error: message }]);
      expect(await checkChat(rig.board.settings())).toEqual([{ ok: false, setting: "botToken", message }]);
      expect(rig.chat.requests).toEqual([]);
    }
  },
);

it.each(PLATFORMS)("has a sender of its own for %s, unless only the host reaches it", async (platform) => {
  const chat = await THREADED[0].start();
  onTestFinished(chat.close);
  const settings = settingsFrom({ ...chat.settings, platform });
  expect((await connectDirect(settings, {})) === null).toBe(getTraits(platform).hostOnly === true);
});
