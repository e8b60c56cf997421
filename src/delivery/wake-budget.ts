import type { Settings } from "../config/settings.ts";
import { DAY_MS } from "../core/policy.ts";
import { readMark, writeMark } from "../store/marks.ts";
import { enqueue } from "../store/outbox/enqueue.ts";
import { findDearestWakes, loadReservedCosts, saveReservedCosts } from "../store/reserved-costs.ts";
import type { Tx } from "../store/store.ts";
import {
  countWakesInLastDay,
  findCostExpiry,
  findWakeExpiry,
  NANOS_PER_DOLLAR,
  readSpentCap,
  type Spending,
  type SpentCap,
  sumCostInLastDay,
  writeSpentCap,
} from "../store/wakes.ts";
import type { WakeReport } from "./waker.ts";

const ALERTED_MARKS = { maxWakesPerDay: "wake_cap_alerted_at", maxCostPerDay: "cost_cap_alerted_at" };

/** Reached if the wake that is about to start is the day's last, or does not fit. */
async function findSpentWakes(tx: Tx, { maxWakesPerDay: limit }: Settings): Promise<SpentCap | null> {
  const left = limit - (await countWakesInLastDay(tx));
  if (left > 1) return null;
  const refused = left <= 0;
  const untilMs = await findWakeExpiry(tx, refused ? limit : limit - 1);
  return { setting: "maxWakesPerDay", limit, untilMs, refused };
}

async function findSpentCost(tx: Tx, { maxCostPerDay: limit }: Settings): Promise<SpentCap | null> {
  if (limit === null) return null;
  const untilMs = await findCostExpiry(tx, limit);
  return untilMs === null ? null : { setting: "maxCostPerDay", limit, untilMs, refused: true };
}

async function alertOnceADay(tx: Tx, { setting, limit }: SpentCap, channel: string): Promise<void> {
  const alertedAt = await readMark(tx, ALERTED_MARKS[setting]);
  if (alertedAt !== null && Number(alertedAt) > tx.nowMs - DAY_MS) return;
  await writeMark(tx, ALERTED_MARKS[setting], String(tx.nowMs));
  const cap = setting === "maxCostPerDay" ? { maxCostPerDay: limit } : { maxWakesPerDay: limit };
  const payload = { reason: "wake_cap", ...cap } as const;
  await enqueue(tx, [{ kind: "alert", payload, lane: `alert/${channel}`, bulletinSeq: null }]);
}

/** Whether the wake that is about to start fits in the last 24 hours. If not, operators are alerted. */
export async function hasWakeBudget(tx: Tx, settings: Settings): Promise<boolean> {
  // The lock is kept until the wake is recorded, or two workers could both take the day's last wake.
  await tx.lock("wakes");
  const cap = (await findSpentCost(tx, settings)) ?? (await findSpentWakes(tx, settings));
  await writeSpentCap(tx, cap);
  if (!cap?.refused) return true;
  if (settings.escalationChannel) await alertOnceADay(tx, cap, settings.escalationChannel);
  return false;
}

/** For an agent whose price is not known until its first wake ends. */
const UNKNOWN_SHARE = 1 / 4;

/** A wake that is about to start. `estimate` is in US dollars, and null if its waker cannot tell. */
interface Start {
  agentId: string;
  deliveryId: number;
  estimate: number | null;
}

/**
 * A cost is known only at a wake's end, so each running wake sets aside what it is expected to cost.
 * Gives the way to do so, or null if those that are running may already reach `maxCostPerDay`.
 */
export async function findRoomForCost(
  tx: Tx,
  { maxCostPerDay: limit }: Settings,
  { agentId, deliveryId, estimate }: Start,
): Promise<((wakeId: number) => Promise<void>) | null> {
  if (limit === null || estimate === 0) return async () => undefined;
  const running = (await loadReservedCosts(tx)).filter((each) => each.deliveryId !== deliveryId);
  const spent = (await sumCostInLastDay(tx)).cost ?? 0;
  const reserved = running.reduce((sum, { dollars }) => sum + dollars, 0);
  if (reserved > 0 && spent + reserved >= limit) return null;
  const { own, any } = await findDearestWakes(tx, agentId);
  // With no cost yet to go by, this wake runs alone.
  const dollars =
    own === null ? Math.max(estimate ?? limit * UNKNOWN_SHARE, any ?? limit) : Math.max(estimate ?? 0, own);
  return (wakeId) => saveReservedCosts(tx, [...running, { wakeId, deliveryId, dollars }]);
}

/** Whether a cap has turned a wake away, and has not been raised since. */
export async function isKeptBackByCap(tx: Tx, settings: Settings): Promise<boolean> {
  const cap = await readSpentCap(tx);
  return cap !== null && cap.refused && cap.limit >= (settings[cap.setting] ?? Infinity);
}

/** Call this once a wake's cost is recorded, so that the next post says that its wakes will be kept back. */
export async function noteSpentCost(tx: Tx, settings: Settings): Promise<void> {
  if (settings.maxCostPerDay === null) return;
  await tx.lock("wakes");
  const cap = await findSpentCost(tx, settings);
  if (cap && !(await isKeptBackByCap(tx, settings))) await writeSpentCap(tx, { ...cap, refused: false });
}

/** A figure that no wake could have used is unknown, and must not cost the wake its record. */
function readFigure(figure: number | null | undefined, scale = 1): number | null {
  const whole = typeof figure === "number" && figure >= 0 ? Math.round(figure * scale) : null;
  return Number.isSafeInteger(whole) ? whole : null;
}

export function readSpending({ tokens, usage }: WakeReport): Spending {
  const [input, output] = [readFigure(usage?.inputTokens), readFigure(usage?.outputTokens)];
  return {
    tokens: readFigure(tokens) ?? (input === null || output === null ? null : input + output),
    input_tokens: input,
    output_tokens: output,
    cost_nanos: readFigure(usage?.cost, NANOS_PER_DOLLAR),
  };
}
