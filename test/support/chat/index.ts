import { PLATFORMS } from "../../../src/config/settings.ts";
import { startDiscord } from "./discord.ts";
import { startHostChannel } from "./host.ts";
import { startSlack } from "./slack.ts";
import { startTelegram } from "./telegram.ts";

/** `keyed`: the platform drops a repeated message. */
export const THREADED = [
  { name: "Discord text channel", start: () => startDiscord("text"), keyed: true },
  { name: "Discord forum", start: () => startDiscord("forum"), keyed: true },
  { name: "Slack", start: startSlack, keyed: false },
  { name: "Telegram topics", start: () => startTelegram("forum"), keyed: false },
  { name: "Telegram reply chain", start: () => startTelegram("group"), keyed: false },
];

export const FLAT = PLATFORMS.map((platform) => ({
  name: `${platform} through the host`,
  start: () => startHostChannel(platform),
  keyed: false,
}));

export const EVERY_WAY = [...THREADED, ...FLAT];
