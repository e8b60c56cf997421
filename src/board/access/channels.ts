import { askToRelay } from "../../account/next-steps.ts";
import type { Detail } from "../../account/views/schemas.ts";
import type { BoardSettings, Settings } from "../../config/settings.ts";
import type { Context } from "../board.ts";

export type Channels = Pick<BoardSettings, "bulletinBoardChannel" | "escalationChannel">;

/** A board that has left the settings has no channels: it may have been private. */
export const findChannels = (settings: Settings, board: string): Channels =>
  settings.boards.get(board) ?? { bulletinBoardChannel: null, escalationChannel: null };

/** With no channel to page operators in, an escalation reaches only the agent that posted it. */
export function adviseOnRelay({ settings, caller: { actor } }: Context, detail: Detail): string | false {
  const isPoster = actor.kind === "agent" && detail.createdBy === actor.id;
  const isUnpaged =
    detail.waitingOn === "operator" && !findChannels(settings, detail.board).escalationChannel;
  return isPoster && isUnpaged && askToRelay(detail);
}
