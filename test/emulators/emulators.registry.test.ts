import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startDiscordServer, startSlackServer, startTelegramServer } from "@openclaw/crabline";
import { createEmulator } from "emulate";
import { describe, expect, it, onTestFinished } from "vitest";
import { connectDirect } from "../../src/chat/connect/connect.ts";
import { line, quote } from "../../src/chat/format/message.ts";
import { split } from "../../src/chat/format/split.ts";
import { HOSTILE, LONG } from "../support/chat/samples.ts";
import { settingsFrom } from "../support/chat/settings.ts";

function recorderPath() {
  const folder = mkdtempSync(join(tmpdir(), "bulletin-emulator-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return join(folder, "events.jsonl");
}

const slackCall = (api, token) => async (method, args) => {
  const headers = { authorization: `Bearer ${token}` };
  return (
    await fetch(`${api}${method}`, { method: "POST", headers, body: new URLSearchParams(args) })
  ).json();
};

const slackThread = (call) => async (thread) => {
  const { messages } = await call("conversations.replies", { channel: thread.channel, ts: thread.cardId });
  return messages.map(({ text }) => text);
};

async function crablineDiscord() {
  const { manifest, close } = await startDiscordServer({ recorderPath: recorderPath() });
  const get = async (path) =>
    (
      await fetch(`${manifest.baseUrl}/api/v10${path}`, {
        headers: { authorization: `Bot ${manifest.botToken}` },
      })
    ).json();
  return {
    close,
    settings: { platform: "discord", botToken: manifest.botToken, apiBaseUrl: `${manifest.baseUrl}/api` },
    channel: manifest.fixture.channelId,
    unknown: "1200000000000000006",
    async read(thread) {
      const card = await get(`/channels/${thread.channel}/messages/${thread.cardId}`);
      const replies = await get(`/channels/${thread.id}/messages?limit=100`);
      return [card, ...replies.toReversed()].map(({ content }) => content);
    },
  };
}

async function crablineSlack() {
  const { manifest, close } = await startSlackServer({ recorderPath: recorderPath() });
  const apiBaseUrl = manifest.endpoints.apiRoot;
  return {
    close,
    settings: { platform: "slack", botToken: manifest.botToken, apiBaseUrl },
    channel: "C1234567890",
    unknown: "nowhere",
    // It has no chat.update.
    edits: false,
    read: slackThread(slackCall(apiBaseUrl, manifest.botToken)),
  };
}

async function crablineTelegram() {
  const calls = [];
  const { manifest, close } = await startTelegramServer({
    recorderPath: recorderPath(),
    onEvent: (event) => void calls.push(event),
  });
  const texts = (method) => calls.filter(({ path }) => path.endsWith(method)).map(({ body }) => body.text);
  return {
    close,
    settings: { platform: "telegram", botToken: manifest.botToken, apiBaseUrl: manifest.baseUrl },
    channel: "-1001234567890",
    unknown: "nowhere",
    // It answers a wrong token with a page of plain text, where Telegram gives an error in JSON.
    checksToken: false,
    // Bots cannot read a chat back, so this goes by the emulator's record.
    read: async () => [...texts("editMessageText"), ...texts("sendMessage").slice(1)],
  };
}

async function emulateSlack() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const token = "xoxb-emulated";
  const seed = { tokens: { [token]: { login: "U000000001" } } };
  const { close } = await createEmulator({ service: "slack", port, seed });
  const apiBaseUrl = `http://127.0.0.1:${port}/api/`;
  const call = slackCall(apiBaseUrl, token);
  const { channels } = await call("conversations.list", {});
  return {
    close,
    settings: { platform: "slack", botToken: token, apiBaseUrl },
    channel: channels[0].id,
    unknown: "C0NOWHERE",
    // It takes any token.
    checksToken: false,
    read: slackThread(call),
  };
}

describe.each(
  [crablineDiscord, crablineSlack, crablineTelegram, emulateSlack].map((start) => [start.name, start]),
)("%s", (_, start) => {
  const { signal } = new AbortController();
  let nowMs = 0;
  // The emulators set no pace, so the clock jumps past ours.
  const connect = (settings) => connectDirect(settingsFrom(settings), { now: () => (nowMs += 60_000) });

  it("takes a thread with long and hostile text, and gives it back in order", async () => {
    const chat = await start();
    onTestFinished(chat.close);
    const sender = await connect(chat.settings);
    expect(await sender.checkToken(signal)).toContain("knows the bot");

    const card = { title: "blt-1 · a <b> & c_", blocks: [line("open")] };
    const opening = {
      channel: chat.channel,
      name: "blt-1",
      card,
      key: "card",
      step: null,
      saveStep: async () => {},
      signal,
    };
    const thread = await sender.threads.open(opening);
    const parts = split({ title: "ada opposes", blocks: [quote(HOSTILE), quote(LONG)] }, sender.format);
    for (const part of parts) await sender.threads.reply(thread, part, { key: part.title, signal });
    const shown = chat.edits === false ? card : { ...card, blocks: [line("closed")] };
    if (shown !== card) await sender.threads.editCard(thread, shown, signal);

    expect(await chat.read(thread)).toEqual([shown, ...parts].map(sender.format.render));
  });

  it("refuses a wrong token and a wrong channel in words that we understand", async () => {
    const chat = await start();
    onTestFinished(chat.close);
    const send = async (settings, channel) =>
      (await connect(settings)).send(channel, { title: "hello", blocks: [] }, { key: "k", signal });

    await expect(send(chat.settings, chat.unknown)).rejects.toMatchObject({
      failure: { kind: "permanent", setting: "channel" },
    });
    if (chat.checksToken === false) return;
    await expect(send({ ...chat.settings, botToken: "1:wrong" }, chat.channel)).rejects.toMatchObject({
      failure: { kind: "permanent", setting: "botToken" },
    });
  });
});
