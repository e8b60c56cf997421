import type { FullBulletin } from "../board/operations/results.ts";
import { wakeOwnSeats } from "../gate/await-outcome.ts";
import { findOrigin } from "../gate/client.ts";
import { addSeats, listOwnAgents } from "../gate/own-seats.ts";
import { interruptibly } from "./interrupt.ts";
import { progressLine } from "./render/words.ts";
import type { Session } from "./session.ts";

async function listSeats(session: Session, bulletinId: string): Promise<string[]> {
  const { board, io, remote } = session;
  // A wake would fail in Codex's sandbox, and use up the attempts that its hook can make.
  if (remote || io.env.CODEX_SANDBOX_NETWORK_DISABLED) return [];
  // The act itself says what is wrong with an id, in words that are safe for this caller.
  const origin = await findOrigin(session, bulletinId).catch(() => undefined);
  return listOwnAgents(addSeats(board, origin?.seats ?? [], io.env), io.env);
}

/** Makes an update that asks agents something, and wakes those whom no worker would. It stands whatever they say. */
export async function actAndWake(session: Session, args: Record<string, unknown>): Promise<void> {
  const wakes = await listSeats(session, String(args.bulletinId));
  const result = await session.call("update", args, { wakes });
  session.print(result);
  if (wakes.length === 0) return;
  const bulletinId = result.claimId ?? result.bulletinId;
  const onProgress = (bulletin: FullBulletin): void => session.note(progressLine(bulletin));
  if (!(await interruptibly((signal) => wakeOwnSeats(session, bulletinId, { signal, onProgress })))) return;
  const { message, bulletins } = await session.call("wait", { bulletinId, timeout: "1ms" });
  const [bulletin] = bulletins as [FullBulletin];
  if (session.json || bulletin.waitingOn === "subscribers") onProgress(bulletin);
  else session.print({ message: `\n${message}` });
}
