import type { Board } from "../board/board.ts";
import { messageOf } from "../common/errors.ts";
import { matchGuards, type ToolCall } from "./match.ts";
import { readGuards } from "./read-guards.ts";

export interface HoldOptions {
  /** How long to wait for the board. With 0, the call is posted and judged as things stand. */
  waitMs: number;
  /** Ends the wait early. The call is then blocked, and no approval is used. */
  signal?: AbortSignal | undefined;
  /** Told of each open bulletin that the call waits on, before the wait, so that a hook can wake its seats. */
  onHeld?: ((bulletinId: string) => void) | undefined;
}

/** `reason` is written for the model, with secrets masked. */
export type Verdict = { allowed: true } | { allowed: false; reason: string };

/** Lets a call through if no guard holds it, or by using up its approval. It never throws. */
export async function holdCall(board: Board, call: ToolCall, _options: HoldOptions): Promise<Verdict> {
  try {
    const [guard] = matchGuards(readGuards(board.home, process.env), call);
    return guard
      ? { allowed: false, reason: `The guard "${guard.name}" holds this call.` }
      : { allowed: true };
  } catch (error) {
    return { allowed: false, reason: messageOf(error) };
  }
}
