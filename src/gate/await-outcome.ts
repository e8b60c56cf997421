import { setTimeout as sleep } from "node:timers/promises";
import { readSilences } from "../account/views/unheard.ts";
import { requireBulletin } from "../board/access/visibility.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { watchCommits } from "../board/read/watch.ts";
import type { SilenceReason } from "../core/silence.ts";
import type { Tx } from "../store/store.ts";
import type { ErrorCode } from "../common/error-codes.ts";
import { BulletinError } from "../common/errors.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import { loadOrigin } from "../store/origins.ts";
import { type Client, readFullBulletin } from "./client.ts";
import { addSeats, listOwnAgents } from "./own-seats.ts";
import { listPendingClaims } from "../account/claims.ts";

/** Short enough for any proxy between here and a remote board. */
const SLICE_MS = 30_000;
/** Why someone is unheard changes without a new version, so it is read again this often. */
const PROGRESS_MS = 5000;
/** A remote board may be away this long, for a restart, before the gate fails. */
const OUTAGE_MS = 90_000;
const LATE_ANSWER_MS = 60_000;
const RETRY_MS = 1000;
const PASSING_FAULTS: ErrorCode[] = [
  "unreachable",
  "rate_limited",
  "database_busy",
  "database_unavailable",
  "disk_full",
];

/** How a wait is followed and ended. */
export interface Waiting {
  /** Wait until it closes, for this long at most. Without it, wait only while subscribers are to answer. */
  forMs: number | undefined;
  signal: AbortSignal;
  /** Told of the bulletin before each stretch of waiting. */
  onProgress(bulletin: FullBulletin): void;
  /** Told of the bulletin each time that it is read again. */
  onRead?: ((bulletin: FullBulletin) => void) | undefined;
  /** Told if the bulletin waits on an agent that this process cannot wake. */
  onUnreached(): Promise<void>;
}

const isPending = ({ status, waitingOn }: FullBulletin, forMs: number | undefined): boolean =>
  forMs === undefined ? waitingOn === "subscribers" : status === "open";

async function follow(client: Client, first: FullBulletin, endsAt: number, waiting: Waiting) {
  const { forMs, signal, onProgress, onRead } = waiting;
  let bulletin = first;
  let failingSince: number | undefined;
  while (isPending(bulletin, forMs) && !signal.aborted) {
    const sliceMs = bulletin.unheard.length > 0 ? PROGRESS_MS : SLICE_MS;
    const leftMs = Math.ceil(Math.min(endsAt - performance.now(), sliceMs));
    if (leftMs <= 0) return;
    onProgress(bulletin);
    const { id: bulletinId, version: afterVersion } = bulletin;
    const args = { bulletinId, afterVersion, untilClosed: forMs !== undefined, timeout: `${leftMs}ms` };
    const result = await client.attempt("wait", args, signal);
    if (result.status === "ok") {
      [bulletin] = result.bulletins as [FullBulletin];
      // The board ends a wait with no change only when it is the caller's move.
      if (!result.timedOut && bulletin.version === afterVersion) return;
      failingSince = undefined;
      onRead?.(bulletin);
    } else if (!signal.aborted) {
      failingSince ??= performance.now();
      const passing = client.remote && PASSING_FAULTS.includes(result.code);
      if (!passing || performance.now() - failingSince > OUTAGE_MS)
        throw new BulletinError(result.code, result.message);
      await sleep(Math.min(RETRY_MS, leftMs));
    }
  }
}

/** Wakes the bulletin's commands, webhooks and seats from this process, and gives the way to finish. */
async function startPanel(
  client: Client,
  { id, pending }: FullBulletin,
  { forMs, signal: interrupt, onUnreached }: Waiting,
  onlyIfNeeded = false,
) {
  if (client.remote) return undefined;
  const { caller, io, note } = client;
  const { origin, silences } = await client.board.store.read(async (tx) => {
    const seq = await requireBulletin(tx, id, null);
    return {
      origin: await loadOrigin(tx, seq),
      silences: (await readSilences(tx, await loadBulletin(tx, seq))) ?? [],
    };
  });
  const board = addSeats(client.board, origin?.seats ?? [], io.env);
  const reached = await listOwnAgents(board, io.env);
  if (pending.some((agentId) => !reached.includes(agentId))) await onUnreached();
  /** The subscribers whom no worker could wake until now. */
  const takenOn = silences
    .filter(({ agentId, reason }) => reason === "no_worker" && reached.includes(agentId))
    .map(({ agentId }) => agentId);
  if ((onlyIfNeeded ? takenOn : reached).length === 0) return undefined;
  const { runPanel } = await import("./panel.ts");
  // A failure quotes what its agent printed, which can be a sealed answer.
  const warn = caller.actor.kind === "operator" ? note : () => undefined;
  return {
    takenOn,
    finish: await runPanel({
      board,
      env: io.env,
      bulletinId: id,
      runsMoves: forMs !== undefined,
      warn,
      interrupt,
    }),
  };
}

/** A wake that is running has been paid for, and may bring an objection, whichever process runs it. */
async function awaitRunningWakes(client: Client, bulletinId: string, endsAt: number, signal: AbortSignal) {
  const givesUpAt = Math.min(endsAt, performance.now() + LATE_ANSWER_MS);
  // The first look returns at once, so that only a real wait is announced.
  for (let sliceMs = 1; !signal.aborted; sliceMs = SLICE_MS) {
    const leftMs = Math.ceil(Math.min(givesUpAt - performance.now(), sliceMs));
    if (leftMs <= 0) {
      if (sliceMs > 1) client.note("An agent is still running, and its answer is not in this outcome.");
      return;
    }
    const args = { bulletinId, untilWakesEnd: true, timeout: `${leftMs}ms` };
    const result = await client.attempt("wait", args, signal);
    if (result.status === "error") {
      if (!signal.aborted) client.note(`Could not wait for late answers: ${result.message}`);
      return;
    }
    if (!result.timedOut) return;
    if (sliceMs === 1) client.note("Waiting for agents that are still running, for a minute at most.");
  }
}

/** Wakes whom it can, and returns when the wait is over and no agent is left running. */
async function awaitOne(
  client: Client,
  bulletin: FullBulletin,
  endsAt: number,
  waiting: Waiting,
): Promise<void> {
  const { forMs, signal } = waiting;
  const panel = isPending(bulletin, forMs) ? await startPanel(client, bulletin, waiting) : undefined;
  // The bulletin was read before the panel started, when nothing could wake these.
  const unheard = bulletin.unheard.map((each) =>
    panel?.takenOn.includes(each.agentId) ? { ...each, cause: "queued" as const } : each,
  );
  try {
    await follow(client, { ...bulletin, unheard }, endsAt, waiting);
  } catch (error) {
    await panel?.finish(AbortSignal.abort());
    throw error;
  }
  // Before the verdict, since even an agent that is cut short may have printed its objection.
  const limit = new AbortController();
  await Promise.all([
    panel?.finish(limit.signal),
    awaitRunningWakes(client, bulletin.id, endsAt, signal).finally(() => limit.abort()),
  ]);
}

/** A wake that is under way or about to start. One that has failed is left to a later gate or hook. */
const WORKING: SilenceReason[] = ["running", "repeating", "queued", "no_worker"];

/** Wakes those of its seats that no worker can, and waits for them alone. Says whether there were any. */
export async function wakeOwnSeats(
  client: Client,
  bulletinId: string,
  { signal, onProgress }: Pick<Waiting, "signal" | "onProgress">,
): Promise<boolean> {
  const [bulletin] = (await readFullBulletin(client, bulletinId)).bulletins;
  const waiting = { forMs: undefined, signal, onProgress, onUnreached: async () => undefined };
  const panel = await startPanel(client, bulletin, waiting, true);
  if (!panel) return false;
  const { board } = client;
  const isAnyWorking = async (tx: Tx): Promise<boolean> => {
    const stored = await loadBulletin(tx, await requireBulletin(tx, bulletinId, null));
    return ((await readSilences(tx, stored)) ?? []).some(
      ({ agentId, reason }) => panel.takenOn.includes(agentId) && WORKING.includes(reason),
    );
  };
  try {
    onProgress({ ...bulletin, unheard: [] });
    for await (const _ of watchCommits(board, { signal })) if (!(await board.store.read(isAnyWorking))) break;
  } finally {
    await panel.finish(signal.aborted ? signal : AbortSignal.timeout(LATE_ANSWER_MS));
  }
  return true;
}

/** Waits for the bulletin, and then for each claim that one of its conditions is met. */
export async function awaitOutcome(client: Client, bulletin: FullBulletin, waiting: Waiting): Promise<void> {
  const endsAt = performance.now() + (waiting.forMs ?? Infinity);
  const read = async (id: string): Promise<FullBulletin> => (await readFullBulletin(client, id)).bulletins[0];
  await awaitOne(client, bulletin, endsAt, waiting);
  const awaited = new Set<string>();
  while (!waiting.signal.aborted && performance.now() < endsAt) {
    const claims = listPendingClaims(await read(bulletin.id)).filter(({ id }) => !awaited.has(id));
    if (claims.length === 0) return;
    // Together, since their deadlines all run while this process may be the only one to wake their raisers.
    await Promise.all(
      claims.map(async ({ id }) => {
        awaited.add(id);
        await awaitOne(client, await read(id), endsAt, { ...waiting, onRead: undefined });
      }),
    );
  }
}
