import type { Settings } from "../config/settings.ts";
import { channelId } from "./connect.ts";

export type ChannelKey = "bulletinBoardChannel" | "escalationChannel";

export interface Target {
  channel: string;
  /** Where it was set, for messages that say what to fix. */
  setting: string;
}

/** A board that has left the settings may have been private, so it gets no thread in the common channel. */
export function targetOf(settings: Settings, boardName: string, key: ChannelKey): Target | null {
  const board = settings.boards.get(boardName.toLowerCase());
  const named = board ? board[key] : key === "escalationChannel" ? settings[key] : null;
  if (named === null) return null;
  return {
    channel: channelId(settings, named),
    setting: named === settings[key] ? key : `boards.${board?.name}.${key}`,
  };
}
