import { setTimeout as sleep } from "node:timers/promises";
import { paragraphs } from "../account/phrases.ts";
import { gist, quoteUnreadable } from "../account/quotes.ts";
import { lacksWorker } from "../account/views/unheard.ts";
import { wakeOf } from "../account/views/wake.ts";
import { requireBulletin } from "../board/access/visibility.ts";
import { duration, millisecondsOf } from "../board/arguments/fields.ts";
import type { Board } from "../board/board.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import type { ErrorCode } from "../common/error-codes.ts";
import { BulletinError } from "../common/errors.ts";
import { resolveHome } from "../config/home.ts";
import { hasWaker } from "../config/outside-agents.ts";
import type { Env } from "../config/settings.ts";
import { keyOf } from "../core/bulletin.ts";
import { loadOrigin } from "../store/origins.ts";
import { loadWakes } from "../store/wakes.ts";
import { addSeats } from "./ask/seated-board.ts";
import { findMismatch, isAmendedAway, type Terms } from "./gate-terms.ts";
import { exitCodeOf, interruptibly } from "./interrupt.ts";
import { EXIT } from "./program.ts";
import { renderBulletin } from "./render/bulletin.ts";
import { oneLine, progressLine, quoted, shellWord } from "./render/words.ts";
import type { Session } from "./session.ts";
import { noteUndelivered } from "./undelivered.ts";

const plain = (text: string): string => quoted(text, (_, same) => same);

function noteLateObjections({ note }: Session, { responses, critiques }: FullBulletin): void {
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
async function noteUnrecorded(session: Session, bulletin: FullBulletin): Promise<void> {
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

export async function readFullBulletin(session: Session, bulletinId: string, attachments?: boolean) {
  const result = await session.call("list", { bulletinId, attachments });
  return { ...result, bulletins: result.bulletins as [FullBulletin] };
}

/** Through `wait`, which is stricter than `list` about the tail of an id. */
export async function findGated(session: Session, bulletinId: string): Promise<FullBulletin> {
  const { bulletins } = await session.call("wait", { bulletinId, timeout: "1ms" });
  return bulletins[0] as FullBulletin;
}

const isPending = ({ status, waitingOn }: FullBulletin, forMs: number | undefined): boolean =>
  forMs === undefined ? waitingOn === "subscribers" : status === "open";

/** The agents whose key or program this process has. */
export async function listOwnAgents(board: Board, env: Env): Promise<string[]> {
  const { findLack } = await import("../config/seat-needs.ts");
  return [...board.settings().agents].flatMap(([id, agent]) =>
    hasWaker(agent) && !findLack(agent, env) ? id : [],
  );
}

/** A command to paste, on the same mailroom as this one. */
export function formatInvocation({ board, io, remote }: Session, command: string): string {
  const isUsual = remote || (!io.env.BULLETIN_URL && board.home === resolveHome(undefined, io.env));
  return `bulletin ${command}${isUsual ? "" : ` --home ${shellWord(board.home)}`}`;
}

function explainPickUp(session: Session, { id, revision }: FullBulletin, { choice }: Terms): string {
  const chosen = choice === undefined ? "" : ` --choice ${shellWord(choice)}`;
  const [wait, retry] = [`wait ${shellWord(id)} --revision ${revision}${chosen}`, `retry ${shellWord(id)}`];
  return (
    `Stopped. The answers so far are kept. To pick it up again: ${formatInvocation(session, wait)}\n` +
    `If its deadline has passed by then, or an agent stays failing, first run: ${formatInvocation(session, retry)}`
  );
}

/** Told of the bulletin each time that it is read again. */
type Watch = (bulletin: FullBulletin) => void;

async function follow(
  session: Session,
  first: FullBulletin,
  terms: Terms,
  forMs: number | undefined,
  endsAt: number,
  signal: AbortSignal,
  watch: Watch | undefined,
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
      watch?.(bulletin);
    } else if (!signal.aborted) {
      failingSince ??= performance.now();
      const passing = session.remote && PASSING_FAULTS.includes(result.code);
      if (!passing || performance.now() - failingSince > OUTAGE_MS)
        throw new BulletinError(result.code, result.message);
      await sleep(Math.min(RETRY_MS, leftMs));
    }
  }
}

/** Wakes the bulletin's commands, webhooks and seats from this process, and gives the way to finish. */
async function startPanel(
  session: Session,
  { id, pending }: FullBulletin,
  runsTurns: boolean,
  interrupt: AbortSignal,
) {
  if (session.remote) return undefined;
  const { caller, io, note } = session;
  const origin = await session.board.store.read(async (tx) =>
    loadOrigin(tx, await requireBulletin(tx, id, null)),
  );
  const board = addSeats(session.board, origin?.seats ?? [], io.env);
  const reached = await listOwnAgents(board, io.env);
  if (pending.some((agentId) => !reached.includes(agentId))) await noteUndelivered(session);
  if (reached.length === 0) return undefined;
  const { runPanel } = await import("../agents/panel.ts");
  // A failure quotes what its agent printed, which can be a sealed answer.
  const warn = caller.actor.kind === "operator" ? note : () => undefined;
  return {
    reached,
    finish: await runPanel({ board, env: io.env, bulletinId: id, runsTurns, warn, interrupt }),
  };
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
  watch?: Watch,
): Promise<number> {
  const endsAt = performance.now() + (forMs ?? Infinity);
  if (bulletin.options.length > 0 && terms.choice === undefined)
    session.note("Warning: this exits 0 whichever option wins. Name the one that you need with --choice.");
  if (bulletin.waitingOn === "subscribers" && bulletin.deadline === null)
    session.note(`It was adopted, and no deadline runs until someone acts: bulletin retry ${bulletin.id}`);
  return interruptibly(async (signal) => {
    const panel = isPending(bulletin, forMs)
      ? await startPanel(session, bulletin, forMs !== undefined, signal)
      : undefined;
    // It was read before the panel started, when nothing could wake these.
    const unheard = bulletin.unheard.map((each) =>
      lacksWorker(each) && panel?.reached.includes(each.agentId)
        ? { ...each, cause: "queued" as const }
        : each,
    );
    try {
      await follow(session, { ...bulletin, unheard }, terms, forMs, endsAt, signal, watch);
    } catch (error) {
      await panel?.finish(AbortSignal.abort());
      throw error;
    }
    // Before the report, since even an agent that is cut short may have printed its objection.
    const limit = new AbortController();
    await Promise.all([
      panel?.finish(limit.signal),
      awaitRunningWakes(session, bulletin.id, endsAt, signal).finally(() => limit.abort()),
    ]);
    if (!signal.aborted) return report(session, bulletin.id, terms);
    session.note(explainPickUp(session, bulletin, terms));
    return exitCodeOf(signal);
  });
}
