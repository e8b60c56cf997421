import type { Bulletin } from "../../core/bulletin.ts";
import type { Silence, SilenceReason } from "../../core/silence.ts";
import { silentOf } from "../../core/tally.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import { loadSilences } from "../../store/silences.ts";
import type { Tx } from "../../store/store.ts";
import type { UnheardView } from "./schemas.ts";
import { isWithheld, type Reader } from "../../core/visibility.ts";

/** In the past tense, so that each stays true once the round has ended. */
const WORDING: Record<SilenceReason, [UnheardView["cause"], string]> = {
  running: ["working", "It was woken, and had not finished its turn."],
  repeating: ["failing", "An earlier wake brought no answer, and it was being woken again."],
  answers_later: ["working", "It took its wake, and had not sent its answer."],
  busy: ["busy", "It was busy with another turn."],
  queued: ["queued", "Its wake was queued behind others."],
  paused: ["held", "Its wake was held by the pause."],
  capped: ["held", "Its wake was held by the daily cap, maxWakesPerDay."],
  cost_capped: ["held", "Its wake was held by the daily cap, maxCostPerDay."],
  no_worker: ["held", "No worker that could wake it was running."],
  broken_waker: ["failing", "Its command or webhook in the settings could not be used."],
  undeliverable: ["failing", "Its wake could not be delivered."],
  error: ["failing", "Its wake failed with an error."],
  unreadable: ["failing", "No answer could be read from what it said."],
  no_answer: ["failing", "It was woken, and ended its turn without an answer."],
  cut_short: ["failing", "Its wake was cut short when its worker stopped."],
};

const HAS_DETAIL = new Set<SilenceReason>(["error", "unreadable", "repeating", "undeliverable"]);

/** Why subscribers are silent now, while a bulletin waits on them. After that, the bulletin itself holds why. */
export const readSilences = async (tx: Tx, stored: Stored): Promise<Silence[] | undefined> =>
  stored.bulletin.waitingOn === "subscribers" ? (await loadSilences(tx, stored)).unheard : undefined;

export function describeSilences(bulletin: Bulletin, silences: Silence[], reader: Reader): UnheardView[] {
  const silent = new Set(silentOf(bulletin));
  const mayQuote = reader.kind === "operator" && !isWithheld(bulletin, reader);
  return silences
    .filter(({ agentId }) => silent.has(agentId))
    .map(({ agentId, reason, failure }) => {
      const [cause, why] = WORDING[reason];
      const detailed = mayQuote && failure !== null && HAS_DETAIL.has(reason);
      return { agentId, cause, why: detailed ? `${why} ${failure.replaceAll(/\s+/g, " ")}` : why };
    });
}
