import type { Board } from "../../board/board.ts";
import type { Wake } from "../../delivery/waker.ts";
import { readReply, recordAnswer, unreadable } from "../../wakers/record-answer.ts";
import type { HostRuntime, SessionMessage } from "../host/host.ts";
import { requireSubagent } from "./runs.ts";

const RECENT_MESSAGES = 10;

/**
 * Codex, and command-line backends whose own tools are always on, refuse before any model call.
 * The host gives the refusal no code.
 */
export const refusesToNarrow = (error: string | undefined): boolean =>
  error?.includes("cannot enforce before_prompt_build") ?? false;

const joinText = ({ content = "" }: SessionMessage): string =>
  typeof content === "string"
    ? content
    : content.flatMap(({ type, text }) => (type === "text" ? [text] : [])).join("\n");

/** Takes the answer from the last thing that the agent said, by the rules for a command's output. */
export async function recordReply(
  runtime: HostRuntime,
  board: Board,
  wake: Wake,
  sessionKey: string,
): Promise<void> {
  // The reply that comes with the run's result is cut at 4,096 characters.
  const { messages } = await requireSubagent(runtime).getSessionMessages({
    sessionKey,
    limit: RECENT_MESSAGES,
  });
  const last = messages.findLast(({ role }) => role === "assistant");
  const output = { text: last ? joinText(last) : "", errors: "", cut: false, failure: null };
  if (last?.stopReason === "length") throw unreadable(board, "Its reply was cut off.", output);
  const reading = readReply(wake, [], output);
  if (reading.answer) await recordAnswer(board, wake, reading.answer, output);
  else if (wake.bulletin.waitingOn !== "nobody") throw unreadable(board, reading.fault, output);
}
