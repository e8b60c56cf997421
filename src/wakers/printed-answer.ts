import type { Board } from "../board/board.ts";
import { call } from "../board/call.ts";
import { isRecord } from "../config/read-file.ts";
import type { Wake } from "../delivery/waker.ts";

export type Printed = Record<string, unknown>;

/** The most that a command may print, or a webhook reply with. */
export const MAX_OUTPUT_BYTES = 1024 * 1024;

export function objectIn(text: string): Printed | null {
  try {
    const value: unknown = JSON.parse(text.trim());
    return isRecord(value) ? value : null;
  } catch {
    return null;
  }
}

/** Where models put JSON when they add words of their own: in a code fence, or on lines of its own. */
function passagesOf(output: string): string[] {
  const fenced = output.split(/^```.*$/m).filter((_, index) => index % 2 === 1);
  return [...fenced, output.slice(output.search(/^\{/m), output.lastIndexOf("}") + 1)];
}

/**
 * The different answers in a command's output. JSON copied from the prompt is not one: a poster could
 * otherwise write an approval into the body, and have it recorded for any agent that quotes it.
 */
export function answersIn(output: string, prompt: string): Printed[] {
  const whole = objectIn(output);
  if (whole) return [whole];
  const found = new Map<string, Printed>();
  for (const passage of passagesOf(output)) {
    const answer = objectIn(passage);
    if (
      answer &&
      Object.keys(answer).some((key) => /^(position|response)$/i.test(key)) &&
      !prompt.includes(passage.trim())
    )
      found.set(JSON.stringify(answer), answer);
    // Two are enough to refuse.
    if (found.size > 1) break;
  }
  return [...found.values()];
}

/** Records it as the woken agent's answer to the revision that it was shown. */
export async function recordAnswer(board: Board, wake: Wake, printed: Printed): Promise<void> {
  const { agentId, bulletinId, revision, round } = wake;
  if ((printed.bulletinId ?? bulletinId) !== bulletinId)
    throw new Error(`Its answer names another bulletin than ${bulletinId}`);
  const result = await call(
    board,
    round === "critique" ? "critique" : "respond",
    { ...printed, bulletinId, revision },
    { actor: { kind: "agent", id: agentId }, causeId: bulletinId },
  );
  if (result.status === "error") throw new Error(`Its answer was refused: ${result.message}`);
}
