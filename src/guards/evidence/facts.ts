import { digestOf } from "../../core/text.ts";
import type { Hold, ToolCall } from "../match.ts";
import type { Facts } from "./sources.ts";

const SCRIPT_ROOM = 24_000;

/** The local files that a call runs. */
export async function gatherFacts(
  _call: ToolCall,
  holds: readonly Hold[],
  _signal: AbortSignal,
): Promise<Facts> {
  const files = holds[0]?.reading?.files ?? [];
  let left = SCRIPT_ROOM;
  const shown = files.filter(({ text }) => (left -= text.length) >= 0);
  return {
    parts: files.map((file) => ({
      kind: "runs",
      source: file.part === null ? file.path : `${file.part} in ${file.path}`,
      ...(shown.includes(file) ? { text: file.text } : { text: null, gap: "It is too long to show." }),
    })),
    covers: digestOf(...files.map(({ path, part, text }) => [path, part, text])),
    tooLong: files.slice(shown.length).map(({ path }) => path),
    falsified: null,
  };
}
