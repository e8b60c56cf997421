import { requireBulletin } from "../board/access/visibility.ts";
import { gist, quoteUnreadable } from "../account/quotes.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { keyOf } from "../core/bulletin.ts";
import { loadWakes } from "../store/wakes.ts";
import { wakeOf } from "../views/wake.ts";
import { oneLine, quoted } from "./render/words.ts";
import type { Session } from "./session.ts";

const plain = (text: string): string => quoted(text, (_, same) => same);

export function noteLateObjections({ note }: Session, { responses, critiques }: FullBulletin): void {
  for (const answer of [...responses, ...critiques]) {
    if (!answer.late || (answer.position !== "oppose" && answer.position !== "partial")) continue;
    const noun = answer.position === "oppose" ? "objection" : "reservation";
    note(`Warning: a late ${noun} from ${answer.agentId}, which was not counted:\n${plain(gist(answer))}`);
  }
}

/** A server shows wakes to operators alone. */
async function readWakes(session: Session, bulletinId: string) {
  if (session.remote) {
    const timeline = await session.attempt("timeline", { bulletinId });
    return timeline.status === "ok" ? timeline.wakes : [];
  }
  return session.board.store.read(async (tx) =>
    (await loadWakes(tx, await requireBulletin(tx, bulletinId, null))).map(wakeOf),
  );
}

/** An agent's last words on the approved text may be an objection that could not be recorded. */
export async function noteUnrecorded(session: Session, bulletin: FullBulletin): Promise<void> {
  const { id, revision, responses, critiques } = bulletin;
  const answered = new Set([...responses, ...critiques].map(keyOf));
  const wakes = (await readWakes(session, id)).filter((wake) => wake.revision === revision);
  const isOperator = session.remote || session.caller.actor.kind === "operator";
  const unrecorded = new Map<string, (typeof wakes)[number]>();
  for (const wake of wakes) {
    // A webhook may acknowledge in words of its own, and then answer.
    const isOutdone = wake.failure === null && answered.has(keyOf(wake));
    if (wake.output !== null && !isOutdone) unrecorded.set(keyOf(wake), wake);
    else if (wake.endedAt !== null && wake.failure === null) unrecorded.delete(keyOf(wake));
  }
  for (const wake of unrecorded.values()) {
    const warning = `Warning: ${wake.agentId} said something that was not counted.`;
    const [quote] = isOperator ? quoteUnreadable([wake], revision) : [];
    session.note(
      quote
        ? `${warning}\n  ${oneLine(quote.heading)}\n${plain(quote.text)}`
        : `${warning} An operator can read it with: bulletin show ${id}`,
    );
  }
}
