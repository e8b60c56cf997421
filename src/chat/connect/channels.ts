import { type Channels, findChannels } from "../../board/access/channels.ts";
import type { Settings } from "../../config/settings.ts";
import { channelId } from "./connect.ts";

export interface Target {
  channel: string;
  /** Where it was set, for messages that say what to fix. */
  setting: string;
}

export function findTarget(settings: Settings, board: string, key: keyof Channels): Target | null {
  const named = findChannels(settings, board)[key];
  if (named === null) return null;
  return {
    channel: channelId(settings, named),
    setting: named === settings[key] ? key : `boards.${board}.${key}`,
  };
}
