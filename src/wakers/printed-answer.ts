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

/** A bracket, with the margin beside it if it starts or ends a line, or a string, whose brackets do not count. */
const TOKEN = /(?<opens>^[ \t]*\{)|(?<closes>\}[ \t]*$)|[{}[\]]|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?/gm;

/** The outermost `{…}` that stand on lines of their own, which is where models put JSON among their words. */
function blocksOf(output: string): string[] {
  const open: { start: number; startsLine: boolean }[] = [];
  const blocks: { start: number; end: number }[] = [];
  for (const { 0: token, index, groups } of output.matchAll(TOKEN)) {
    if (token.startsWith('"')) continue;
    if (token === "[" || token.endsWith("{")) {
      open.push({ start: index, startsLine: groups?.opens !== undefined });
      continue;
    }
    const { start, startsLine } = open.pop() ?? { start: index, startsLine: false };
    while ((blocks.at(-1)?.start ?? -1) > start) blocks.pop();
    if (startsLine && groups?.closes) blocks.push({ start, end: index + 1 });
  }
  return blocks.map(({ start, end }) => output.slice(start, end));
}

/** Other JSON has a `position` too, such as a job's place in a queue, but not as text. */
export const takesPosition = (printed: Printed): boolean =>
  Object.entries(printed).some(
    ([key, value]) => key.toLowerCase() === "position" && typeof value === "string",
  );

const squeezed = (text: string): string => text.replace(/\s+/g, "");

/**
 * The different answers in a command's output. JSON copied from the prompt is not one: a poster could
 * otherwise write an approval into the body, and have it recorded for any agent that quotes it.
 */
export function answersIn(output: string, prompt: string): Printed[] {
  const whole = objectIn(output);
  if (whole) return [whole];
  const asked = squeezed(prompt);
  const found = new Map<string, Printed>();
  for (const block of new Set(blocksOf(output))) {
    const answer = objectIn(block);
    if (answer && (takesPosition(answer) || "response" in answer) && !asked.includes(squeezed(block)))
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
