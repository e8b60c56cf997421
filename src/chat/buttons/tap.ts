import type { Board, Caller } from "../../board/board.ts";
import { call } from "../../board/call.ts";
import type { Step } from "../../account/next-steps.ts";
import { sentences } from "../../account/phrases.ts";
import { type Settings, SETTINGS_FILE } from "../../config/settings.ts";
import { latestChangeId, loadChanges } from "../../store/history.ts";
import { readSeen } from "../alerts/shown.ts";
import { describeEnding } from "../../account/entries.ts";
import { offerButtons, readButtonSeq, type Seen } from "./offer.ts";

/** A tap carries no words, and the record must not put any in the operator's mouth. */
export const TAP_REASON = "Decided with a button in chat. No reason was given.";

export interface Tap {
  platform: string;
  /** As the platform reports it. */
  senderId: string | undefined;
  data: string;
}

/** User ids are unique only within a platform, so check the platform first. */
export const isListedOperator = (
  settings: Settings,
  platform: string,
  senderId: string | undefined,
): boolean =>
  platform === settings.platform &&
  settings.operators.some((id) => id.toLowerCase() === senderId?.toLowerCase());

function takeStep(board: Board, caller: Caller, { detail, version }: Seen, step: Step) {
  const { act, verdict, choice, withConditions, revision } = step;
  const about = { bulletinId: detail.id, version };
  if (act === "retry") return call(board, "retry", about, caller);
  if (act === "accept") return call(board, "update", { ...about, action: act, revision }, caller);
  return call(
    board,
    "rule",
    { ...about, verdict, choice, withConditions, revision, reason: TAP_REASON },
    caller,
  );
}

const explainStale = (board: Board, seq: number): Promise<string> =>
  board.store.read(async (tx) => {
    const { detail } = await readSeen(tx, seq);
    const changes = await loadChanges(tx, seq);
    const ending = detail.status === "closed" && describeEnding(changes, detail);
    if (ending) return `That tap did nothing, because ${detail.id} is already closed. ${ending}.`;
    return (
      `That tap did nothing, because ${detail.id} has changed since that button was made. ` +
      `It is at revision ${detail.revision}. Read it again in its newest alert, or with /bulletin show.`
    );
  });

/** Does what the button stands for, and gives the reply. That holds no agent's text, since a whole group may see it. */
export async function answerTap(board: Board, { platform, senderId, data }: Tap): Promise<string> {
  if (!isListedOperator(board.settings(), platform, senderId)) {
    return `Only the operators in ${SETTINGS_FILE} may use these buttons. Your id on ${platform} is ${senderId ?? "unknown"}.`;
  }
  const seq = readButtonSeq(data);
  const seen = await board.store.read(async (tx) =>
    seq !== null && (await latestChangeId(tx, seq)) > 0 ? readSeen(tx, seq) : null,
  );
  if (!seen) return "That tap did nothing, because the button belongs to no bulletin on this board.";
  const offer = offerButtons(seen).find((each) => each.data === data);
  if (!offer) return explainStale(board, seen.seq);

  const caller = { actor: { kind: "operator", id: `${platform}:${senderId}` } } as const;
  const result = await takeStep(board, caller, seen, offer.step);
  const { id } = seen.detail;
  if (result.status === "error") {
    const overtaken = (await board.store.read((tx) => latestChangeId(tx, seen.seq))) !== seen.version;
    return overtaken ? explainStale(board, seen.seq) : `That tap did nothing. ${result.message}`;
  }
  if (offer.step.act === "retry") return sentences(`The round of ${id} was reopened.`, result.warning);
  return `${id} is closed. ${describeEnding(await board.store.read((tx) => loadChanges(tx, seen.seq)), seen.detail)}.`;
}
