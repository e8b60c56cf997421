import type { FullBulletin } from "../board/operations/results.ts";
import { isRecord } from "../config/read-file.ts";
import { wakeOwnSeats } from "../gate/await-outcome.ts";
import { findOrigin } from "../gate/client.ts";
import { addSeats, listOwnAgents } from "../gate/own-seats.ts";
import type { Invoke } from "../mcp/server.ts";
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

/**
 * The same for an MCP client, whose call returns at once, since clients give a tool little time.
 * `stop` ends the wakes that are still running.
 */
export function wakingInBackground(session: Session): { invoke: Invoke; stop(): Promise<void> } {
  const stopped = new AbortController();
  const running = new Set<Promise<void>>();

  async function wake(bulletinId: string, interrupt: AbortSignal): Promise<void> {
    const signal = AbortSignal.any([stopped.signal, interrupt]);
    await wakeOwnSeats(session, bulletinId, { signal, onProgress: () => undefined }).catch((error: unknown) =>
      session.board.logUnexpected(error),
    );
    // The signal was meant for the whole server, and was put off only to end its seats.
    if (interrupt.aborted) process.kill(process.pid, String(interrupt.reason));
  }

  const invoke: Invoke = async (name, args, signal) => {
    if (name !== "update") return session.attempt(name, args, signal);
    // The update itself reports broken settings.
    const wakes = await listSeats(session, isRecord(args) ? String(args.bulletinId) : "").catch(() => []);
    const result = await session.attempt(name, args, signal, { wakes });
    if (result.status === "ok" && wakes.length > 0) {
      const waking = interruptibly((interrupt) => wake(result.claimId ?? result.bulletinId, interrupt));
      running.add(waking);
      void waking.finally(() => running.delete(waking));
    }
    return result;
  };

  return {
    invoke,
    async stop() {
      stopped.abort();
      await Promise.all(running);
    },
  };
}
