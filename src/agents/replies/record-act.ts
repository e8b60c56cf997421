import type { Board } from "../../board/board.ts";
import { call } from "../../board/call.ts";
import { isRecord } from "../../config/read-file.ts";
import { redact } from "../../config/redact.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import type { Tell } from "../../delivery/waker.ts";
import type { Detail } from "../../account/views/schemas.ts";
import type { Output } from "../../config/agent-kinds/kind.ts";
import { readAct } from "./read-act.ts";
import { gatherShown, unreadable } from "./record-answer.ts";

/** It holds no example, since JSON that repeats the prompt is never taken. */
export function explainHowToAct(detail: Detail): string {
  const { fixedText } = protocolOf(detail).poster;
  const acts = fixedText ? "contest or withdraw" : "amend, contest, accept or withdraw";
  const more = fixedText
    ? "To move on, give nothing."
    : 'To amend, add "body" with the whole new text, and "topic" or "options" if they change.';
  return (
    "If you have no bulletin_update tool, act by giving one JSON object and nothing else. " +
    `Its key "action" is one of ${acts}, and its key "note" says why, in your own words. ${more}`
  );
}

/**
 * Does what a poster printed as its move, unless the bulletin has changed since it was shown.
 * Gives the fault in output that was never meant as an act, and throws that in any other.
 */
export async function recordAct(
  board: Board,
  told: Tell,
  notices: Detail[],
  output: Output,
): Promise<string | null> {
  const { agentId, bulletinId, bulletin, text, move } = told;
  if (output.failure !== null) throw unreadable(board, output.failure, output);
  const { revision } = bulletin;
  const shown = gatherShown([text, ...(move?.wordings ?? [])], bulletin, notices);
  const reading = readAct(output.text, { bulletinId, revision, shown });
  if (!reading.act) {
    if (reading.attempted) throw unreadable(board, reading.fault, output);
    return reading.fault;
  }
  const secrets = [...board.settings().secrets, ...(output.secrets ?? [])];
  const mask = (value: unknown): unknown => (typeof value === "string" ? redact(value, secrets) : value);
  // An attachment is an object of texts.
  const maskItem = (item: unknown): unknown =>
    isRecord(item)
      ? Object.fromEntries(Object.entries(item).map(([key, each]) => [key, mask(each)]))
      : mask(item);
  const args = Object.entries(reading.act).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.map(maskItem) : maskItem(value),
  ]);
  const result = await call(
    board,
    "update",
    { ...Object.fromEntries(args), bulletinId, revision, version: move?.version },
    { actor: { kind: "agent", id: agentId } },
  );
  if (result.status === "error") throw unreadable(board, `Its act was refused: ${result.message}`, output);
  return null;
}
