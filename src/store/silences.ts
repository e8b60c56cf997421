import { sql } from "kysely";
import { clip } from "../common/clip.ts";
import { revisionOf } from "../core/bulletin.ts";
import type { LiveWake, Silence, SilenceReason } from "../core/silence.ts";
import { silentOf } from "../core/tally.ts";
import type { Stored } from "./load-bulletins.ts";
import { readMark } from "./marks.ts";
import { loadOrigin } from "./origins.ts";
import type { Payloads } from "./outbox/delivery.ts";
import { wakeKey } from "./outbox/enqueue.ts";
import type { Tx } from "./store.ts";
import { findBrokenWakers, findNeverWakeable } from "./wakeable.ts";
import { PAUSED_MARK, readSpentCap } from "./wakes.ts";
import { listReaches } from "./workers.ts";

const MAX_FAILURE_LENGTH = 300;

export interface Silences {
  unheard: Silence[];
  /** The wakes for which a deadline can move. */
  live: LiveWake[];
}

const loadWakeRows = ({ db }: Tx, seq: number) =>
  db
    .selectFrom("outbox")
    .select(["key", "state", "due_at", "patient_until", "lease_until", "queued_ms", "fault", "last_error"])
    .where("bulletin_seq", "=", seq)
    .where("kind", "=", "wake")
    .execute();

/** By agent, the latest failure among its wakes for this round and revision. */
async function loadFailures({ db }: Tx, seq: number, { round, revision }: Payloads["wake"]) {
  const wakes = await db
    .selectFrom("wakes")
    .select(["agent_id", "failure"])
    .where("bulletin_seq", "=", seq)
    .where("round", "=", round)
    .where("revision", "=", revision)
    .where("failure", "is not", null)
    .orderBy("id")
    .execute();
  return new Map(wakes.map((wake) => [wake.agent_id, wake.failure]));
}

async function findHold(tx: Tx): Promise<"paused" | "capped" | "cost_capped" | null> {
  if ((await readMark(tx, PAUSED_MARK)) !== null) return "paused";
  const cap = await readSpentCap(tx);
  return cap && (cap.setting === "maxCostPerDay" ? "cost_capped" : "capped");
}

/** Where the wake of each silent subscriber stands now. It reads only tables, so every process agrees. */
export async function loadSilences(tx: Tx, { seq, bulletin }: Stored): Promise<Silences> {
  const { nowMs } = tx;
  const silences: Silences = { unheard: [], live: [] };
  const leftOut = new Set(await findNeverWakeable(tx, seq));
  const silent = silentOf(bulletin).filter((agentId) => !leftOut.has(agentId));
  if (silent.length === 0) return silences;

  const rows = new Map((await loadWakeRows(tx, seq)).map((row) => [row.key, row]));
  const broken = new Set(await findBrokenWakers(tx, seq));
  const hold = await findHold(tx);
  const origin = await loadOrigin(tx, seq);
  const reaches = (await listReaches(tx)).filter(
    ({ bulletinSeq = seq, host }) =>
      bulletinSeq === seq && (!host || !origin?.folder || host === origin.host),
  );
  const reached = new Set(reaches.flatMap(({ agents }) => agents));
  const busy = new Set(reaches.flatMap((reach) => reach.busy));
  const stage = { round: bulletin.round, revision: revisionOf(bulletin) };
  const failures = await loadFailures(tx, seq, stage);

  for (const agentId of silent.toSorted()) {
    const row = rows.get(wakeKey(seq, stage, agentId));
    const isPending = row?.state === "pending";
    const isRunning = isPending && row.lease_until > nowMs;
    const isPatient = isPending && busy.has(agentId) && row.patient_until > nowMs;
    const canStart = isPending && !hold && reached.has(agentId);
    if (isRunning || canStart) {
      const waits = !isRunning && !isPatient && row.due_at <= nowMs;
      silences.live.push({ queuedMs: row.queued_ms, waitingSinceMs: waits ? row.due_at : null });
    }

    function findReason(): SilenceReason {
      if (row?.state === "dead") return row.fault ?? "undeliverable";
      // Report "repeating" after a failure, since that tells the reader more than "running".
      if (isRunning && row.fault === "answers_later") return row.fault;
      if (isRunning) return failures.has(agentId) ? "repeating" : "running";
      if (broken.has(agentId) && !reached.has(agentId)) return "broken_waker";
      if (hold) return hold;
      if (row?.fault) return row.fault;
      if (!reached.has(agentId)) return "no_worker";
      return isPatient ? "busy" : "queued";
    }
    const failure = failures.get(agentId) ?? row?.last_error ?? null;
    silences.unheard.push({
      agentId,
      reason: findReason(),
      failure: failure && clip(failure, MAX_FAILURE_LENGTH),
    });
  }
  return silences;
}

/** Rounds in which the last allowed wake of every silent subscriber has failed with an error. */
export async function findFailedRounds({ db }: Tx, seq?: number): Promise<number[]> {
  // Raw SQL, because every worker pass runs it and building it costs time. Ending a round cancels its dead wakes.
  const { rows } = await sql<{ seq: number }>`
    select dead.bulletin_seq as seq from outbox as dead
    where dead.state = 'dead' and dead.fault in ('error', 'unreadable')
      ${seq === undefined ? sql`` : sql`and dead.bulletin_seq = ${seq}`}
      and (select waiting_on from bulletins where seq = dead.bulletin_seq) = 'subscribers'
      and not exists (
        select 1 from subscribers where bulletin_seq = dead.bulletin_seq and owes = 1 and not exists (
          select 1 from outbox as own
          where own.bulletin_seq = subscribers.bulletin_seq and own.kind = 'wake' and own.recipient = agent_id
            and own.state = 'dead' and own.fault in ('error', 'unreadable')))`.execute(db);
  // Repeats are dropped here, since `distinct` in the query would draw the planner away from the index of dead letters.
  return [...new Set(rows.map((row) => row.seq))];
}
