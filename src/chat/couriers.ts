import type { Board } from "../board/board.ts";
import type { Settings } from "../config/settings.ts";
import type { Courier, Lease, Report } from "../delivery/courier.ts";
import { loadBulletin } from "../store/load-bulletins.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import { listLiveWorkers } from "../store/workers.ts";
import { editAlerts } from "./alerts/edit-alert.ts";
import { sendAlert } from "./alerts/send-alert.ts";
import { listShownAlerts } from "./alerts/shown.ts";
import { writeAlert } from "./alerts/write-alert.ts";
import { findButtonObstacle, type Obstacle } from "./buttons/obstacle.ts";
import {
  type ConnectOptions,
  createConnector,
  findTarget,
  goesDirect,
  type Target,
} from "./connect/connect.ts";
import { ChatError, explain } from "./connect/failure.ts";
import type { Sender } from "./connect/sender.ts";
import { writeThread } from "./threads/write-thread.ts";

const CONCURRENCY = 32;
/** The most deliveries in progress for one channel, so that a channel that hangs cannot take every slot. */
const PER_CHANNEL = 8;
const SHORT_WAIT_MS = 1000;
const GROWING_ATTEMPTS = 5;
/** Well inside the few minutes for which Discord remembers a nonce, so that a retry makes no repeat. */
const LONGEST_GAP_MS = 30_000;

interface Task {
  target: Target;
  run(sender: Sender, onSent: () => void): Promise<void>;
}

export interface CourierOptions extends ConnectOptions {
  /** Present only inside the gateway. Other processes go by what a gateway last reported. */
  findButtonObstacle?: () => Obstacle | null;
}

async function canOfferButtons(board: Board, settings: Settings, options: CourierOptions): Promise<boolean> {
  if (options.findButtonObstacle?.() === null) return true;
  return findButtonObstacle(settings, await board.store.read(listLiveWorkers)) === null;
}

async function taskFor(
  board: Board,
  settings: Settings,
  delivery: Delivery,
  lease: Lease,
  options: CourierOptions,
): Promise<Task | null> {
  const { store } = board;
  const seq = delivery.bulletinSeq;
  const withButtons = delivery.kind === "alert" && (await canOfferButtons(board, settings, options));
  if (delivery.kind === "alert" && delivery.payload.reason === "edit" && seq !== null) {
    const [shown] = await store.read((tx) => listShownAlerts(tx, seq));
    if (!shown) return null;
    return {
      target: { channel: shown.channel, setting: "escalationChannel" },
      run: (sender, onSent) =>
        editAlerts({ store, sender, delivery, lease, onSent }, settings, seq, withButtons),
    };
  }
  if (delivery.kind === "alert" || delivery.kind === "notify") {
    const alert = await store.read((tx) => writeAlert(tx, settings, delivery, withButtons));
    return (
      alert && {
        target: alert.target,
        run: (sender, onSent) => sendAlert({ store, sender, delivery, lease, onSent }, alert),
      }
    );
  }
  if (seq === null) return null;
  const { bulletin } = await store.read((tx) => loadBulletin(tx, seq));
  const target = findTarget(settings, bulletin.board, "bulletinBoardChannel");
  if (!target) return null;
  const job = {
    store,
    seq,
    lease,
    platform: settings.platform,
    channel: target.channel,
    repeated: delivery.attempts > 1,
  };
  return { target, run: (sender, onSent) => writeThread({ ...job, sender, onSent }) };
}

/** The delay before a retry. It is left out where the worker's own backoff will do. */
function gapAfter({ attempts }: Delivery, sentAny: boolean): { afterMs?: number } {
  if (sentAny) return { afterMs: SHORT_WAIT_MS };
  return attempts > GROWING_ATTEMPTS ? { afterMs: LONGEST_GAP_MS } : {};
}

/** `sentAny`: whether any message went before the failure. */
function toReport({ failure }: ChatError, { setting }: Target, delivery: Delivery, sentAny: boolean): Report {
  switch (failure.kind) {
    case "wait":
      return { type: "wait", afterMs: failure.afterMs };
    case "permanent":
      return { type: "dead", error: explain(failure, setting).message };
    case "retry":
      // An outage can last for days, so this is retried without limit.
      return { type: "retry", error: failure.cause, ...gapAfter(delivery, sentAny) };
    case "gone":
      // Use the worker's growing backoff, in case each new thread is deleted too.
      return { type: "retry", error: `${failure.cause}. A new thread will be started.` };
  }
}

/** Threads, alerts and closing messages each have a courier, so that none queues behind another. */
export function chatCouriers(
  board: Board,
  options: CourierOptions = {},
  connect = createConnector(options),
): Courier[] {
  const inHand = new Map<string, number>();

  async function deliver(delivery: Delivery, lease: Lease): Promise<Report> {
    const settings = board.settings();
    const task = await taskFor(board, settings, delivery, lease, options);
    if (!task) return { type: "moot" };
    const { channel } = task.target;
    const busy = inHand.get(channel) ?? 0;
    if (busy >= PER_CHANNEL) return { type: "wait", afterMs: SHORT_WAIT_MS };
    inHand.set(channel, busy + 1);
    let sentAny = false;
    try {
      const sender = await connect(settings);
      // The token was removed from the settings after this row was claimed. Leave the row to the gateway.
      if (!sender) return { type: "wait", afterMs: 0 };
      await task.run(sender, () => (sentAny = true));
      return { type: "done" };
    } catch (error) {
      if (error instanceof ChatError) return toReport(error, task.target, delivery, sentAny);
      throw error;
    } finally {
      const left = (inHand.get(channel) ?? 1) - 1;
      if (left > 0) inHand.set(channel, left);
      else inHand.delete(channel);
    }
  }

  return (["alert", "notify", "thread"] as const).map((kind) => ({
    name: `chat ${kind}`,
    concurrency: CONCURRENCY,
    scope: () => (options.host || goesDirect(board.settings()) ? { kinds: [kind], recipients: null } : null),
    deliver,
  }));
}
