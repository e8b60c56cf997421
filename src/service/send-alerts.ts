import { setTimeout as sleep } from "node:timers/promises";
import type { Board } from "../board/board.ts";
import { settleOverdue } from "../board/change/settle.ts";
import { watchCommits } from "../board/read/watch.ts";
import { MINUTE_MS } from "../core/policy.ts";
import { hasQueuedAlert } from "../store/outbox/enqueue.ts";
import { findDeliverable } from "../store/outbox/claim.ts";
import { hasLaneDueBy } from "../store/outbox/lanes.ts";
import type { Store, Tx } from "../store/store.ts";
import type { DeliveryKind } from "../store/tables.ts";
import { listLiveWorkers } from "../store/workers.ts";

// A process that is no worker still sends the alerts that it causes, or nobody would be paged until one starts.
// The outbox's leases keep racing processes from sending one twice.

const ALERTS: DeliveryKind[] = ["alert", "notify"];
const CHAT: DeliveryKind[] = [...ALERTS, "thread"];
const ROLE = "command line";

/** The most that sending adds to a process that has done its work. */
export const SENDING_MS = 8000;
/** For giving back what was cut short. */
const STOPPING_MS = 1000;
/** A lasting worker gets this long to take a message first. One that was killed counts as alive for longer. */
const HEAD_START_MS = 1000;

export interface SendingBoard extends Board {
  /** Starts to apply deadlines, and to send all that has fallen due, whoever caused it. */
  sendDue(): void;
  /** Waits this long at most for the alerts that are being sent. What is left stays queued. It never throws. */
  finishSending(limitMs?: number): Promise<void>;
}

const hasLastingSender = async (tx: Tx): Promise<boolean> =>
  (await listLiveWorkers(tx)).some(
    ({ role, facts }) => role !== ROLE && (facts.couriers as string[] | undefined)?.includes("chat alert"),
  );

async function isLeftToThisProcess(board: Board, kinds: DeliveryKind[], signal: AbortSignal) {
  if (!(await board.store.read(hasLastingSender))) return true;
  for await (const _ of watchCommits(board, { forMs: HEAD_START_MS, signal })) {
    const untaken = await board.store.read((tx) => findDeliverable(tx, { kinds, recipients: null }, [], 1));
    if (untaken.length === 0) return false;
  }
  return true;
}

/** One spell of sending. `finishSending` brings its end forward, and narrows it to alerts. */
interface Spell {
  kinds: DeliveryKind[];
  endsAt: number;
  cut: AbortController;
}

async function send(board: Board, spell: Spell): Promise<void> {
  const { signal } = spell.cut;
  const isAnyLeft = () =>
    board.store.read((tx) =>
      hasLaneDueBy(tx, spell.kinds, tx.nowMs + Math.ceil(spell.endsAt - performance.now())),
    );
  if (!(await isAnyLeft()) || !(await isLeftToThisProcess(board, spell.kinds, signal))) return;
  const [{ chatCouriers }, { runWorker }] = await Promise.all([
    import("../chat/couriers.ts"),
    import("../delivery/run-worker.ts"),
  ]);
  const couriers = chatCouriers(board);
  if (!(await board.store.read(async (tx) => couriers[0]?.scope(tx)))) return;
  const worker = runWorker({ board, role: ROLE, couriers, warn: board.warn });
  try {
    for await (const _ of watchCommits(board, { signal })) if (!(await isAnyLeft())) break;
  } finally {
    await (signal.aborted ? worker.stop() : worker.finish(signal));
  }
}

/** The board, but a commit that queues an alert also starts to send it, and closing waits briefly for that. */
export function sendingAlerts(board: Board): SendingBoard {
  const spells = new Map<Spell, Promise<void>>();
  /** The spell that has yet to start, and so will see whatever is queued now. */
  let waiting: Spell | undefined;

  function start(kinds: DeliveryKind[], prepare?: () => Promise<void>): void {
    if (waiting && !prepare) return;
    const spell = (waiting = { kinds, endsAt: performance.now() + MINUTE_MS, cut: new AbortController() });
    const timer = setTimeout(() => spell.cut.abort(), MINUTE_MS);
    // One at a time, so that they do not outrun a platform's pace between them.
    const ended = Promise.all(spells.values())
      .then(async () => {
        if (waiting === spell) waiting = undefined;
        // Without a token of the board's own, only the gateway can send.
        if (board.settings().botToken === null || spell.cut.signal.aborted) return;
        await prepare?.();
        await send(board, spell);
      })
      .catch((error: unknown) => board.logUnexpected(error))
      .finally(() => {
        clearTimeout(timer);
        spells.delete(spell);
      });
    spells.set(spell, ended);
  }

  async function finishSending(limitMs = SENDING_MS): Promise<void> {
    const current = [...spells.keys()];
    if (current.length === 0) return;
    for (const spell of current)
      Object.assign(spell, { kinds: ALERTS, endsAt: Math.min(spell.endsAt, performance.now() + limitMs) });
    const timer = setTimeout(() => current.forEach(({ cut }) => cut.abort()), limitMs);
    // The race is for a database that does not answer, which no signal can interrupt.
    const done = new AbortController();
    const givenUp = sleep(limitMs + STOPPING_MS, null, { signal: done.signal });
    await Promise.race([Promise.all(spells.values()), givenUp]);
    done.abort();
    clearTimeout(timer);
  }

  const write: Store["write"] = async (work) => {
    let causedAlert = false;
    const result = await board.store.write(async (tx) => {
      const value = await work(tx);
      causedAlert = hasQueuedAlert(tx);
      return value;
    });
    if (causedAlert) start(ALERTS);
    return result;
  };

  return {
    ...board,
    store: { ...board.store, write },
    sendDue: () =>
      start(CHAT, async () => {
        await settleOverdue(board);
        const { digestChore, morningChore } = await import("../chat/alerts/digest.ts");
        await digestChore(board).run();
        await morningChore(board).run();
      }),
    finishSending,
    close: () => finishSending().then(() => board.close()),
  };
}
