import { randomUUID } from "node:crypto";
import type { Settings } from "../../config/settings.ts";
import { type Bulletin, revisionOf } from "../../core/bulletin.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import type { NewDelivery } from "../../store/outbox/enqueue.ts";

// A poster's turn is a wake row, so that the pause, the cap and the sharing of slots apply to it.

const PREFIX = "turn/";

export const isPostersTurn = (bulletin: Bulletin): boolean =>
  bulletin.waitingOn === "poster" && protocolOf(bulletin).posterAnswers === true;

/** Whether the settings give a program that acts for the poster, whoever else waits in its name. */
export function hasProgram({ poster }: Bulletin, { agents }: Settings): boolean {
  const kind = agents.get(poster.id)?.kind;
  return poster.kind === "agent" && (kind === "command" || kind === "webhook");
}

const nameWait = ({ seq, bulletin }: Stored): string =>
  `${PREFIX}${seq}/${bulletin.round}/${revisionOf(bulletin)}/${bulletin.deadlineMs}/`;

export const isTurnKey = (key: string): boolean => key.startsWith(PREFIX);

/** Whether the wait that this row was made for still lasts. */
export const isTurnOpen = (stored: Stored, key: string): boolean =>
  isPostersTurn(stored.bulletin) && key.startsWith(nameWait(stored));

export function orderTurn(stored: Stored): NewDelivery {
  const { seq, bulletin } = stored;
  const key = nameWait(stored) + randomUUID();
  const payload = { round: bulletin.round, revision: revisionOf(bulletin) };
  return { kind: "wake", payload, key, lane: key, bulletinSeq: seq, recipient: bulletin.poster.id };
}
