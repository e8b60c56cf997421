import type { Board } from "../../board/board.ts";
import type { Wake } from "../../delivery/waker.ts";
import { readReply, recordAnswer, unreadable } from "../../wakers/record-answer.ts";
import type { HostRuntime, SessionMessage } from "../host/host.ts";
import { requireSubagent } from "./runs.ts";

const RECENT_MESSAGES = 10;

type Run = { runId: string; sessionKey: string };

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

/** The run's result cuts a long reply and marks it so. The transcript has it whole, but some runtimes write that late. */
async function readLastReply(runtime: HostRuntime, { runId, sessionKey }: Run): Promise<string> {
  const subagent = requireSubagent(runtime);
  const text = (await subagent.waitForRun({ runId, timeoutMs: 1000 })).terminalReply?.text ?? "";
  if (text !== "" && !text.endsWith("…")) return text;
  const { messages } = await subagent.getSessionMessages({ sessionKey, limit: RECENT_MESSAGES });
  const last = messages.findLast(({ role }) => role === "assistant");
  return last ? joinText(last) : text;
}

/** Takes the answer from the last thing that the agent said, by the rules for a command's output. */
export async function recordReply(runtime: HostRuntime, board: Board, wake: Wake, run: Run): Promise<void> {
  const output = { text: await readLastReply(runtime, run), errors: "", cut: false, failure: null };
  const reading = readReply(wake, [], output);
  if (reading.answer) await recordAnswer(board, wake, reading.answer, output);
  else if (wake.bulletin.waitingOn !== "nobody") throw unreadable(board, reading.fault, output);
}
