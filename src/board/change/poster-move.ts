import { randomUUID } from "node:crypto";
import { actsAsPoster } from "../../config/outside-agents.ts";
import type { Settings } from "../../config/settings.ts";
import { type Bulletin, revisionOf } from "../../core/bulletin.ts";
import { protocolOf } from "../../core/protocols/index.ts";
import type { Stored } from "../../store/load-bulletins.ts";
import type { NewDelivery } from "../../store/outbox/enqueue.ts";

// The poster's move is its chance to meet objections. It is asked for by a wake row, so that the pause, the cap
// and the sharing of slots apply to it.

/** Stored rows have this prefix, so it cannot change. */
const PREFIX = "turn/";

export const isPostersMove = (bulletin: Bulletin): boolean =>
  bulletin.waitingOn === "poster" && protocolOf(bulletin).poster.isWoken;

/** Whether the settings give a program that acts for the poster, whoever else waits in its name. */
export function hasProgram({ poster }: Bulletin, { agents }: Settings): boolean {
  return poster.kind === "agent" && actsAsPoster(agents.get(poster.id));
}

const nameWait = ({ seq, bulletin }: Stored): string =>
  `${PREFIX}${seq}/${bulletin.round}/${revisionOf(bulletin)}/${bulletin.deadlineMs}/`;

export const isMoveKey = (key: string): boolean => key.startsWith(PREFIX);

/** Whether the wait that this row was made for still lasts. */
export const isMoveOpen = (stored: Stored, key: string): boolean =>
  isPostersMove(stored.bulletin) && key.startsWith(nameWait(stored));

export function orderMove(stored: Stored): NewDelivery {
  const { seq, bulletin } = stored;
  const key = nameWait(stored) + randomUUID();
  const payload = { round: bulletin.round, revision: revisionOf(bulletin) };
  return { kind: "wake", payload, key, lane: key, bulletinSeq: seq, recipient: bulletin.poster.id };
}
