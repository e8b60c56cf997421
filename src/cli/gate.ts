import { setTimeout as sleep } from "node:timers/promises";
import { duration, millisecondsOf } from "../board/fields.ts";
import type { FullBulletin } from "../board/results.ts";
import { agentsWithWakers } from "../config/outside-agents.ts";
import type { ErrorCode } from "../core/error-codes.ts";
import { BulletinError } from "../core/errors.ts";
import { exitCodeOf, interruptibly } from "./interrupt.ts";
import { EXIT } from "./program.ts";
import { renderBulletin } from "./render/bulletin.ts";
import { progressLine } from "./render/words.ts";
import type { Session } from "./session.ts";
import { noteUndelivered } from "./undelivered.ts";

/** Short enough for any proxy between here and a remote board. */
const SLICE_MS = 30_000;
/** A remote board may be away this long, for a restart, before the gate fails. */
const OUTAGE_MS = 90_000;
const RETRY_MS = 1000;
const PASSING_FAULTS: ErrorCode[] = ["unreachable", "rate_limited", "database_busy", "database_unavailable"];

export const GATE_HELP = `
It returns as soon as the bulletin no longer waits on its subscribers or, with --for, when it closes or that
time is up. Exit codes: 0 approved, 3 closed without approval (advice included), 4 still open.`;

export const readPatience = (given: string | undefined): number | undefined =>
  given === undefined ? undefined : millisecondsOf(duration("").read(given, "--for"));

export async function readFullBulletin(session: Session, bulletinId: string) {
  const result = await session.call("list", { bulletinId });
  return { ...result, bulletins: result.bulletins as [FullBulletin] };
}

const isPending = ({ status, waitingOn }: FullBulletin, forMs: number | undefined): boolean =>
  forMs === undefined ? waitingOn === "subscribers" : status === "open";

async function follow(session: Session, first: FullBulletin, forMs: number | undefined, signal: AbortSignal) {
  const endsAt = performance.now() + (forMs ?? Infinity);
  let bulletin = first;
  let failingSince: number | undefined;
  let shown = "";
  while (isPending(bulletin, forMs) && !signal.aborted) {
    const leftMs = Math.ceil(Math.min(endsAt - performance.now(), SLICE_MS));
    if (leftMs <= 0) return;
    const progress = progressLine(bulletin);
    if (progress !== shown) session.note(progress);
    shown = progress;
    const { id: bulletinId, version: afterVersion } = bulletin;
    const args = { bulletinId, afterVersion, untilClosed: forMs !== undefined, timeout: `${leftMs}ms` };
    const result = await session.attempt("wait", args, signal);
    if (result.status === "ok") {
      [bulletin] = result.bulletins as [FullBulletin];
      failingSince = undefined;
    } else if (!signal.aborted) {
      failingSince ??= performance.now();
      const passing = session.remote && PASSING_FAULTS.includes(result.code);
      if (!passing || performance.now() - failingSince > OUTAGE_MS)
        throw new BulletinError(result.code, result.message);
      await sleep(Math.min(RETRY_MS, leftMs));
    }
  }
}

/** Wakes the bulletin's commands and webhooks from this process, and gives the way to stop. */
async function startPanel(session: Session, { id, pending }: FullBulletin, interrupt: AbortSignal) {
  if (session.remote) return undefined;
  const { board, caller, io, note } = session;
  const reached = agentsWithWakers(board.settings().agents);
  if (pending.some((agentId) => !reached.includes(agentId))) await noteUndelivered(session);
  if (reached.length === 0) return undefined;
  const { runPanel } = await import("../wakers/panel.ts");
  // A failure quotes what its agent printed, which can be a sealed answer.
  const warn = caller.actor.kind === "operator" ? note : () => undefined;
  return runPanel({ board, env: io.env, bulletinId: id, warn, interrupt });
}

async function report(session: Session, bulletinId: string): Promise<number> {
  const result = await readFullBulletin(session, bulletinId);
  session.print(result, ({ bulletins }, paint) => renderBulletin(bulletins[0], paint));
  const [{ approved, status }] = result.bulletins;
  if (approved) return EXIT.done;
  return status === "closed" ? EXIT.notApproved : EXIT.stillOpen;
}

/** Waits with progress on standard error, prints what `show` does, and gives the exit code. */
export async function gate(session: Session, typedId: string, forMs: number | undefined): Promise<number> {
  const [bulletin] = (await readFullBulletin(session, typedId)).bulletins;
  if (!isPending(bulletin, forMs)) return report(session, bulletin.id);
  if (bulletin.waitingOn === "subscribers" && bulletin.deadline === null)
    session.note(`It was adopted, and no deadline runs until someone acts: bulletin retry ${bulletin.id}`);
  return interruptibly(async (signal) => {
    const stopPanel = await startPanel(session, bulletin, signal);
    try {
      await follow(session, bulletin, forMs, signal);
      return signal.aborted ? exitCodeOf(signal) : await report(session, bulletin.id);
    } finally {
      await stopPanel?.();
    }
  });
}
