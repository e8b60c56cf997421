import { setTimeout as sleep } from "node:timers/promises";
import { paragraphs } from "../account/phrases.ts";
import { duration, millisecondsOf } from "../board/arguments/fields.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { agentsWithWakers } from "../config/outside-agents.ts";
import type { ErrorCode } from "../common/error-codes.ts";
import { BulletinError } from "../common/errors.ts";
import { findMismatch, isAmendedAway, type Terms } from "./gate-terms.ts";
import { noteLateObjections, noteUnrecorded } from "./gate-warnings.ts";
import { exitCodeOf, interruptibly } from "./interrupt.ts";
import { EXIT } from "./program.ts";
import { renderBulletin } from "./render/bulletin.ts";
import { progressLine } from "./render/words.ts";
import type { Session } from "./session.ts";
import { noteUndelivered } from "./undelivered.ts";

/** Short enough for any proxy between here and a remote board. */
const SLICE_MS = 30_000;
/** Why someone is unheard changes without a new version, so it is read again this often. */
const PROGRESS_MS = 5000;
/** A remote board may be away this long, for a restart, before the gate fails. */
const OUTAGE_MS = 90_000;
const LATE_ANSWER_MS = 60_000;
const RETRY_MS = 1000;
const PASSING_FAULTS: ErrorCode[] = ["unreachable", "rate_limited", "database_busy", "database_unavailable"];

export const GATE_HELP = `
It returns as soon as the bulletin no longer waits on its subscribers or, with --for, when it closes or that
time is up. A review that comes back to you ends the wait, even with --for.
Agents that are still running then get a minute at most to end, and never past --for.
Exit codes: 0 approved, 3 closed without approval (advice included) or with another text or option approved,
4 still open.`;

export const CHOICE_FLAG = ["--choice <option>", "exit 0 only if this option wins"] as const;

export const readPatience = (given: string | undefined): number | undefined =>
  given === undefined ? undefined : millisecondsOf(duration("").read(given, "--for"));

export async function readFullBulletin(session: Session, bulletinId: string) {
  const result = await session.call("list", { bulletinId });
  return { ...result, bulletins: result.bulletins as [FullBulletin] };
}

/** Through `wait`, which is stricter than `list` about the tail of an id. */
export async function findGated(session: Session, bulletinId: string): Promise<FullBulletin> {
  const { bulletins } = await session.call("wait", { bulletinId, timeout: "1ms" });
  return bulletins[0] as FullBulletin;
}

const isPending = ({ status, waitingOn }: FullBulletin, forMs: number | undefined): boolean =>
  forMs === undefined ? waitingOn === "subscribers" : status === "open";

async function follow(
  session: Session,
  first: FullBulletin,
  terms: Terms,
  forMs: number | undefined,
  endsAt: number,
  signal: AbortSignal,
) {
  let bulletin = first;
  let failingSince: number | undefined;
  let shown = "";
  while (isPending(bulletin, forMs) && !signal.aborted) {
    const sliceMs = bulletin.unheard.length > 0 ? PROGRESS_MS : SLICE_MS;
    const leftMs = Math.ceil(Math.min(endsAt - performance.now(), sliceMs));
    if (leftMs <= 0) return;
    const amended = isAmendedAway(bulletin, terms)
      ? ". It was amended, so an approval will not pass this gate."
      : "";
    const progress = progressLine(bulletin) + amended;
    if (progress !== shown) session.note(progress);
    shown = progress;
    const { id: bulletinId, version: afterVersion } = bulletin;
    const args = { bulletinId, afterVersion, untilClosed: forMs !== undefined, timeout: `${leftMs}ms` };
    const result = await session.attempt("wait", args, signal);
    if (result.status === "ok") {
      [bulletin] = result.bulletins as [FullBulletin];
      // The board ends a wait with no change only when it is the caller's turn.
      if (!result.timedOut && bulletin.version === afterVersion) return;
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

/** Wakes the bulletin's commands and webhooks from this process, and gives the way to finish. */
async function startPanel(
  session: Session,
  { id, pending }: FullBulletin,
  runsTurns: boolean,
  interrupt: AbortSignal,
) {
  if (session.remote) return undefined;
  const { board, caller, io, note } = session;
  const reached = agentsWithWakers(board.settings().agents);
  if (pending.some((agentId) => !reached.includes(agentId))) await noteUndelivered(session);
  if (reached.length === 0) return undefined;
  const { runPanel } = await import("../wakers/panel.ts");
  // A failure quotes what its agent printed, which can be a sealed answer.
  const warn = caller.actor.kind === "operator" ? note : () => undefined;
  return runPanel({ board, env: io.env, bulletinId: id, runsTurns, warn, interrupt });
}

/** A wake that is running has been paid for, and may bring an objection, whichever process runs it. */
async function awaitRunningWakes(session: Session, bulletinId: string, endsAt: number, signal: AbortSignal) {
  const givesUpAt = Math.min(endsAt, performance.now() + LATE_ANSWER_MS);
  // The first look returns at once, so that only a real wait is announced.
  for (let sliceMs = 1; !signal.aborted; sliceMs = SLICE_MS) {
    const leftMs = Math.ceil(Math.min(givesUpAt - performance.now(), sliceMs));
    if (leftMs <= 0) {
      if (sliceMs > 1) session.note("An agent is still running, and its answer is not in this outcome.");
      return;
    }
    const args = { bulletinId, untilWakesEnd: true, timeout: `${leftMs}ms` };
    const result = await session.attempt("wait", args, signal);
    if (result.status === "error") {
      if (!signal.aborted) session.note(`Could not wait for late answers: ${result.message}`);
      return;
    }
    if (!result.timedOut) return;
    if (sliceMs === 1) session.note("Waiting for agents that are still running, for a minute at most.");
  }
}

async function report(session: Session, bulletinId: string, terms: Terms): Promise<number> {
  const result = await readFullBulletin(session, bulletinId);
  const [bulletin] = result.bulletins;
  const mismatch = findMismatch(bulletin, terms);
  session.print(
    { ...result, ...(mismatch && { message: mismatch.message, mismatch: mismatch.reason }) },
    ({ message, bulletins }, paint) =>
      paragraphs(mismatch && paint("red", message), renderBulletin(bulletins[0], paint)),
  );
  if (bulletin.approved) {
    noteLateObjections(session, bulletin);
    await noteUnrecorded(session, bulletin);
  }
  if (!session.remote && bulletin.protocol === "review" && bulletin.waitingOn === "poster") {
    const { createdBy, id } = bulletin;
    const kind = session.board.settings().agents.get(createdBy)?.kind;
    if (kind === "command" || kind === "webhook")
      session.note(`To wait while the ${kind} of ${createdBy} takes its turn: bulletin wait ${id} --for 30m`);
  }
  if (mismatch) session.note(mismatch.message);
  else if (bulletin.approved) return EXIT.done;
  return bulletin.status === "closed" ? EXIT.notApproved : EXIT.stillOpen;
}

/** Waits with progress on standard error, prints what `show` does, and gives the exit code. */
export async function gate(
  session: Session,
  bulletin: FullBulletin,
  terms: Terms,
  forMs: number | undefined,
): Promise<number> {
  const endsAt = performance.now() + (forMs ?? Infinity);
  if (bulletin.options.length > 0 && terms.choice === undefined)
    session.note("Warning: this exits 0 whichever option wins. Name the one that you need with --choice.");
  if (bulletin.waitingOn === "subscribers" && bulletin.deadline === null)
    session.note(`It was adopted, and no deadline runs until someone acts: bulletin retry ${bulletin.id}`);
  return interruptibly(async (signal) => {
    const finishPanel = isPending(bulletin, forMs)
      ? await startPanel(session, bulletin, forMs !== undefined, signal)
      : undefined;
    try {
      await follow(session, bulletin, terms, forMs, endsAt, signal);
    } catch (error) {
      await finishPanel?.(AbortSignal.abort());
      throw error;
    }
    // Before the report, since even an agent that is cut short may have printed its objection.
    const limit = new AbortController();
    await Promise.all([
      finishPanel?.(limit.signal),
      awaitRunningWakes(session, bulletin.id, endsAt, signal).finally(() => limit.abort()),
    ]);
    return signal.aborted ? exitCodeOf(signal) : report(session, bulletin.id, terms);
  });
}
