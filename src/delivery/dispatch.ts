import type { Board } from "../board/board.ts";
import { maskingFor, maskSecrets } from "../board/secrets.ts";
import { messageOf } from "../common/errors.ts";
import { MINUTE_MS } from "../core/policy.ts";
import type { Delivery } from "../store/outbox/delivery.ts";
import { type Ending, finishDelivery, saveProgress } from "../store/outbox/finish.ts";
import type { Courier, Report } from "./courier.ts";

const FIRST_GAP_MS = 1000;
const MAX_GAP_MS = 5 * MINUTE_MS;
const MAX_ERROR_LENGTH = 1000;

export interface Dispatcher {
  board: Board;
  /** The worker's id, which its leases carry. */
  owner: string;
  signal: AbortSignal;
  random(): number;
  warn(message: string): void;
  onPutOff?: ((afterMs: number) => void) | undefined;
}

async function chooseEnding(
  report: Report,
  { attempts }: Delivery,
  { board, random }: Dispatcher,
): Promise<Ending> {
  if (report.type === "done") return { state: "done" };
  if (report.type === "moot") return { state: "cancelled" };
  if (report.type === "wait") return { state: "pending", afterMs: report.afterMs, error: null };
  const error = (await maskSecrets(report.error, maskingFor(board, null)))
    .slice(0, MAX_ERROR_LENGTH)
    .replaceAll("\0", "");
  if (report.type === "dead") return { state: "dead", error };
  // The jitter keeps lanes that failed together from coming back together.
  const backoffMs = Math.min(FIRST_GAP_MS * 2 ** (attempts - 1), MAX_GAP_MS) * (0.75 + random() / 4);
  return { state: "pending", afterMs: report.afterMs ?? backoffMs, error };
}

/** Hands one leased delivery to its courier, and records how that went. */
export async function dispatch(dispatcher: Dispatcher, courier: Courier, delivery: Delivery): Promise<void> {
  const { board, owner, signal, warn } = dispatcher;
  async function keep(progress: unknown): Promise<void> {
    const isStillOurs = await board.store.write((tx) => saveProgress(tx, delivery.id, owner, progress));
    if (!isStillOurs) throw new Error("Another worker has taken this delivery over.");
  }
  async function deliver(): Promise<Report> {
    const { damaged } = delivery;
    if (!damaged) return courier.deliver(delivery, { signal, saveProgress: keep });
    // Clearing damaged progress lets a resend work, though it may repeat a message.
    if (damaged === "progress") await keep(null);
    const remedy =
      damaged === "progress"
        ? "Resend it to start it afresh"
        : 'Repair its row in the table "outbox", then resend it';
    return { type: "dead", error: `Its stored ${damaged} is damaged. ${remedy}.` };
  }
  const report = await deliver().catch((error: unknown): Report => {
    // A fault that repeats on every attempt is logged once.
    if (!signal.aborted && messageOf(error) !== delivery.lastError) board.logUnexpected(error);
    return { type: "retry", error: messageOf(error) };
  });
  const ending = await chooseEnding(report, delivery, dispatcher);
  await board.store.write((tx) => finishDelivery(tx, delivery, owner, ending));
  if (ending.state === "pending") dispatcher.onPutOff?.(ending.afterMs);
  const { id, kind, recipient, attempts } = delivery;
  if (ending.state === "dead") warn(`Dead letter ${id} (${kind}): ${ending.error}`);
  // Being stopped is no fault of the recipient's.
  if (ending.state === "pending" && ending.error !== null && attempts === 1 && !signal.aborted) {
    const what = kind === "wake" ? `wake of ${recipient}` : kind;
    warn(`Delivery ${id} (${what}) will be tried again: ${ending.error}`);
  }
}
