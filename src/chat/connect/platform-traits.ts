import type { Platform } from "../../config/settings.ts";
import type { HostStyle } from "./through-host.ts";

export interface Traits extends HostStyle {
  /** What a user id looks like. A platform refuses a whole message that mentions anything else. */
  userId: RegExp;
  /** Whether the host writes its channels as `channel:<id>`. */
  prefixesChannels?: true;
  /** The platform has no bot API, and so no file in `platforms/`. */
  hostOnly?: true;
}

/** Where a platform publishes no limit, one message a second is slow enough to avoid a ban. */
export const PLAIN_TRAITS: Traits = {
  userId: /^[\w+@.:-]+$/,
  mention: (userId) => `@${userId}`,
  pace: { count: 10, perMs: 10_000 },
};

const angled = (userId: string): string => `<@${userId}>`;

/** Only what differs from the plain traits, so a new platform needs no entry. */
const DIFFERENCES: Partial<Record<Platform, Partial<Traits>>> = {
  discord: { prefixesChannels: true, userId: /^\d+$/, mention: angled, pace: { count: 5, perMs: 5000 } },
  slack: { prefixesChannels: true, userId: /^[UW]\w+$/, mention: angled, pace: { count: 1, perMs: 1000 } },
  telegram: {
    userId: /^\d+$/,
    mention: (userId) => `[operator ${userId}](tg://user?id=${userId})`,
    pace: { count: 20, perMs: 60_000 },
  },
  signal: { hostOnly: true },
  imessage: { hostOnly: true },
  whatsapp: { hostOnly: true },
};

export const getTraits = (platform: Platform): Traits => ({ ...PLAIN_TRAITS, ...DIFFERENCES[platform] });
