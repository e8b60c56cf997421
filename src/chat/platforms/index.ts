import type { Platform } from "../../config/settings.ts";
import type { Connection, DirectSender } from "../sender.ts";
import type { HostStyle } from "./host.ts";

export interface PlatformEntry extends HostStyle {
  /** What a user id looks like. A platform refuses a whole message that mentions anything else. */
  userId: RegExp;
  /** Whether the host writes its channels as `channel:<id>`. */
  prefixesChannels?: true;
  /** The way out with a `botToken`. Its library is loaded on first use. */
  direct?: () => Promise<{ connect(connection: Connection): DirectSender }>;
}

const angled = (userId: string): string => `<@${userId}>`;
/** These publish no limit. A message a second, in short bursts, is far from what gets an account banned. */
const FLAT: PlatformEntry = {
  userId: /^[\w+@.:-]+$/,
  mention: (userId) => `@${userId}`,
  pace: { count: 10, perMs: 10_000 },
};

export const PLATFORM_TABLE: Readonly<Record<Platform, PlatformEntry>> = {
  discord: {
    direct: () => import("./discord.ts"),
    prefixesChannels: true,
    userId: /^\d+$/,
    mention: angled,
    pace: { count: 5, perMs: 5000 },
  },
  slack: {
    direct: () => import("./slack.ts"),
    prefixesChannels: true,
    userId: /^[UW]\w+$/,
    mention: angled,
    pace: { count: 1, perMs: 1000 },
  },
  telegram: {
    direct: () => import("./telegram.ts"),
    userId: /^\d+$/,
    mention: (userId) => `[operator ${userId}](tg://user?id=${userId})`,
    pace: { count: 20, perMs: 60_000 },
  },
  signal: FLAT,
  imessage: FLAT,
  whatsapp: FLAT,
};
