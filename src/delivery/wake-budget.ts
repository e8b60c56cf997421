import type { Settings } from "../config/settings.ts";
import { DAY_MS } from "../core/policy.ts";
import { readMark, writeMark } from "../store/marks.ts";
import { enqueue } from "../store/outbox/enqueue.ts";
import type { Tx } from "../store/store.ts";
import { countWakesInLastDay, findWakeExpiry, writeSpentCap } from "../store/wakes.ts";

const ALERTED_MARK = "wake_cap_alerted_at";

/** Whether the wake that is about to start fits in the last 24 hours. If not, operators are alerted, at most once a day. */
export async function hasWakeBudget(
  tx: Tx,
  { maxWakesPerDay, escalationChannel }: Settings,
): Promise<boolean> {
  // Held until the wake is recorded, or two workers could both take the day's last wake.
  await tx.lock("wakes");
  const left = maxWakesPerDay - (await countWakesInLastDay(tx));
  const refused = left <= 0;
  const untilMs = left > 1 ? null : await findWakeExpiry(tx, refused ? maxWakesPerDay : maxWakesPerDay - 1);
  await writeSpentCap(tx, untilMs === null ? null : { maxWakesPerDay, untilMs, refused });
  if (!refused) return true;
  const alertedAt = await readMark(tx, ALERTED_MARK);
  if (escalationChannel && (alertedAt === null || Number(alertedAt) <= tx.nowMs - DAY_MS)) {
    await writeMark(tx, ALERTED_MARK, String(tx.nowMs));
    const payload = { reason: "wake_cap", maxWakesPerDay } as const;
    await enqueue(tx, [{ kind: "alert", payload, lane: `alert/${escalationChannel}`, bulletinSeq: null }]);
  }
  return false;
}
