import { describeStance } from "../../account/quotes.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import { keyOf } from "../../core/bulletin.ts";
import { oneLine } from "../render/words.ts";

/** Gives a function that tells of each new answer once. A reader's view holds none that is sealed from it. */
export function watchSeats(first: FullBulletin, note: (text: string) => void) {
  const startMs = performance.now();
  const told = new Set([...first.responses, ...first.critiques].map(keyOf));
  return ({ responses, critiques }: FullBulletin): void => {
    for (const answer of [...responses, ...critiques]) {
      // An answer with no time is under an alias, and would be told again under its name.
      if (told.has(keyOf(answer)) || answer.timestamp === null) continue;
      told.add(keyOf(answer));
      const seconds = ((performance.now() - startMs) / 1000).toFixed(1);
      note(`  ${answer.agentId} answered after ${seconds}s: ${oneLine(describeStance(answer))}`);
    }
  };
}
