import type { BoardSettings, Settings } from "../../config/settings.ts";

export type Channels = Pick<BoardSettings, "bulletinBoardChannel" | "escalationChannel">;

/** A board that has left the settings has no channels: it may have been private. */
export const findChannels = (settings: Settings, board: string): Channels =>
  settings.boards.get(board) ?? { bulletinBoardChannel: null, escalationChannel: null };
